"""The arithmetic of credit, against numbers worked by hand."""

import pytest
import torch
from torch import tensor

from kachuful_train.ppo.advantages import (
    Gae,
    StandardisedGae,
    candidate_weights,
    draw_moves,
    lambda_returns,
    reward_weights,
    weighted_advantages,
)

# Seats 0 and 1 make three decisions and end 10 : 0. Seats 2 and 3 make one, and end 0 : 11.
SEATS = [tensor([0, 1, 2, 3]), tensor([0, 1]), tensor([0, 1])]
EXPECTED = [tensor([5.0, 5, 1, 1]), tensor([6.0, 4]), tensor([8.0, 2])]
CHOSEN = [tensor([4.0, 6, 2, 3]), tensor([7.0, 1]), tensor([9.0, 4])]
POINTS = tensor([10.0, 0, 0, 11])


@pytest.mark.parametrize(
    ("decay", "first", "second"),
    [
        (0.0, [6, 4], [8, 2]),
        # second: 8 + (10 - 9)/2 and 2 + (0 - 4)/2; first: 6 + (8.5 - 7)/2 and 4 + (0 - 1)/2
        (0.5, [6.75, 3.5], [8.5, 0]),
        (1.0, [8, 1], [9, -2]),
    ],
)
def test_returns_follow_each_seats_own_points_at_each_table(decay, first, second):
    returns = lambda_returns(SEATS, EXPECTED, CHOSEN, POINTS, torch.full([4], decay))
    assert [step.tolist() for step in returns] == [[*first, 0, 11], second, [10, 0]]


def test_margin_is_own_points_less_the_mean_of_the_others():
    is_mover, players = tensor([False, True, False, True, False]), tensor([3, 3, 3, 2, 2])
    assert reward_weights(is_mover, players, "points").tolist() == [0, 1, 0, 1, 0]
    assert reward_weights(is_mover, players, "margin").tolist() == [-0.5, 1, -0.5, 1, -1]


def test_candidates_are_compared_with_their_mean_and_the_move_made_gets_its_td_error():
    weights, values = tensor([[0.5, 0.25, 0.25, 0]]), tensor([[2.0, 4, 8, 99]])
    result = weighted_advantages(weights, values, tensor([1]), tensor([0.5]))
    assert result.tolist() == [[-1, 0.5, 1, 0]]  # the mean is 4


def test_no_draw_lands_on_a_move_of_no_probability():
    probabilities, uniform = tensor([0, 0.25, 0, 0.75, 0]), tensor([0, 0.2, 0.25, 1 - 2**-24])
    assert draw_moves(probabilities.expand(4, 5), uniform).tolist() == [1, 1, 3, 3]


def test_a_rare_candidate_weighs_its_probability_over_its_chance_of_being_one():
    # The chances are 1, 0.4, 0.4 and 0, so the second move is left out, and the third is in
    # with chance 0.4 + 0.6 * 0.02.
    uniform = tensor([[0.99, 0.5, 0.3, 0]])
    weights = candidate_weights(tensor([[0.96, 0.02, 0.02, 0]]), tensor([0]), uniform)
    raw = tensor([0.96, 0, 0.02 / 0.412, 0])
    torch.testing.assert_close(weights[0], raw / raw.sum())


def test_rare_moves_are_seldom_candidates_but_weigh_their_probability_on_average():
    torch.manual_seed(0)
    probabilities = tensor([0.9, 0.09, 0.01, 0]).expand(50_000, 4)
    moves = draw_moves(probabilities, torch.rand(50_000))
    weights = candidate_weights(probabilities, moves, torch.rand(50_000, 4))
    assert weights.mean(0).tolist() == pytest.approx(probabilities[0].tolist(), rel=0.06)
    assert (weights > 0).float().mean(0).tolist() == pytest.approx([1, 1, 0.208, 0], abs=0.01)
    assert weights.gather(1, moves[:, None]).all()


def test_gae_takes_the_plain_lambda_return_and_leaves_out_the_value_of_the_move_made():
    returns = Gae(0.7).returns(SEATS, EXPECTED, CHOSEN, POINTS, torch.full([4], 0.5))
    # second: (8 + 10)/2 and (2 + 0)/2; first: (6 + 9)/2 and (4 + 1)/2
    assert returns.tolist() == [7.5, 2.5, 0, 11, 9, 1, 10, 0]


def test_gae_credits_only_the_move_made_with_its_return_less_the_mean_value():
    weights, values = tensor([[0.5, 0.5], [0.75, 0.25]]), tensor([[2.0, 4], [0, 8]])
    made = weights, values, tensor([1, 0]), tensor([2.0, 1])  # the returns are 6 and 1
    assert Gae(0.7).advantages(*made).tolist() == [[0, 3], [-1, 0]]
    assert StandardisedGae(0.7).advantages(*made).tolist() == [[0, 1], [-1, 0]]
