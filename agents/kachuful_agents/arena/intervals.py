"""The 95% interval of a mean."""

import numpy as np
from numpy.typing import ArrayLike

_T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571)
_T_SERIES = (1.959964, 2.372271, 2.822499, 2.555850)


def half_width(samples: ArrayLike) -> float:
    """Half of Student's 95% interval for the mean of two or more independent samples."""
    values = np.asarray(samples, np.float64)
    freedom = len(values) - 1
    if freedom <= len(_T_FOR_FEW):
        t = _T_FOR_FEW[freedom - 1]
    else:  # Fisher's expansion, within 0.1% from here on
        t = sum(term / freedom**power for power, term in enumerate(_T_SERIES))
    return float(t * values.std(ddof=1) / np.sqrt(len(values)))
