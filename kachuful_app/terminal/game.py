"""A match in a terminal: one person against bots."""

import contextlib
from collections.abc import Callable, Mapping

from rich.console import Console
from rich.table import Table
from rich.text import Text

from kachuful_agents import Bot, BotError
from kachuful_agents.arena import Advice, adviser_of, percent
from kachuful_agents.bots import MatchSeating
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
from kachuful_env import IllegalMoveError, Record, View

_HELP = "Type a bid such as 2, a card such as AS or 10d, or: hint, score, help, quit."


class TerminalGame:
    """Plays `record`'s match, asking the person for the one seat that has no bot."""

    def __init__(self, out: Console, record: Record, bots: Mapping[int, Bot], hinter: Bot) -> None:
        self.out = out
        self.hinter = hinter
        self.match = record.match
        self.rules = record.match.rules
        self.labels = seat_labels(record.names)
        (self.seat,) = set(range(self.rules.players)) - set(bots)
        self.seating = MatchSeating({**bots, self.seat: hinter})

    def run(self, after_move: Callable[[], None]) -> None:
        """Play to the end, or until the person leaves."""
        match = self.match
        out = self.out
        out.print(f"Kachuful: {rules_label(self.rules)}", style="bold")
        out.print(_HELP)
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            while (seat := match.turn) is not None:
                self._take_turn(seat)
                after_move()
                self.seating.follow(match)
        if not match.over:
            out.print("\nYou left the table.")
        show_score_sheet(out, match, self.labels)
        if match.over:
            out.print(outcome(match, self.labels), style="bold")
        # Only now, since the seed gives away every hand.
        out.print(f"--seed {match.seed} deals these cards again.", style="dim")

    def _take_turn(self, seat: int) -> None:
        match = self.match
        out = self.out
        labels = self.labels
        before = match.hand
        view = match.view()
        if all(bid is None for bid in before.bids):
            out.print(Text("\n") + hand_heading(self.rules, before, labels))
        move = self._ask(view) if seat == self.seat else self.seating.move(view).value
        match.move(move)
        verb = "bid" if view.bidding else "play"
        if seat != self.seat:
            verb += "s"
        out.print(Text(f"  {labels[seat]} {verb} ") + coloured(self.rules, move))

        hand = match.hand if match.hand.number == before.number else match.sheet[-1]
        if len(hand.tricks) > len(before.tricks):
            out.print(f"  trick {len(hand.tricks)} goes to {labels[hand.tricks[-1].winner]}")
        if hand.points is not None and not match.over:
            show_score_sheet(out, match, labels)

    def _ask(self, view: View) -> int | str:
        """The person's move. Raises `EOFError` if they leave."""
        self._show_position(view)
        legal = view.legal_moves
        verb = "Bid" if view.bidding else "Play"
        prompt = Text.assemble(f"{verb} (", coloured(self.rules, *legal), "): ")
        while True:
            try:
                typed = self.out.input(prompt).strip().lower()
            except UnicodeDecodeError:
                typed = "help"
            if typed in ("quit", "q", "exit"):
                raise EOFError
            if typed in ("hint", "h", "?"):
                self._hint(view)
            elif typed in ("score", "s"):
                show_score_sheet(self.out, self.match, self.labels)
            elif not typed and len(legal) == 1:
                return legal[0]
            elif typed in ("help", ""):
                self.out.print(_HELP)
            else:
                is_bid = view.bidding and typed.isdecimal() and len(typed) < 10
                try:
                    return view.move_named(view.move_number(int(typed) if is_bid else typed))
                except IllegalMoveError as error:
                    reason = str(error).replace(f"seat {self.seat}", "You", 1)
                    reason = reason.replace("it must", "you must").replace("it does", "you do")
                    self.out.print(reason, style="red")

    def _show_position(self, view: View) -> None:
        out = self.out
        labels = self.labels
        out.print()
        if view.bidding:
            total = sum(bid or 0 for bid in view.bids)
            out.print(f"Bid so far: {total} of {view.hand_size}")
        else:
            standing = zip(labels, view.tricks, view.bids, strict=True)
            listed = ", ".join(f"{label} {taken}/{bid}" for label, taken, bid in standing)
            out.print(f"Trumps: {view.trump or 'none'}. Taken/bid: {listed}")
        if view.trick:
            out.print(Text("On the table: ") + seat_moves(self.rules, view.trick, labels))
        out.print(Text("Your cards: ") + coloured(self.rules, *view.hand))

    def _hint(self, view: View) -> None:
        opening = f"{printable(self.hinter.name)} would {'bid' if view.bidding else 'play'} "
        try:
            if adviser := adviser_of(self.hinter):
                self._show_advice(opening, adviser.advise(view, self.labels))
            else:
                move = self.seating.move(view)
                self.out.print(Text(opening) + coloured(self.rules, move.value) + chances(move))
        except BotError as error:
            self.out.print(f"No hint: {printable(str(error))}", style="red")

    def _show_advice(self, opening: str, advice: Advice) -> None:
        ending = f". {advice.why}" if advice.why else "."
        self.out.print(Text(opening) + coloured(self.rules, advice.move) + ending)
        table = Table(box=None)
        headings = ["", "makes the bid", "points"]
        if advice.figures[advice.move].win is not None:
            headings.append("wins the match")
        for heading in headings:
            table.add_column(heading, justify="right")
        for move, (makes, points, win) in advice.figures.items():
            label = Text("* " if move == advice.move else "") + coloured(self.rules, move)
            wins = [] if win is None else [percent(win)]
            table.add_row(label, percent(makes), f"{points:.1f}", *wins)
        self.out.print(table)
