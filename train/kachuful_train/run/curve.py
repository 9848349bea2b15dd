"""A run's learning curves as a picture."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kachuful_train.run.axis import scale_decisions
from kachuful_train.run.checkpoint import Progress

_Curve = Sequence[dict[str, Any]]


def curve_png(progress: Progress) -> bytes:
    """The margins, and below them the exploitability if that was measured."""
    panels = [(_draw_margins, progress.curve)]
    if progress.exploitability_curve:
        panels.append((_draw_exploitability, progress.exploitability_curve))
    figure = Figure(figsize=(7, 1.5 + 3 * len(panels)), layout="constrained")
    for place, (draw, curve) in enumerate(panels, 1):
        axes = figure.add_subplot(len(panels), 1, place)
        draw(axes, curve)
        scale_decisions(axes, (point["decisions"] for point in curve))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if curve:
            axes.legend(frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()


def _draw_margins(axes: Axes, curve: _Curve) -> None:
    for opponent in dict.fromkeys(point["opponent"] for point in curve):
        points = [point for point in curve if point["opponent"] == opponent]
        decisions, margin, interval = (
            np.array([point[name] for point in points])
            for name in ("decisions", "margin", "margin_ci95")
        )
        label = "against " + opponent.replace("$", r"\$")
        axes.plot(decisions, margin, marker="o", markersize=4, label=label, clip_on=False)
        axes.fill_between(decisions, margin - interval, margin + interval, alpha=0.2)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_ylabel("margin (points per match), with 95% band")


def _draw_exploitability(axes: Axes, curve: _Curve) -> None:
    for mixed, label in ((True, "of its probabilities"), (False, "of its likeliest move")):
        points = [
            (each["decisions"], each["nash_conv"]) for each in curve if each["mixed"] == mixed
        ]
        if points:
            axes.plot(*np.array(points).T, marker="o", markersize=4, label=label, clip_on=False)
    axes.set(ylabel="exploitability (NashConv, in points)", ylim=(0, None))
