"""Which moves were better than others, in hands where every seat has its own reward.

The critic values each candidate move on the same deal, so the luck of the deal cancels between
them. What really followed then corrects the value of the move that was made, by a lambda-return as
in GAE, in which each later decision counts by its expectation (Expected SARSA).
"""

from collections.abc import Sequence

import numpy as np

from kachuful_env.engine import Floats, Ints

RARE = 0.05
"""A move less likely than this is a candidate only now and then, and weighs more when it is."""


def draw_candidates(probabilities: Floats, moves: Ints, rng: np.random.Generator) -> Floats:
    """`[decisions, MOVES]` weights that sum to 1 over the candidates, the moves made among them."""
    chance = np.minimum(probabilities / RARE, 1)
    drawn = rng.random(probabilities.shape, np.float32) < chance
    drawn[np.arange(len(moves)), moves] = True
    weights: Floats = drawn * probabilities / (chance + (1 - chance) * probabilities + 1e-30)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def lambda_returns(
    tables: Sequence[Ints],
    expected: Sequence[Floats],
    chosen: Sequence[Floats],
    points: Floats,
    decay: Floats,
) -> list[Floats]:
    """For each step, `[its tables, seats]`: what the position after its move proved worth.

    Args:
        tables: For each step, the tables at which a decision was made.
        expected: For each step, every seat's value averaged over the candidate moves.
        chosen: For each step, every seat's value after the move that was made.
        points: `[tables, seats]`: the points that the hands ended with. Nothing is discounted.
        decay: `[tables]`: lambda, from one decision at the table to the next.
    """
    worth, returns = points.astype(np.float32), []
    for rows, mean, value in zip(tables[::-1], expected[::-1], chosen[::-1], strict=True):
        returns.append(worth[rows])
        worth[rows] = mean + decay[rows, None] * (worth[rows] - value)
    return returns[::-1]


def own_reward(points: Floats, seats: Ints, players: Ints, reward: str) -> Floats:
    """From `[rows, seats]` points, one seat's in each row, for `margin` less the others'."""
    own: Floats = points[np.arange(len(seats)), seats]
    if reward == "points":
        return own
    margin: Floats = own - (points.sum(axis=1) - own) / (players - 1)
    return margin


def weighted_advantages(weights: Floats, values: Floats, moves: Ints, td_error: Floats) -> Floats:
    """`[decisions, MOVES]`: each candidate's advantage times its weight.

    The move that was made also gets its TD error, unweighted, since it was drawn by its weight.
    """
    result: Floats = weights * (values - (weights * values).sum(axis=1, keepdims=True))
    result[np.arange(len(moves)), moves] += td_error
    return result
