"""The scale on which networks and rewards measure points, so that any scoring's are about 1."""

from typing import NamedTuple

from kachuful_env.engine import PublicRecord, points, subkernel


class Scale(NamedTuple):
    origin: float
    """The points that count as 0."""
    unit: float
    """The points that count as 1."""


@subkernel
def point_scale(table: PublicRecord, relative: bool) -> Scale:
    """The unit is the size of a small bid's points: 11 under the named scorings, or nearly.

    A `relative` scale is the same under those. Under any, it is blind to a constant added to every
    payoff, and keeps the hand's payoffs within a unit for each card.
    """
    origin = points(table, 1, 0) if relative else 0
    made = max(abs(points(table, 0, 0) - origin), abs(points(table, 1, 1) - origin))
    unit = max(made, abs(points(table, 0, 1) - origin), abs(points(table, 1, 0) - origin))
    low = high = origin
    for bid in range(table.hand_size + 1 if relative else 0):
        for tricks in range(table.hand_size + 1):
            paid = points(table, bid, tricks)
            low = min(low, paid)
            high = max(high, paid)
    spread = max(float(unit), (high - low) / table.hand_size)
    return Scale(float(origin), spread if spread else 1.0)


@subkernel
def payoff(table: PublicRecord, bid: int, tricks: int, scale: Scale) -> float:
    return (points(table, bid, tricks) - scale.origin) / scale.unit
