"""Which moves were better than others, in hands where every seat has its own reward.

The critic values each candidate move on the same deal, so the luck of the deal cancels between
them. A lambda-return then corrects the value of the move that was made. docs/method.md has the
equations.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

RARE = 0.05
"""A move less likely than this is a candidate only now and then, and weighs more when it is."""

LOG_FLOOR = -30.0
"""Stands for an illegal move's log-probability, and spares `exp` its slow path."""

_Steps = Sequence[Tensor]


def draw_moves(probabilities: Tensor, uniform: Tensor) -> Tensor:
    """A move for each row, from `[decisions]` numbers drawn evenly from 0 to 1."""
    # Doubles, so that no draw is rounded up to the total.
    totals = probabilities.cumsum(1, dtype=torch.float64)
    return (totals <= uniform[:, None] * totals[:, -1:]).sum(1)


def candidate_weights(
    probabilities: Tensor, moves: Tensor, uniform: Tensor, least: float = 0
) -> Tensor:
    """`[decisions, MOVES]` weights that sum to 1 over the candidates, the moves made among them.

    No legal move has less than the `least` chance of being one.
    """
    chance = (probabilities / RARE).clamp_(least, 1)
    drawn = (uniform < chance).scatter_(1, moves[:, None], True)
    weights = drawn * probabilities / (chance + (1 - chance) * probabilities + 1e-30)
    return weights / weights.sum(1, keepdim=True)


def reward_weights(is_mover: Tensor, players: Tensor, reward: str) -> Tensor:
    """For each seat, what its points count in the reward of the seat that moves."""
    others = -1 if reward == "margin" else 0
    return torch.where(is_mover, 1.0, others / (players - 1))


def lambda_returns(
    seats: Sequence[Tensor],
    expected: Sequence[Tensor],
    chosen: Sequence[Tensor],
    final: Tensor,
    decay: Tensor,
) -> list[Tensor]:
    """For each step and each of its seats, what the position after its move proved worth.

    Args:
        seats: For each step, the seats of the tables at which a decision was made.
        expected: For each step, those seats' values averaged over the candidate moves.
        chosen: For each step, their values after the move that was made.
        final: For every seat, what its hand ended with. Nothing is discounted.
        decay: For every seat, lambda from one decision at its table to the next.
    """
    ahead = final.clone()
    returns = []
    for rows, mean, made in zip(seats[::-1], expected[::-1], chosen[::-1], strict=True):
        returns.append(ahead[rows])
        ahead[rows] = mean + decay[rows] * (returns[-1] - made)
    return returns[::-1]


def weighted_advantages(
    weights: Tensor, move_values: Tensor, moves: Tensor, td_error: Tensor
) -> Tensor:
    """`[decisions, MOVES]`: each candidate's advantage times its weight.

    The move that was made also gets its TD error, unweighted, since it was drawn by its weight.
    """
    advantages = weights * (move_values - (weights * move_values).sum(1, keepdim=True))
    return advantages.scatter_add_(1, moves[:, None], td_error[:, None])


def sum_by(index: Tensor, terms: Tensor, count: int) -> Tensor:
    return terms.new_zeros(count).index_add_(0, index, terms)


@dataclass(frozen=True)
class AllMoves:
    """An advantage for every candidate. The arguments are those of the two functions above."""

    td_weight: float
    """`ppo.outcome_weight`."""

    def returns(
        self, seats: _Steps, expected: _Steps, chosen: _Steps, final: Tensor, decay: Tensor
    ) -> Tensor:
        return torch.cat(lambda_returns(seats, expected, chosen, final, decay))

    def advantages(
        self, weights: Tensor, move_values: Tensor, moves: Tensor, error: Tensor
    ) -> Tensor:
        return weighted_advantages(weights, move_values, moves, self.td_weight * error)


class Gae(AllMoves):
    """For the move made alone: the plain lambda-return, less the value before the move."""

    def returns(
        self, seats: _Steps, expected: _Steps, chosen: _Steps, final: Tensor, decay: Tensor
    ) -> Tensor:
        return torch.cat(lambda_returns(seats, expected, expected, final, decay))

    def advantages(
        self, weights: Tensor, move_values: Tensor, moves: Tensor, error: Tensor
    ) -> Tensor:
        returns = move_values.gather(1, moves[:, None]) + error[:, None]
        made = returns - (weights * move_values).sum(1, keepdim=True)
        return torch.zeros_like(move_values).scatter_(1, moves[:, None], self._scaled(made))

    def _scaled(self, advantages: Tensor) -> Tensor:
        return advantages


class StandardisedGae(Gae):
    """The same, with a mean of 0 and a deviation of 1 over the batch."""

    def _scaled(self, advantages: Tensor) -> Tensor:
        return (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)


ESTIMATORS = {"all_moves": AllMoves, "gae": Gae, "standardised_gae": StandardisedGae}
"""By `ppo.advantage`."""
