"""Which moves were better than others, in hands where every seat has its own reward.

The critic values each candidate move on the same deal, so the luck of the deal cancels between
them. A lambda-return then corrects the value of the move that was made. docs/method.md has the
equations.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

RARE = 0.05
"""A move less likely than this is a candidate only now and then, and weighs more when it is."""

LOG_FLOOR = -30.0
"""Stands for an illegal move's log-probability, and spares `exp` its slow path."""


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
    return torch.where(is_mover, 1.0, -(reward == "margin") / (players - 1))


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
    worth, returns = final.clone(), []
    for rows, mean, value in zip(seats[::-1], expected[::-1], chosen[::-1], strict=True):
        returns.append(worth[rows])
        worth[rows] = mean + decay[rows] * (returns[-1] - value)
    return returns[::-1]


def weighted_advantages(weights: Tensor, values: Tensor, moves: Tensor, td_error: Tensor) -> Tensor:
    """`[decisions, MOVES]`: each candidate's advantage times its weight.

    The move that was made also gets its TD error, unweighted, since it was drawn by its weight.
    """
    advantages = weights * (values - (weights * values).sum(1, keepdim=True))
    return advantages.scatter_add_(1, moves[:, None], td_error[:, None])
