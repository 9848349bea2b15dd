"""The learning curve as a picture."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def draw_curve(axes: Axes, curve: Sequence[dict[str, Any]]) -> None:
    """Plot the margin against each baseline, with its 95% band."""
    for opponent in dict.fromkeys(point["opponent"] for point in curve):
        points = [point for point in curve if point["opponent"] == opponent]
        decisions, margin, interval = (
            np.array([point[name] for point in points])
            for name in ("decisions", "margin", "margin_ci95")
        )
        label = "against " + opponent.replace("$", r"\$")
        axes.plot(decisions / 1e6, margin, marker=".", label=label)
        axes.fill_between(decisions / 1e6, margin - interval, margin + interval, alpha=0.2)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(xlabel="decisions learned from (millions)", ylabel="margin (points per match)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if curve:
        axes.legend(loc="lower right", frameon=False)


def curve_png(curve: Sequence[dict[str, Any]]) -> bytes:
    figure = Figure(figsize=(7, 4), layout="constrained")
    draw_curve(figure.add_subplot(), curve)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()
