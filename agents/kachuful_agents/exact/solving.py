"""Solving one hand by CFR+ (Tammelin, 2014), with each seat updated in turn."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kachuful_agents.bots import solved_file
from kachuful_agents.exact.tree import Tree
from kachuful_agents.exact.values import margins_and_gains, move_values, reach_of
from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.engine import Bools, Floats, Ints, kernel
from kachuful_env.rules import RulesLike
from kachuful_env.support import expand, new_file, whole_between

DEFAULT_TARGET = 0.001
_MAX_ITERATIONS = 1_000_000


class Point(NamedTuple):
    """How near the average policy was to an equilibrium, after so many iterations."""

    iterations: int
    seconds: float
    nash_conv: float


@dataclass(frozen=True)
class Solution:
    """What `solve` reached. Lists go in bidding order, with the dealer last."""

    rules: Rules
    nash_conv: float
    gains: list[float]
    margins: list[float]
    iterations: int
    information_sets: int
    curve: list[Point]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON data."""
        curve = [point._asdict() for point in self.curve]
        return vars(self) | {"rules": self.rules.to_dict(), "curve": curve}


def solve(
    rules: RulesLike | Tree,
    out: str | Path,
    *,
    target: float = DEFAULT_TARGET,
    iterations: int | None = None,
    overwrite: bool = False,
    progress: Callable[[Point], None] | None = None,
) -> Solution:
    """Run CFR+ until `nash_conv` is under `target`, and save its average policy as a bot.

    It stops after `iterations` in any case. By default that is 100,000 for two players, and 1,000
    for more, where CFR need not converge.
    """
    if not target >= 0:
        raise KachufulError(f"target must be 0 or more, not {target}")
    with new_file(expand(out), overwrite) as file:
        tree = rules if isinstance(rules, Tree) else Tree(load_rules(rules))
        usual = 100_000 if tree.rules.players == 2 else 1000
        most = whole_between(
            "iterations", usual if iterations is None else iterations, 1, _MAX_ITERATIONS
        )

        solver = _Solver(tree)
        curve: list[Point] = []
        start = time.monotonic()
        while not curve or (curve[-1].nash_conv >= target and solver.iterations < most):
            for _ in range(min(1 + solver.iterations // 8, most - solver.iterations)):
                solver.iterate()
            policy = solver.average()
            margins, gains = margins_and_gains(tree, policy)
            curve.append(Point(solver.iterations, time.monotonic() - start, sum(gains)))
            if progress:
                progress(curve[-1])
        file.write(solved_file(tree.rules, tree.keys[1:], policy[1:]))
    sets = len(policy) - 1
    return Solution(tree.rules, sum(gains), gains, margins, solver.iterations, sets, curve)


class _Solver:
    def __init__(self, tree: Tree) -> None:
        self.iterations = 0
        self._tree = tree
        self._policy = tree.legal / tree.legal.sum(axis=1, keepdims=True).clip(1)
        self._regrets = np.zeros(tree.legal.shape)
        self._totals = 1e-300 * self._policy  # so that a set which is never reached has an average

    def iterate(self) -> None:
        tree = self._tree
        self.iterations += 1
        for seat in range(tree.rules.players):
            reach = reach_of(tree, self._policy)
            values = move_values(tree, self._policy, reach, seat)
            own = np.flatnonzero(tree.seats == seat)
            # Weighting by the square converges sooner than by the count (Brown and Sandholm, 2019).
            _accumulate(own, reach, float(self.iterations**2), self._totals)
            _match_regrets(own, tree.legal, values, self._regrets, self._policy)

    def average(self) -> Floats:
        average: Floats = self._totals / self._totals.sum(axis=1, keepdims=True).clip(1e-305)
        return average


@kernel
def _accumulate(sets: Ints, reach: Floats, weight: float, totals: Floats) -> None:
    for row in sets:
        for move in range(reach.shape[1]):
            totals[row, move] += weight * reach[row, move]


@kernel
def _match_regrets(
    sets: Ints, legal: Bools, values: Floats, regrets: Floats, policy: Floats
) -> None:
    """Add each move's regret to its sum, which stays at 0 or above, and play in proportion."""
    for row in sets:
        expected = total = 0.0
        for move in range(policy.shape[1]):
            expected += policy[row, move] * values[row, move]
        for move in range(policy.shape[1]):
            if legal[row, move]:
                regrets[row, move] = max(regrets[row, move] + values[row, move] - expected, 0.0)
                total += regrets[row, move]
        for move in range(policy.shape[1] if total else 0):
            policy[row, move] = regrets[row, move] / total
