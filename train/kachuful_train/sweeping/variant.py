"""One variant's results over its seeds, and how two variants compare."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from kachuful_agents.arena import half_width, share_interval
from kachuful_env import KachufulError, Rules
from kachuful_env.support import locate
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint, Curve, weight_answers

_BUDGET_TOLERANCE = 0.1
"""How far two runs of one budget may differ in the decisions that they really made."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Variant:
    """One config of a sweep. What is by seed is in the order of `seeds`."""

    name: str
    reference: str
    seeds: tuple[int, ...]
    runs: tuple[Path, ...]
    margins: tuple[float, ...]
    """Of each bot against the reference, in points per match; NaN if its training diverged."""
    curves: tuple[Curve, ...]
    """Of each run: decisions, and the margin after them, as it was measured in training."""
    curve_opponent: str
    wins: tuple[float, ...]
    """Of each bot, per 100 matches and above an even share."""
    decisions: tuple[int, ...]
    """That each run made, which pass the `budget` by up to an update; 0 if it diverged."""
    budget: int
    rules: Rules
    """Those that it was measured under."""
    trained_rules: Rules | None
    """Those that it learned under; None for a mix of several."""
    deals: int
    """That each bot played against the reference."""
    by: str
    """What the sweep is judged by: `margin`, `win` or `exploitability`."""
    nash_convs: tuple[float, ...]
    """The exact exploitability of each bot; NaN if it was not worked out."""
    exploitability_curves: tuple[Curve, ...]
    """Of each run, if its config logged that: decisions, and the NashConv after them."""
    mixed: bool
    """Whether those two are of the bot's probabilities, and not of its likeliest move."""

    @property
    def leads(self) -> tuple[float, ...]:
        """`margins`, `wins` or `nash_convs`, whichever the sweep is judged by."""
        return {"margin": self.margins, "win": self.wins, "exploitability": self.nash_convs}[
            self.by
        ]

    @property
    def lead(self) -> float:
        return float(np.mean(self.leads))

    @property
    def lead_ci95(self) -> float:
        return _over_seeds(self.leads)

    @property
    def lead_interval(self) -> tuple[float, float]:
        """The ends of the 95% interval of `lead`, which in wins stay within what a share can be."""
        even = 100 / self.rules.players
        share = even + self.lead
        if self.by == "win" and self.lead_ci95 > min(share, 100 - share):
            low, high = share_interval(np.add(self.wins, even) / 100)
            return 100 * low - even, 100 * high - even
        return self.lead - self.lead_ci95, self.lead + self.lead_ci95

    @property
    def mean_decisions(self) -> int:
        """Of the runs that finished."""
        return round(np.mean([each for each in self.decisions if each] or [0]))

    @property
    def margin(self) -> float:
        return float(np.mean(self.margins))

    @property
    def margin_ci95(self) -> float:
        """The half-width of its 95% interval, over the seeds."""
        return _over_seeds(self.margins)

    def aligned_curves(self, exact: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Decisions, and `curves` or if `exact` `exploitability_curves` there, a row to a seed.

        Runs are measured at slightly different decisions, so all are read at the first one's.
        A seed with no curve, as when it diverged, has no row.
        """
        logged = self.exploitability_curves if exact else self.curves
        if not (curves := [np.array(curve).T for curve in logged if curve]):
            return np.empty(0), np.empty((0, 0))
        decisions = curves[0][0].clip(max(curve[0, 0] for curve in curves))
        return decisions, np.array([np.interp(decisions, *curve) for curve in curves])

    def unlike(self, other: "Variant") -> str | None:
        """Why a gain over `other` would mean nothing, if it would."""
        if self.rules != other.rules:
            return "other rules"
        fewer, more = sorted([self.mean_decisions, other.mean_decisions])
        if self.budget == other.budget and 0 < fewer < more * (1 - _BUDGET_TOLERANCE):
            return "unequal decisions"
        return "the setting had no effect" if self.repeats(other) else None

    def repeats(self, other: "Variant") -> bool:
        """Whether it is another variant that ended with the same weights on every seed."""
        if self.name == other.name or self.margins != other.margins:
            return False
        weights = list(map(_weights, self.runs))
        return None not in weights and weights == list(map(_weights, other.runs))

    def gain_over(self, other: "Variant") -> tuple[float, float]:
        """How much better its `leads` are, seed by seed, and the half-width of that interval."""
        if reason := self.unlike(other):
            raise KachufulError(f"{self.name} can't be compared with {other.name}: {reason}")
        gains = np.subtract(self.leads, other.leads)
        if self.by == "exploitability":  # of which less is better
            gains = 0 - gains
        return float(gains.mean()), _over_seeds(gains)


def _weights(run: Path) -> object:
    """Their hash; None if the checkpoint has been deleted."""
    path = locate(run / CHECKPOINT_NAME)
    return path and weight_answers(Checkpoint.load(path).part("model"))


def _over_seeds(figures: ArrayLike) -> float:
    """The half-width of the 95% interval. Seeds that all agree show no spread, and so give NaN."""
    reach = half_width(figures)
    return reach if reach > _ROUNDING else math.nan
