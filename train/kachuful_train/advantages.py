"""Generalised advantage estimation over hands in which every seat has its own reward."""

from collections.abc import Sequence

import numpy as np

from kachuful_env.layout import Floats, Ints


def advantages_by_seat(
    tables: Sequence[Ints], values: Sequence[Floats], points: Floats, decay: Floats
) -> list[Floats]:
    """How much better than the critic expected each seat fared, from each step on.

    Args:
        tables: For each step, the tables at which a decision was made.
        values: For each step, `[those tables, seats]`: every seat's expected points before it.
        points: `[tables, seats]`: the points that the hands ended with. Nothing is discounted.
        decay: `[tables]`: lambda, from one decision at the table to the next.
    """
    target, result = points.astype(np.float32), []
    for rows, value in zip(reversed(tables), reversed(values), strict=True):
        advantage = target[rows] - value
        target[rows] = value + decay[rows, None] * advantage
        result.append(advantage)
    return result[::-1]


def movers_advantage(by_seat: Floats, seats: Ints, players: Ints, reward: str) -> Floats:
    """The advantage of the seat that moved: in its own points, or less the others' mean."""
    own: Floats = by_seat[np.arange(len(seats)), seats]
    if reward == "points":
        return own
    margin: Floats = own - (by_seat.sum(axis=1) - own) / (players - 1)
    return margin
