"""A tournament's plots."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kachuful_agents.arena import RoundRobin
from kachuful_app.reports.run_curves import Point
from kachuful_app.terminal import printable

STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "svg.hashsalt": "kachuful",  # the same results give the same bytes
    "text.parse_math": False,  # a $ in a bot's name is only a $
}
"""Figures are to be made and saved under these settings."""

_WIDTH = 9


def cross_table(robin: RoundRobin) -> Figure:
    bots = [each.bot for each in robin.ranking]
    figure = Figure((max(_WIDTH, 2.5 + 0.7 * len(bots)), 1.3 + 0.6 * len(bots)))
    axes = figure.add_subplot()
    margins = np.full((len(bots), len(bots)), np.nan)
    leads = {pair: cell.lead(robin.by) for pair, cell in robin.cross_table.items()}
    reach = max(abs(lead) for lead, _ in leads.values()) or 1
    for pair, (lead, _) in leads.items():
        row, column = map(bots.index, pair)
        margins[row, column] = lead
        colour = "white" if abs(lead) > 0.6 * reach else "black"
        text = robin.cross_table[pair].lead_text(robin.by).replace(" ", "\n", 1)
        axes.text(column, row, text, ha="center", va="center", color=colour)
    shades = colormaps["RdBu"].with_extremes(bad="#e6e6e6")
    axes.imshow(margins, shades, vmin=-1.15 * reach, vmax=1.15 * reach, aspect="auto")
    labels = list(map(_label, bots))
    if sum(map(len, bots)) > 60:
        axes.set_xticks(range(len(bots)), labels, rotation=30, ha="right")
    else:
        axes.set_xticks(range(len(bots)), labels)
    axes.set_yticks(range(len(bots)), labels)
    axes.set(xlabel="in the other seats", ylabel="alone")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure


def margins(robin: RoundRobin) -> Figure:
    """Margin per hand, by hand size and by bidding position."""
    figure = Figure((_WIDTH, 3.6 + 0.25 * math.ceil(len(robin.breakdowns) / 3)))
    by_size, by_position = (figure.add_subplot(1, 2, place) for place in (1, 2))
    positions = range(1, robin.rules.players + 1)
    lines = []
    for breakdown, look in zip(robin.breakdowns.values(), _looks(), strict=False):
        lines += by_size.plot(*zip(*breakdown.by_hand_size.items(), strict=True), **look)
        by_position.plot(positions, np.array(breakdown.by_position, float), **look)
    by_size.set(xlabel="hand size", ylabel="margin (points per hand)")
    by_position.set(xlabel=f"bidding position ({positions[-1]} is the dealer)")
    for axes in by_size, by_position:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _rule(axes)
    figure.legend(lines, map(_label, robin.breakdowns), loc="outside lower center", ncols=3)
    return figure


def bids_against_tricks(robin: RoundRobin) -> Figure:
    """For each bot, the share of its hands that had each bid and number of tricks."""
    count = len(robin.ranking)
    columns = 2 if count in (2, 4) else 3
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH, 3.1 * rows))
    for place, standing in enumerate(robin.ranking, 1):
        counts = np.array(robin.breakdowns[standing.bot].tricks_by_bid)
        shares = 100 * counts / counts.sum()
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(np.sqrt(shares.T), "Blues", origin="lower", vmin=0, aspect="auto")
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.6, alpha=0.5)
        if len(shares) <= 11:
            for bid, tricks in np.argwhere(shares > 0.5):
                share = shares[bid, tricks]
                colour = "white" if share > 0.4 * shares.max() else "black"
                axes.text(bid, tricks, f"{share:.0f}", ha="center", va="center", size=8, c=colour)
        axes.set_title(f"{_label(standing.bot)}: {shares.trace():.0f}% made", size=10)
        axes.set(xlabel="bid", ylabel="tricks taken")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True))
    return figure


def learning_curves(opponent: str, runs: Mapping[str, Sequence[Point]]) -> Figure:
    figure = Figure((_WIDTH, 4))
    axes = figure.add_subplot()
    lines = []
    for points, look in zip(runs.values(), _looks(), strict=False):
        decisions, margin, half_width = np.array(points).T
        lines += axes.plot(decisions / 1e6, margin, **look)
        band = margin - half_width, margin + half_width
        axes.fill_between(decisions / 1e6, *band, color=look["color"], alpha=0.15, linewidth=0)
    axes.set_xlabel("decisions learned from (millions)")
    axes.set_ylabel(f"margin against {_label(opponent)}\n(points per match)")
    _rule(axes)
    figure.legend(lines, map(_label, runs), loc="outside lower center", ncols=3)
    return figure


def _looks() -> list[dict[str, Any]]:
    looks = itertools.product("os^D", range(10))
    return [{"color": f"C{colour}", "marker": marker, "markersize": 4} for marker, colour in looks]


def _rule(axes: Axes) -> None:
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.grid(alpha=0.25)


def _label(name: str) -> str:
    return printable(name if len(name) <= 28 else "..." + name[-25:])
