"""The 95% intervals of a mean and of a share. SciPy is slow to import, so that waits for a use."""

import numpy as np
from numpy.typing import ArrayLike

_TAIL = 0.025


def half_width(samples: ArrayLike, comparisons: int = 1, span: float = 0) -> float:
    """Half of Student's 95% interval for the mean of two or more independent samples.

    It is widened, after Bonferroni, so that this many `comparisons` all hold at 95% together.
    Samples that can lie `span` apart, and that all agree on a lead, leave room for a rarer value.
    """
    from scipy.special import stdtrit

    values = np.asarray(samples, np.float64)
    if span and values[0] and _all_agree(values):
        return span * _unseen_share(len(values), _TAIL / comparisons)
    t = stdtrit(len(values) - 1, 1 - _TAIL / comparisons)
    return float(t * values.std(ddof=1) / np.sqrt(len(values)))


def share_interval(samples: ArrayLike) -> tuple[float, float]:
    """The ends of the 95% interval for the mean of samples from 0 to 1.

    It is Korn and Graubard's: Clopper and Pearson's, for the number of plain trials that would
    give Student's width. So it stays within 0 and 1, and with many samples it is Student's.
    """
    from scipy.special import betaincinv, ndtri

    values = np.asarray(samples, np.float64)
    share = float(values.mean())
    if _all_agree(values):
        unseen = _unseen_share(len(values), _TAIL)
        return share * (1 - unseen), share + (1 - share) * unseen
    trials = share * (1 - share) * (ndtri(_TAIL) / half_width(values)) ** 2
    won = share * trials
    lost = trials - won
    return float(betaincinv(won, lost + 1, _TAIL)), float(betaincinv(won + 1, lost, 1 - _TAIL))


def _all_agree(values: np.ndarray) -> bool:
    return bool(np.ptp(values) < 1e-9)


def _unseen_share(count: int, tail: float) -> float:
    """How common an outcome can be, if it never came up in `count` samples."""
    return float(1 - tail ** (1 / count))
