"""The arithmetic of credit, against numbers worked by hand."""

import numpy as np
import pytest

from kachuful_train.ppo.advantages import (
    draw_candidates,
    lambda_returns,
    own_reward,
    weighted_advantages,
)

# Table 0 makes three decisions and ends 10 : 0. Table 1 makes only the first, and ends 0 : 11.
TABLES = [np.array([0, 1]), np.array([0]), np.array([0])]
EXPECTED = [np.array([[5.0, 5], [1, 1]]), np.array([[6.0, 4]]), np.array([[8.0, 2]])]
CHOSEN = [np.array([[4.0, 6], [2, 3]]), np.array([[7.0, 1]]), np.array([[9.0, 4]])]
POINTS = np.array([[10, 0], [0, 11]])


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
    returns = lambda_returns(TABLES, EXPECTED, CHOSEN, POINTS, np.full(2, decay))
    assert [step.tolist() for step in returns] == [[first, [0, 11]], [second], [[10, 0]]]


def test_margin_is_own_points_less_the_mean_of_the_seats_present():
    points, seats, players = np.array([[10.0, 0, 22, 0], [11, 10, 0, 0]]), [2, 0], np.array([4, 2])
    assert own_reward(points, seats, players, "points").tolist() == [22, 11]
    assert own_reward(points, seats, players, "margin") == pytest.approx([22 - 10 / 3, 1])


def test_candidates_are_compared_with_their_mean_and_the_move_made_gets_its_td_error():
    weights, values = np.array([[0.5, 0.25, 0.25, 0]]), np.array([[2.0, 4, 8, 99]])
    result = weighted_advantages(weights, values, np.array([1]), np.array([0.5]))
    assert result.tolist() == [[-1, 0.5, 1, 0]]  # the mean is 4


def test_rare_moves_are_seldom_candidates_but_weigh_their_probability_on_average():
    rng, probabilities = np.random.default_rng(0), np.array([0.9, 0.09, 0.01, 0], np.float32)
    moves = rng.choice(4, 50_000, p=probabilities)
    weights = draw_candidates(np.tile(probabilities, (len(moves), 1)), moves, rng)
    assert weights.mean(axis=0) == pytest.approx(probabilities, rel=0.06)
    assert (weights > 0).mean(axis=0) == pytest.approx([1, 1, 0.208, 0], abs=0.01)
    assert weights[np.arange(len(moves)), moves].all()


def test_a_rare_candidate_weighs_its_probability_over_its_chance_of_being_one():
    class Draws:
        def random(self, shape, dtype):
            return np.array([[0.99, 0.5, 0.3, 0.0]], dtype)

    # The chances are 1, 0.4, 0.4 and 0, so the second move is left out, and the third is in
    # with chance 0.4 + 0.6 * 0.02.
    weights = draw_candidates(np.array([[0.96, 0.02, 0.02, 0]]), np.array([0]), Draws())
    raw = np.array([0.96, 0, 0.02 / 0.412, 0])
    assert weights[0] == pytest.approx(raw / raw.sum())
