"""A record in a terminal, trick by trick."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from kachuful_agents.arena import Objection, Review
from kachuful_app.terminal.match_display import (
    chances,
    coloured,
    hand_heading,
    outcome,
    printable,
    rules_label,
    seat_labels,
    seat_moves,
    show_score_sheet,
)
from kachuful_env import Hand, Record
from kachuful_env.support import counted

_RANKED = 10


def show_record(out: Console, record: Record, number: int, review: Review | None) -> None:
    match, labels = record.match, seat_labels(record.names)
    out.print(f"Match {number}: {rules_label(match.rules)}", style="bold")
    # A hand with no move yet may not have been in the file, and its cards would be the seed's.
    begun = not match.over and any(bid is not None for bid in match.hand.bids)
    for hand in [*match.sheet, match.hand] if begun else match.sheet:
        out.print()
        for line in _hand_lines(record, hand, labels, review):
            out.print(line)
    show_score_sheet(out, match, labels)
    if match.turn is None:
        out.print(outcome(match, labels), style="bold")
    else:
        out.print(
            f"The record is cut short in hand {match.hand.number + 1}, "
            f"with {labels[match.turn]} to {'bid' if match.view().bidding else 'play'}.",
            style="bold yellow",
        )
    if review:
        out.print(
            f"{printable(review.bot)} would have chosen otherwise in "
            f"{len(review.objections)} of {counted(review.choices, 'choice')}."
        )
        for_the_match = [each for each in review.objections.values() if each.for_the_match]
        lists = {
            "The costliest mistakes, in expected points:": review.mistakes(),
            "Moves that kept points at the cost of the match, latest first:": (for_the_match[::-1]),
        }
        for heading, moves in lists.items():
            if moves:
                out.print(heading, *(_mistake_line(m, labels) for m in moves[:_RANKED]), sep="\n")
    out.print()


def _hand_lines(
    record: Record, hand: Hand, labels: Sequence[str], review: Review | None
) -> Iterator[Text]:
    rules, seats = record.match.rules, [*hand.bidding_order, *(seat for seat, _ in hand.plays)]

    def remarks(first: int, count: int) -> Iterator[Text]:
        for place in range(first, first + count):
            if (stand_in := record.stand_ins.get((hand.number, place))) is not None:
                yield Text(f"    {printable(stand_in)} moved for {labels[seats[place]]}", "dim")
            if review and (objection := review.objections.get((hand.number, place))):
                yield _objection_line(objection, review.bot, labels)

    yield hand_heading(rules, hand, labels)
    width = max(map(cell_len, labels))
    for seat in hand.bidding_order:
        label = set_cell_size(labels[seat], width)
        yield Text(f"  {label}  ") + coloured(rules, *hand.deal.hands[seat])
    bids = [(seat, bid) for seat in hand.bidding_order if (bid := hand.bids[seat]) is not None]
    yield Text("  bids: ") + seat_moves(rules, bids, labels)
    yield from remarks(0, len(bids))
    for index, start in enumerate(range(0, len(hand.plays), rules.players)):
        plays = hand.plays[start : start + rules.players]
        line = Text(f"  trick {index + 1}: ") + seat_moves(rules, plays, labels)
        finished = index < len(hand.tricks)
        yield line + f" -> {labels[hand.tricks[index].winner]}" if finished else line
        yield from remarks(rules.players + start, len(plays))


def _objection_line(objection: Objection, bot: str, labels: Sequence[str]) -> Text:
    view, cost = objection.view, round(objection.cost or 0, 1)
    price = f", for {cost} points more" if cost > 0 else ""
    if objection.for_the_match:
        price = f", giving up {abs(cost)} points for the sake of the match"
    return Text.assemble(
        ("    ! ", "bold yellow"),
        seat_moves(view.rules, [(view.seat, objection.move)], labels),
        f": {printable(bot)} would {'bid' if view.bidding else 'play'} ",
        coloured(view.rules, objection.advice.value),
        chances(objection.advice) + price,
    )


def _mistake_line(mistake: Objection, labels: Sequence[str]) -> Text:
    view = mistake.view
    when = "bids" if view.bidding else f"trick {len(view.plays) // view.rules.players + 1}"
    return Text.assemble(
        f"{abs(mistake.cost or 0):6.1f}  hand {mistake.hand + 1}, {when}: ",
        seat_moves(view.rules, [(view.seat, mistake.move)], labels),
        " instead of ",
        coloured(view.rules, mistake.advice.value),
    )
