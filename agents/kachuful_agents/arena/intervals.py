"""The 95% interval of a mean."""

import numpy as np
from numpy.typing import ArrayLike


def half_width(samples: ArrayLike, comparisons: int = 1) -> float:
    """Half of Student's 95% interval for the mean of two or more independent samples.

    It is widened, after Bonferroni, so that this many `comparisons` all hold at 95% together.
    """
    from scipy.special import stdtrit  # slow to import, and most commands need no interval

    values = np.asarray(samples, np.float64)
    t = stdtrit(len(values) - 1, 1 - 0.025 / comparisons)
    return float(t * values.std(ddof=1) / np.sqrt(len(values)))
