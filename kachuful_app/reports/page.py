"""A tournament as one HTML page that needs no other file."""

import base64
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from html import escape

import matplotlib
from matplotlib.figure import Figure

from kachuful_agents import Tournament
from kachuful_agents.arena import RoundRobin
from kachuful_app.reports import plots
from kachuful_app.reports.run_curves import Curves
from kachuful_app.terminal import (
    CROSS_TABLE_CAPTION,
    interval,
    printable,
    ranking_rows,
    rules_label,
    summary,
    verdicts,
)

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kachuful tournament</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff;
  max-width: 54rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 2px solid #1e7a4e; }
h3 { margin: 2rem 0 .25rem; }
p { margin: .25rem 0 .75rem; color: #57606a; }
table { border-collapse: collapse; margin-bottom: .75rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 2rem .3rem 0; border-bottom: 1px solid #d8dee4; text-align: left; }
td { overflow-wrap: anywhere; }
th:last-child, td:last-child { padding-right: 0; text-align: right; white-space: nowrap; }
img { width: 100%; }
</style>
<h1>Kachuful tournament</h1>"""


def html_report(result: Tournament, curves: Curves) -> str:
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():
        # The tables spell out a name that the plots' font can't.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        return "\n".join([_HEAD, *_body(result, curves), "</html>\n"])


def _body(result: Tournament, curves: Curves) -> Iterator[str]:
    yield _tag("p", summary(result) + ".")
    if len(result.rounds) > 1:
        yield _tag("h2", "Over all rule sets")
        yield _table(("Rank", "Bot", "Mean edge, points per hand"), ranking_rows(result.ranking))
    for robin in result.rounds:
        yield from _round(robin)
    if curves:
        yield _tag("h2", "Learning curves")
        yield _tag("p", "As each run measured itself, under its own rules, with 95% bands.")
        for opponent, runs in curves.items():
            yield _image(plots.learning_curves(opponent, runs), "Learning curves")


def _round(robin: RoundRobin) -> Iterator[str]:
    label = rules_label(robin.rules)
    yield _tag("h2", label[0].upper() + label[1:])
    yield _table(("Rank", "Bot", "Mean edge, points per match"), ranking_rows(robin.ranking))
    yield from (_tag("p", verdict) for verdict in verdicts(robin))
    yield _tag("h3", "Head to head")
    yield _tag("p", "An edge averages both seatings: each bot alone among copies of the other.")
    yield _table(
        ("Bot", "Opponent", "Told apart", "Edge, points per match"),
        (
            (p.bot, p.opponent, "yes" if p.told_apart else "no", interval(p.edge, p.edge_ci95))
            for p in robin.pairings
        ),
    )
    for title, caption, plot in (
        ("Cross table", f"The {CROSS_TABLE_CAPTION}.", plots.cross_table),
        (
            "Margin by hand size and by bidding position",
            "Each bot alone, averaged over its opponents. A position's own worth is included.",
            plots.margins,
        ),
        (
            "Bids against tricks taken",
            "Percent of each bot's hands. A bid is made on the diagonal.",
            plots.bids_against_tricks,
        ),
    ):
        yield from (_tag("h3", title), _tag("p", caption), _image(plot(robin), title))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(printable(text))}</{name}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(_tag("th", heading) for heading in headings)]
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _image(figure: Figure, description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
