"""A tournament as one HTML page that needs no other file."""

import base64
import io
import warnings

import jinja2
import matplotlib
from matplotlib.figure import Figure

from kachuful_agents import Tournament
from kachuful_agents.arena import OVERALL_SPAN, RoundRobin
from kachuful_app.reports import plots
from kachuful_app.reports.run_curves import Curves
from kachuful_app.terminal import (
    cross_table_caption,
    interval,
    printable,
    ranking_rows,
    rules_label,
    summary,
    unit,
    verdicts,
)


def html_report(result: Tournament, curves: Curves) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("kachuful_app.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    filters = pairing_rows, printable, ranking_rows, rules_label, summary, svg_base64, verdicts
    templates.filters |= {function.__name__: function for function in filters}
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():
        # The tables spell out a name that the plots' font can't.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        return templates.get_template("page.html").render(
            result=result,
            curves=curves,
            plots=plots,
            caption=cross_table_caption(result.by),
            unit=unit,
            overall_span=OVERALL_SPAN,
        )


def pairing_rows(robin: RoundRobin) -> list[tuple[str, ...]]:
    return [
        (p.bot, p.opponent, "yes" if p.told_apart else "no", interval(p.edge, p.edge_ci95))
        for p in robin.pairings
    ]


def svg_base64(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return base64.b64encode(buffer.getvalue()).decode()
