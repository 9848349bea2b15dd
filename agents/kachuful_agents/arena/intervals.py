"""The 95% intervals of a mean and of a share. SciPy is slow to import, so that waits for a use."""

import math

import numpy as np
from numpy.typing import ArrayLike

_TAIL = 0.025


def half_width(samples: ArrayLike, comparisons: int = 1, bound: float | None = None) -> float:
    """Half of Student's 95% interval for the mean of two or more independent samples.

    It is widened, after Bonferroni, so that this many `comparisons` all hold at 95% together.
    Samples that lie within `bound` of 0, and that all agree, leave room for a rarer value.
    """
    from scipy.special import stdtrit

    samples = np.asarray(samples, np.float64)
    farthest = math.inf if bound is None else bound + abs(float(samples.mean()))
    if bound is not None and _all_agree(samples):
        return farthest * _unseen_share(len(samples), _TAIL / comparisons)
    t = stdtrit(len(samples) - 1, 1 - _TAIL / comparisons)
    return min(float(t * samples.std(ddof=1) / np.sqrt(len(samples))), farthest)


def share_interval(samples: ArrayLike) -> tuple[float, float]:
    """The ends of the 95% interval for the mean of samples from 0 to 1.

    It is Korn and Graubard's: Clopper and Pearson's, for the number of plain trials that would
    give Student's width. So it stays within 0 and 1, and with many samples it is Student's.
    """
    from scipy.special import betaincinv, ndtri

    samples = np.asarray(samples, np.float64)
    share = float(samples.mean())
    if _all_agree(samples):
        unseen = _unseen_share(len(samples), _TAIL)
        return share * (1 - unseen), share + (1 - share) * unseen
    trials = share * (1 - share) * (ndtri(_TAIL) / half_width(samples)) ** 2
    won = share * trials
    lost = trials - won
    return float(betaincinv(won, lost + 1, _TAIL)), float(betaincinv(won + 1, lost, 1 - _TAIL))


def win_lead_text(lead: float, low: float, high: float, players: int) -> str:
    """Wins per 100 above an even share: with ± unless that would pass what a share can be."""
    reach = max(lead - low, high - lead)
    share = 100 / players + lead
    if reach <= min(share, 100 - share):
        return f"{lead:+.2f} ± {reach:.2f}"
    return f"{lead:+.2f} ({low:+.2f} to {high:+.2f})"


def _all_agree(samples: np.ndarray) -> bool:
    return bool(np.ptp(samples) < 1e-9)


def _unseen_share(count: int, tail: float) -> float:
    """How common an outcome can be, if it never came up in `count` samples."""
    return float(1 - tail ** (1 / count))
