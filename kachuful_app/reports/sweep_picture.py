"""A sweep as a picture: the final leads, and beside them in the same colours the mean curves."""

import io
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kachuful_app.reports.plots import STYLE
from kachuful_app.reports.sweep import conditions
from kachuful_app.terminal import printable, unit

if TYPE_CHECKING:  # a tournament's report needs no torch
    from kachuful_train import Variant

_NASH_CONV = "exploitability (NashConv, in points)"


def sweep_plot(variants: Sequence["Variant"], kind: str) -> bytes:
    """As `png` or `svg`."""
    buffer = io.BytesIO()
    names = [printable(each.name)[:60] for each in variants]
    width = 8 + 0.08 * max(map(len, names))
    caption = textwrap.wrap(" ".join(conditions(variants)), int(15 * width), max_lines=6)
    with matplotlib.rc_context(STYLE):
        figure = Figure((width, max(3.8, 1 + 0.3 * len(names)) + 0.15 * len(caption)))
        finals, curves = (figure.add_subplot(1, 2, place) for place in (1, 2))
        _draw_finals(finals, variants, names)
        _draw_curves(curves, variants)
        figure.supxlabel("\n".join(caption), size=8, color="dimgrey")
        figure.savefig(buffer, format=kind, dpi=100, metadata={"Date": None})
    return buffer.getvalue()


def _draw_finals(axes: Axes, variants: Sequence["Variant"], names: list[str]) -> None:
    for row, each in enumerate(variants):
        reaches = abs(np.subtract(each.lead_interval, each.lead))[:, None]
        axes.errorbar(each.lead, row, xerr=reaches, fmt="o", c=_colour(row), capsize=3)
        axes.plot(each.leads, [row] * len(each.seeds), "|", c="black", markersize=5)
    first = variants[0]
    lead = f"lead over {printable(first.reference)[-40:]} ({unit(first.by)})"
    axes.set_yticks(range(len(names)), names)
    axes.set_xlabel(_NASH_CONV if first.by == "exploitability" else lead)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_title("at the end: 95% interval, and each seed", size=10)
    axes.grid(alpha=0.25)


def _draw_curves(axes: Axes, variants: Sequence["Variant"]) -> None:
    """As the runs logged them: NashConv if they are judged by that same one, or else margins."""
    from kachuful_train.run import scale_decisions

    is_exact = any(any(each.exploitability_curves) for each in variants)
    measured: list[float] = []
    for row, each in enumerate(variants):
        decisions, figures = each.aligned_curves(is_exact)
        if figures.size:
            axes.plot(decisions, figures.mean(0), ".-", c=_colour(row))
            band = figures.min(0), figures.max(0)
            axes.fill_between(decisions, *band, color=_colour(row), alpha=0.15, linewidth=0)
            measured += decisions.tolist()

    scale_decisions(axes, measured)
    margin = f"margin against {printable(variants[0].curve_opponent)[-20:]} (points per match)"
    axes.set_ylabel(_NASH_CONV if is_exact else margin)
    axes.set_title("in training: mean and range of the seeds", size=10)
    axes.grid(alpha=0.25)


def _colour(row: int) -> str:
    return f"C{row % 10}"
