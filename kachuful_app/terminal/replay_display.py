"""A record in a terminal, trick by trick."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from kachuful_agents.arena import Mistake, Objection, Review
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
    match = record.match
    labels = seat_labels(record.names)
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
        out.print(*_summary(review, labels), sep="\n")
    out.print()


def _summary(review: Review, labels: Sequence[str]) -> Iterator[str | Text]:
    bot = printable(review.bot)
    choices = counted(review.choices, "choice")
    if not review.searched:
        yield f"{bot} would have chosen otherwise in {len(review.remarks)} of {choices}."
        return
    yield f"{bot} found {counted(len(review.remarks), 'clear mistake')} in {choices}."
    if review.remarks:
        yield "The costliest, for the match and in points by turns:"
    for mistake in review.mistakes[:_RANKED]:
        view = mistake.view
        when = "bids" if view.bidding else f"trick {len(view.plays) // view.rules.players + 1}"
        yield Text(f"  hand {mistake.hand + 1}, {when}, ") + _remark(mistake, "better to", labels)


def _hand_lines(
    record: Record, hand: Hand, labels: Sequence[str], review: Review | None
) -> Iterator[Text]:
    rules = record.match.rules
    seats = [*hand.bidding_order, *(seat for seat, _ in hand.plays)]

    def remarks(first: int, count: int) -> Iterator[Text]:
        for place in range(first, first + count):
            if (stand_in := record.stand_ins.get((hand.number, place))) is not None:
                yield Text(f"    {printable(stand_in)} moved for {labels[seats[place]]}", "dim")
            if review and (remark := review.remarks.get((hand.number, place))):
                said = _remark(remark, f"{printable(review.bot)} would", labels)
                yield Text.assemble(("    ! ", "bold yellow"), said)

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


def _remark(remark: Objection | Mistake, opening: str, labels: Sequence[str]) -> Text:
    view = remark.view
    if isinstance(remark, Mistake):
        better = coloured(view.rules, remark.advice.move) + f". {remark.advice.why}"
    else:
        better = coloured(view.rules, remark.advice.value) + chances(remark.advice)
    made = seat_moves(view.rules, [(view.seat, remark.move)], labels)
    return Text.assemble(made, f": {opening} {'bid' if view.bidding else 'play'} ", better)
