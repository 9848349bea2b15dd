"""A bot's regret in a terminal."""

import json

from rich import box
from rich.table import Table

from kachuful_agents.arena import Lapse, Regret
from kachuful_app.terminal.display import console


def show_regret(result: Regret) -> None:
    out = console()
    out.print(
        f"{result.bot} loses {result.total.points:.2f} ± {result.total.ci95:.2f} points per match "
        "against search, among its own copies\n"
        f"search would change {result.disagreements:,} of its {result.decisions:,} choices "
        f"in {result.matches:,} matches\n"
        f"{result.deals:,} deals a search, seed {result.seed}; ± is the 95% interval"
    )
    table = Table("moves", box=box.SIMPLE_HEAD)
    table.add_column("points lost per match", justify="right")
    sizes = {f"hands of {size}": loss for size, loss in result.by_hand_size.items()}
    for label, loss in ({"bids": result.bids, "cards": result.cards} | sizes).items():
        table.add_row(label, f"{loss.points:.2f} ± {loss.ci95:.2f}")
    out.print(table)
    for number, lapse in enumerate(result.worst, 1):
        out.print(f"{number}. {_described(lapse)}\n")


def _described(lapse: Lapse) -> str:
    view = lapse.view
    verb = "bid" if view.bidding else "played"
    bids = " ".join("-" if bid is None else str(bid) for bid in view.bids)
    lines = [
        f"Seat {view.seat} {verb} {lapse.move}, where {lapse.better} gains "
        f"{lapse.cost:.1f} ± {1.96 * lapse.error:.1f} points.",
        f"hand {' '.join(view.hand)}; trump {view.trump or 'none'}; bids {bids}; "
        f"tricks {' '.join(map(str, view.tricks))}; "
        f"on the table {' '.join(card for _, card in view.trick) or 'nothing'}",
        json.dumps(view.to_dict()),
    ]
    return "\n   ".join(lines)
