"""A sweep as a table, as CSV and as a plot."""

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from kachuful_agents.arena import win_lead_text
from kachuful_app.reports.plots import STYLE
from kachuful_app.reports.spreadsheets import as_csv
from kachuful_app.terminal import printable, unit

if TYPE_CHECKING:  # a tournament's report needs no torch
    from kachuful_train import Variant

_ROUNDING = 1e-9


def sweep_table(variants: Sequence["Variant"]) -> str:
    """Markdown, padded so that it reads in a terminal too."""
    first = variants[0]
    lead = "wins" if first.by == "win" else "margin"
    rows = [("variant", lead, "gain over the first", "decisions", "each seed")]
    for place, each in enumerate(variants):
        gain = ""
        if reason := each.unlike(first):
            gain = f"none: {reason}"
        elif same := next(filter(each.repeats, variants[:place]), None):
            gain = f"as {_cell(same.name)}: the setting had no effect"
        elif each is not first:
            gain = _interval(*each.gain_over(first))
        seeds = ", ".join("diverged" if math.isnan(m) else f"{m:+.2f}" for m in each.leads)
        spent = f"{each.mean_decisions:,}"
        rows.append((_cell(each.name), _lead(each), gain, spent, seeds))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)) for row in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    return "".join(f"| {line} |\n" for line in lines) + (
        f"\nThe lead over {printable(first.reference)} is in {unit(first.by)}; "
        f"± is the 95% interval over {len(first.seeds)} training seeds.\n"
    )


def sweep_csv(variants: Sequence["Variant"]) -> str:
    first = variants[0]
    head = ["variant", "reference", "margin", "margin_ci95", "gain", "gain_ci95"]
    head += [f"seed_{seed}" for seed in first.seeds]
    head += ["by", "lead", "lead_ci95", "decisions"]
    rows = []
    for each in variants:
        gain = (math.nan, math.nan) if each.unlike(first) else each.gain_over(first)
        margins = each.margin, each.margin_ci95, *gain, *each.margins
        judged = each.by, each.lead, each.lead_ci95, each.mean_decisions
        rows.append((each.name, each.reference, *margins, *judged))
    return as_csv([head, *rows])


def sweep_png(variants: Sequence["Variant"]) -> bytes:
    """The final leads, and beside them in the same colours the mean learning curves."""
    buffer = io.BytesIO()
    names = [printable(each.name)[:60] for each in variants]
    with matplotlib.rc_context(STYLE):
        figure = Figure((8 + 0.08 * max(map(len, names)), max(3.8, 1 + 0.3 * len(names))))
        finals, curves = (figure.add_subplot(1, 2, place) for place in (1, 2))
        for row, each in enumerate(variants):
            colour = f"C{row % 10}"
            reaches = abs(np.subtract(each.lead_interval, each.lead))[:, None]
            finals.errorbar(each.lead, row, xerr=reaches, fmt="o", c=colour, capsize=3)
            finals.plot(each.leads, [row] * len(each.seeds), "|", c="black", markersize=5)
            _draw_mean_curve(curves, each, colour)
        label = f"lead over {printable(variants[0].reference)[-40:]} ({unit(variants[0].by)})"
        finals.set_yticks(range(len(names)), names)
        finals.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
        finals.set_title("at the end: 95% interval, and each seed", size=10)
        curves.set(
            xlabel="decisions learned from", ylabel="margin (points per match)", xlim=(0, None)
        )
        curves.xaxis.set_major_formatter(EngFormatter(sep=""))
        curves.set_title("in training: mean and range of the seeds", size=10)
        finals.grid(alpha=0.25)
        curves.grid(alpha=0.25)
        figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()


def _draw_mean_curve(axes: Axes, variant: "Variant", colour: str) -> None:
    """Runs are measured at slightly different decisions, so all are read at the first one's."""
    if curves := [np.array(curve).T for curve in variant.curves if curve]:
        decisions = curves[0][0]
        margins = np.array([np.interp(decisions, *curve) for curve in curves])
        axes.plot(decisions, margins.mean(0), ".-", c=colour)
        band = margins.min(0), margins.max(0)
        axes.fill_between(decisions, *band, color=colour, alpha=0.15, linewidth=0)


def _cell(name: str) -> str:
    return printable(name).replace("|", r"\|")


def _lead(variant: "Variant") -> str:
    if variant.by == "win" and variant.lead_ci95 > _ROUNDING:
        return win_lead_text(variant.lead, *variant.lead_interval, variant.rules.players)
    return _interval(variant.lead, variant.lead_ci95)


def _interval(mean: float, half_width: float) -> str:
    """Seeds that all agree give no interval."""
    if math.isnan(mean):
        return "none"
    spread = f"± {half_width:.2f}" if half_width > _ROUNDING else "on every seed"
    return f"{mean:+.2f} {spread}"
