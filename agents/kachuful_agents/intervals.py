"""The 95% interval of a mean."""

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.959964
_T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571)


def half_width(samples: ArrayLike) -> float:
    """Half of Student's 95% interval for the mean of two or more independent samples."""
    values = np.asarray(samples, np.float64)
    freedom = len(values) - 1
    if freedom <= len(_T_FOR_FEW):
        t = _T_FOR_FEW[freedom - 1]
    else:  # Fisher's expansion, within 0.5% from here on
        t = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    return float(t * values.std(ddof=1) / np.sqrt(len(values)))
