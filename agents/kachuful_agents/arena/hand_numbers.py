"""The margin in a match's first hand, in its second, and so on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kachuful_agents.arena.intervals import half_width
from kachuful_env import Rules
from kachuful_env.engine import MAX_HANDS, Floats, Ints
from kachuful_env.rules import payoffs


@dataclass(frozen=True)
class HandNumberResult:
    """How the hands at one place in the match went."""

    hand_number: int
    """Counted from 1."""
    hand_size: int
    matches: int
    """How many matches reached it. That is all of them, unless there is a target score."""
    margin: float
    margin_ci95: float
    """The half-width of its 95% interval, over deals."""


class HandSums(NamedTuple):
    """Sums over the replays of each deal. Both are `[deals, hands]`."""

    margins: Floats
    """Kept whole, times the opponents."""
    matches: Ints

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The deals of all `parts`, as wide as the longest match of any."""
        width = max(part.matches.shape[1] for part in parts)

        def widened(array: np.ndarray) -> np.ndarray:
            return np.pad(array, [(0, 0), (0, width - array.shape[1])])

        margins = np.concatenate([widened(part.margins) for part in parts])
        matches = np.concatenate([widened(part.matches) for part in parts])
        return cls(margins, matches)

    def deal_margins(self, rules: Rules) -> Floats:
        """NaN where no replay of a deal reached the hand."""
        return self.margins / np.where(self.matches, self.matches, np.nan) / (rules.players - 1)

    def results(self, rules: Rules, itself: bool) -> tuple[HandNumberResult, ...]:
        """With `itself`, one bot held every seat, and a margin of 0 on every deal is exact."""
        return tuple(self._result(hand, rules, itself) for hand in range(self.matches.shape[1]))

    def _result(self, hand: int, rules: Rules, itself: bool) -> HandNumberResult:
        reached = self.matches[:, hand] > 0
        matches = self.matches[reached, hand]
        totals = self.margins[reached, hand] / (rules.players - 1)
        margin = float(totals.sum() / matches.sum())
        # Deals count by how many of their replays got this far, so this is a ratio's interval.
        samples = margin + (totals - margin * matches) / matches.mean()
        size = rules.hand_sizes[hand % len(rules.hand_sizes)]
        bound = 0.0 if itself and not totals.any() else float(np.ptp(payoffs(rules, size)))
        return HandNumberResult(
            hand_number=hand + 1,
            hand_size=size,
            matches=int(matches.sum()),
            margin=margin,
            margin_ci95=half_width(samples, bound=bound),
        )


class HandLog:
    """The measured bot's margin in each hand, at tables that hold each deal's replays in a row."""

    def __init__(self, tables: int, rules: Rules) -> None:
        self._players = rules.players
        self._finished = np.zeros(tables, np.int64)
        most = MAX_HANDS if rules.target_score else len(rules.hand_sizes)
        self._margins = np.zeros((tables, most))

    def add(self, rows: Ints, margins: Floats) -> None:
        """Take in the hands that have just ended at `rows`."""
        self._margins[rows, self._finished[rows]] = margins
        self._finished[rows] += 1

    def sums(self) -> HandSums:
        longest = self._finished.max()
        by_deal = (-1, self._players, longest)
        margins = self._margins[:, :longest].reshape(by_deal)
        reached = (np.arange(longest) < self._finished[:, None]).reshape(by_deal)
        return HandSums(margins.sum(axis=1), reached.sum(axis=1, dtype=np.int8))
