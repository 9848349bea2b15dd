"""The axis of decisions, which the pictures of runs and of sweeps share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # slow to import, and no worker needs it
    from matplotlib.axes import Axes

_TICKS = {
    digits * 1000**power: f"{digits}{suffix}"
    for power, suffix in enumerate(["", "k", "M", "G", "T"])
    for digits in (1, 3, 10, 30, 100, 300)
}


def scale_decisions(axes: "Axes", decisions: Iterable[float]) -> None:
    """A logarithmic scale for these points, which is linear below the first so as to reach 0."""
    spent = [each for each in decisions if each] or [1]
    first = min(spent)
    last = max(spent)
    ticks = {0: "0"} | {at: label for at, label in _TICKS.items() if first / 2 <= at <= last}
    axes.set_xscale("symlog", linthresh=first, linscale=0.4)
    axes.set_xticks(list(ticks), ticks.values())
    axes.minorticks_off()
    axes.set(xlabel="decisions learned from (log scale)", xlim=(0, 1.1 * last))
