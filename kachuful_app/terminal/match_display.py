"""Cards, hands and score sheets in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kachuful_agents import Move
from kachuful_env import Hand, Match, Rules
from kachuful_env.support import counted

_SUIT_STYLES = {
    "spades": "bold",
    "diamonds": "bold dark_orange3",
    "clubs": "bold green",
    "hearts": "bold red",
    "stars": "bold yellow",
    "moons": "bold dodger_blue1",
    "crowns": "bold magenta",
    "towers": "bold cyan",
}
_LONGEST_NAME = 24

JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
"""Invisible, but part of the spelling in Persian, Indian scripts and emoji."""


def printable(text: str) -> str:
    """Text with nothing left in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter in JOINERS else "?" for letter in text)


def seat_labels(names: Sequence[str]) -> list[str]:
    """Short names, numbered by seat where two would be alike."""
    short = [
        printable(name if len(name) <= _LONGEST_NAME else "..." + name[3 - _LONGEST_NAME :])
        for name in names
    ]
    return [name if short.count(name) == 1 else f"{name}#{seat}" for seat, name in enumerate(short)]


def rules_label(rules: Rules) -> str:
    """The preset, the players, and whatever else differs from the preset."""
    usual = Rules.parse({"preset": rules.preset, "players": rules.players}).to_dict()
    fields = rules.to_dict().items()
    changes = [f"{name}={_plain(value)}" for name, value in fields if value != usual.get(name)]
    return ", ".join([f"{rules.preset} rules", f"{rules.players} players", *changes])


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "/".join(f"{name}:{term}" for name, term in value.items() if term is not None)
    return "/".join(map(str, value)) if isinstance(value, list) else str(value).lower()


def coloured(rules: Rules, *moves: int | str) -> Text:
    """Bids or cards, each card in the colour of its suit."""
    return Text(" ").join(
        Text(move, _SUIT_STYLES[rules.deck.split(move)[1]])
        if isinstance(move, str)
        else Text(str(move), "bold")
        for move in moves
    )


def hand_heading(rules: Rules, hand: Hand, labels: Sequence[str]) -> Text:
    heading = Text.assemble(
        (f"Hand {hand.number + 1}", "bold"), f": {counted(hand.size, 'card')}, "
    )
    if hand.trump:
        heading += Text.assemble((hand.trump, _SUIT_STYLES[hand.trump]), " are trumps")
    else:
        heading += "no trumps"
    if hand.deal.turned_up:
        heading += Text.assemble(" (", coloured(rules, hand.deal.turned_up), " turned up)")
    return heading + f", dealt by {labels[hand.deal.dealer]}"


def seat_moves(rules: Rules, moves: Iterable[tuple[int, int | str]], labels: Sequence[str]) -> Text:
    return Text(", ").join(Text(f"{labels[seat]} ") + coloured(rules, move) for seat, move in moves)


def chances(move: Move) -> str:
    """A bot's probabilities in brackets, likeliest first; nothing if it has none."""
    ranked = sorted((move.probabilities or {}).items(), key=lambda each: -each[1])
    listed = ", ".join(f"{name}: {chance:.0%}" for name, chance in ranked if chance >= 0.005)
    return f" ({listed})" if listed else ""


def show_score_sheet(out: Console, match: Match, labels: Sequence[str]) -> None:
    """Each finished hand as tricks/bid and points, in as many blocks of seats as fit the width."""
    if not match.sheet:
        out.print("No hand has been scored yet.")
        return
    widest = max(len("26/26 +286"), *map(cell_len, labels))
    block = max(1, (out.width - len("total cards diamonds")) // (widest + 2))
    for start in range(0, len(labels), block):
        seats = range(len(labels))[start : start + block]
        table = Table(box=box.SIMPLE, show_footer=True, show_edge=False, padding=0)
        table.add_column("hand", "total", justify="right")
        table.add_column("cards", justify="right")
        table.add_column("trump")
        for seat in seats:
            total = str(match.scores[seat])
            table.add_column(Text(labels[seat]), total, justify="right", min_width=widest + 1)
        for hand in match.sheet:
            cells = (_score_cell(hand, seat) for seat in seats)
            table.add_row(str(hand.number + 1), str(hand.size), hand.trump or "none", *cells)
        out.print()
        out.print(table)
    out.print("Each hand shows tricks taken/bid, then points.", style="dim")


def _score_cell(hand: Hand, seat: int) -> Text:
    assert hand.points is not None
    style = "green" if hand.taken[seat] == hand.bids[seat] else "red"
    return Text(f"{hand.taken[seat]}/{hand.bids[seat]} {hand.points[seat]:+4}", style)


def outcome(match: Match, labels: Sequence[str]) -> str:
    """How a finished match ended."""
    if match.truncated:
        return "The match was cut off short of the target score."
    winners = " and ".join(labels[seat] for seat in match.winners)
    return f"Won by {winners}, with {counted(max(match.scores), 'point')}."
