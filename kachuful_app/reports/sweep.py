"""A sweep as a table and as CSV."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kachuful_agents.arena import win_lead_text
from kachuful_app.reports.spreadsheets import as_csv
from kachuful_app.terminal import printable, rules_label, unit

if TYPE_CHECKING:  # a tournament's report needs no torch
    from kachuful_train import Variant

_HEADINGS = {"margin": "margin", "win": "wins", "exploitability": "NashConv"}
_FORMATS = {"margin": "+.2f", "win": "+.2f", "exploitability": ".4f"}


def sweep_table(variants: Sequence["Variant"]) -> str:
    """Markdown, padded so that it reads in a terminal too."""
    first = variants[0]
    form = _FORMATS[first.by]
    rows = [
        ("variant", "rank", _HEADINGS[first.by], "gain over the first", "decisions", "each seed")
    ]
    for place, each in enumerate(variants):
        gain = ""
        if reason := each.unlike(first):
            gain = f"none: {reason}"
        elif same := next(filter(each.repeats, variants[:place]), None):
            gain = f"as {_cell(same.name)}: the setting had no effect"
        elif each is not first:
            gain = _interval(*each.gain_over(first), "+" + form.lstrip("+"))
        seeds = ", ".join("diverged" if math.isnan(m) else f"{m:{form}}" for m in each.leads)
        spent = f"{each.mean_decisions:,}"
        rows.append((_cell(each.name), _rank(each, variants), _lead(each), gain, spent, seeds))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)) for row in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    table = "".join(f"| {line} |\n" for line in lines)
    return table + "\n" + "".join(f"- {line}\n" for line in conditions(variants))


def sweep_csv(variants: Sequence["Variant"]) -> str:
    """An interval that the seeds can't give is NaN."""
    first = variants[0]
    rows = []
    for each in variants:
        gain, gain_ci95 = (math.nan, math.nan) if each.unlike(first) else each.gain_over(first)
        row = {
            "variant": each.name,
            "reference": each.reference,
            "margin": each.margin,
            "margin_ci95": each.margin_ci95,
            "gain": gain,
            "gain_ci95": gain_ci95,
            **{f"seed_{n}": margin for n, margin in zip(each.seeds, each.margins, strict=True)},
            "by": each.by,
            "lead": each.lead,
            "lead_ci95": each.lead_ci95,
            "decisions": each.mean_decisions,
            "rank": _rank(each, variants),
            "budget": each.budget,
            "deals": each.deals,
            "rules": rules_label(each.rules),
            "trained_rules": _trained_rules(each),
            "mixed": each.mixed if each.by == "exploitability" else "",
            **{f"lead_seed_{n}": lead for n, lead in zip(each.seeds, each.leads, strict=True)},
        }
        rows.append(row)
    return as_csv([list(rows[0]), *(list(row.values()) for row in rows)])


def conditions(variants: Sequence["Variant"]) -> list[str]:
    """Sentences on what the figures are, and on the rules, budget and deals behind them."""
    first = variants[0]
    if first.by == "exploitability":
        judged = "probabilities" if first.mixed else "likeliest move"
        measure = f"NashConv is of each bot's {judged}, in points over all deals; less is better."
    else:
        measure = (
            f"The lead over {printable(first.reference)} is in {unit(first.by)}, "
            f"on {first.deals:,} deals from each seat."
        )
    facts = {
        "Judged under {}": [rules_label(each.rules) for each in variants],
        "Trained under {}": list(map(_trained_rules, variants)),
        "The budget of a run is {} decisions": [f"{each.budget:,}" for each in variants],
    }
    lines = [measure, f"± is the 95% interval over {len(first.seeds)} training seeds."]
    if first.by != "exploitability":
        lines.append("All bots play the same deals, so it leaves out the luck of the deals.")
    for sentence, choices in facts.items():
        for value in dict.fromkeys(choices):
            names = [each.name for each, own in zip(variants, choices, strict=True) if own == value]
            whose = "" if len(names) == len(variants) else f" ({'; '.join(names)})"
            lines.append(printable(f"{sentence.format(value)}{whose}."))
    return lines


def _trained_rules(variant: "Variant") -> str:
    return rules_label(variant.trained_rules) if variant.trained_rules else "a mix of rules"


def _rank(variant: "Variant", variants: Sequence["Variant"]) -> str:
    """By the mean lead, among the variants that were judged under the first one's rules."""
    ranked = [each for each in variants if each.rules == variants[0].rules]
    if variant.rules != variants[0].rules or math.isnan(variant.lead):
        return ""
    if variant.by == "exploitability":
        return str(1 + sum(each.lead < variant.lead for each in ranked))
    return str(1 + sum(each.lead > variant.lead for each in ranked))


def _cell(name: str) -> str:
    return printable(name).replace("|", r"\|")


def _lead(variant: "Variant") -> str:
    if variant.by == "win" and not math.isnan(variant.lead_ci95):
        return win_lead_text(variant.lead, *variant.lead_interval, variant.rules.players)
    return _interval(variant.lead, variant.lead_ci95, _FORMATS[variant.by])


def _interval(mean: float, half_width: float, form: str) -> str:
    """Seeds that all agree give no interval."""
    if math.isnan(mean):
        return "none"
    spread = "on every seed" if math.isnan(half_width) else f"± {half_width:{form.lstrip('+')}}"
    return f"{mean:{form}} {spread}"
