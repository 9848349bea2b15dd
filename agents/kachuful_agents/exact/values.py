"""What a policy is worth on a `Tree`. A policy is `[sets, width]`: the chance of each move."""

import numpy as np

from kachuful_agents.exact.tree import Tree
from kachuful_env.engine import Bools, Floats, Ints, kernel


def reach_of(tree: Tree, policy: Floats) -> Floats:
    """For each sequence, the chance that its seat's own choices lead to it."""
    reach = np.ones(policy.shape)
    _fill_reach(tree.parents, policy, reach, reach.reshape(-1))
    return reach


def move_values(tree: Tree, policy: Floats, reach: Floats, seat: int, best: bool = False) -> Floats:
    """The counterfactual value of each of a seat's sequences; sequence 0 has that of the game.

    It is the seat's margin, weighted by the chance that the deal and the others lead there. After
    the move the seat goes on by `policy`, or if `best` by its best response.
    """
    values = np.zeros(policy.shape)
    _add_endings(tree.ends, tree.margins, reach.reshape(-1), seat, values.reshape(-1))
    own = np.flatnonzero(tree.seats == seat)
    _back_up(own, tree.parents, tree.legal, policy, best, values, values.reshape(-1))
    values *= tree.unit
    return values


def margins_and_gains(tree: Tree, policy: Floats) -> tuple[list[float], list[float]]:
    """By seat: its margin under `policy`, and what a best response would add to that."""
    reach = reach_of(tree, policy)
    margins = []
    gains = []
    for seat in range(tree.rules.players):
        margins.append(move_values(tree, policy, reach, seat).item(0))
        best = move_values(tree, policy, reach, seat, best=True).item(0)
        gains.append(max(best - margins[-1], 0.0))
    return margins, gains


@kernel
def _fill_reach(parents: Ints, policy: Floats, reach: Floats, flat: Floats) -> None:
    for row in range(1, len(policy)):
        for move in range(policy.shape[1]):
            reach[row, move] = flat[parents[row]] * policy[row, move]


@kernel
def _add_endings(ends: Ints, margins: Ints, reach: Floats, seat: int, values: Floats) -> None:
    for history in range(len(ends)):
        value = float(margins[history, seat])
        for other in range(ends.shape[1]):
            if other != seat:
                value *= reach[ends[history, other]]
        values[ends[history, seat]] += value


@kernel
def _back_up(
    sets: Ints,
    parents: Ints,
    legal: Bools,
    policy: Floats,
    best: bool,
    values: Floats,
    flat: Floats,
) -> None:
    """From the last choice to the first, add each set's value to the sequence before it."""
    for row in sets[::-1]:
        highest = -np.inf
        expected = 0.0
        for move in range(policy.shape[1]):
            if legal[row, move]:
                highest = max(highest, values[row, move])
                expected += policy[row, move] * values[row, move]
        flat[parents[row]] += highest if best else expected
