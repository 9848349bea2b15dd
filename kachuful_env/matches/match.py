"""One match with named cards, for people and front ends."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kachuful_env.engine import (
    TABLE,
    VIEW,
    Ints,
    Records,
    apply_move,
    fill_view,
    is_played_out,
    kernel,
    next_hand,
    score_hand,
    start_match,
    withdraw_bid,
)
from kachuful_env.matches.sheet import Deal, Hand, lay_out
from kachuful_env.rules import RulesLike, load_rules, new_tables, read_seed
from kachuful_env.support import IllegalMoveError, KachufulError, html_table, whole_between
from kachuful_env.views import View

MAX_MATCH_NUMBER = 2**62


class Match:
    """A match from first deal to final score. Each hand is dealt as the one before it ends.

    Args:
        rules: A preset's name, a file, a mapping or `Rules`; keyword `fields` override it.
        seed: With `number`, decides the deals; by default a fresh one.
        number: Which of the seed's matches this is.
        deals: Deals for the first hands, in place of the seed's.
    """

    def __init__(
        self,
        rules: RulesLike = None,
        *,
        seed: int | None = None,
        number: int = 0,
        deals: Sequence[Deal] = (),
        **fields: Any,
    ) -> None:
        self.rules = load_rules(rules, **fields)
        self.seed = read_seed(seed)
        self.number = whole_between("number", number, 0, MAX_MATCH_NUMBER)
        self._deals: list[Deal] = []
        self._table, self._payoffs = new_tables([self.rules])
        self._finished: list[bytes] = []
        self._sheet: list[Hand] = []
        self._withdrawn_bids: dict[tuple[int, int], list[int]] = {}  # by hand and seat
        _start(self._table, self._payoffs, self.seed, self.number)
        ahead = self._table.copy() if deals else self._table
        for deal in deals:
            self._fix_deal(deal, ahead)

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the match is over."""
        return None if self.over else int(self._table["turn"][0])

    @property
    def over(self) -> bool:
        return bool(self._table["over"][0])

    @property
    def truncated(self) -> bool:
        """Whether the match was cut off short of its target score."""
        return bool(self._table["truncated"][0])

    @property
    def scores(self) -> list[int]:
        """Each seat's total."""
        totals: list[int] = self._table["scores"][0, : self.rules.players].tolist()
        return totals

    @property
    def winners(self) -> list[int]:
        """The seats with the highest total; none until the end, nor after a truncation."""
        if not self.over or self.truncated:
            return []
        scores = self.scores
        return [seat for seat, score in enumerate(scores) if score == max(scores)]

    @property
    def hand(self) -> Hand:
        """The hand being played, or the last one once the match is over."""
        return Hand._of(self._table, self.rules.deck)

    @property
    def sheet(self) -> list[Hand]:
        """The score sheet: every finished hand."""
        for stored in self._finished[len(self._sheet) :]:
            self._sheet.append(Hand._of(np.frombuffer(stored, TABLE), self.rules.deck))
        return list(self._sheet)

    @property
    def legal_moves(self) -> list[int | str]:
        """The bids or cards open to the seat whose turn it is."""
        return self.view().legal_moves

    def view(self, seat: int | None = None) -> View:
        """What a seat knows; by default the seat to move."""
        if seat is None:
            seat = int(self._table["turn"][0])
        record = np.zeros(1, VIEW)
        _fill_view(self._table, whole_between("seat", seat, 0, self.rules.players - 1), record)
        return View(self.rules, record)

    def move(self, move: int | str) -> None:
        """Make a bid (a number) or play a card (its name) for the seat whose turn it is."""
        if self.over:
            raise IllegalMoveError("the match is over")
        make_move(self, self.view().move_number(move))

    def can_change_bid(self, seat: int) -> bool:
        """A bid is open until the next seat has bid, and the dealer's until the first card."""
        table = self._table[0]
        latest = (table["dealer"] + table["bid_count"]) % self.rules.players
        return bool(table["bid_count"] and not table["play_count"] and seat == latest)

    def change_bid(self, seat: int, bid: int) -> None:
        """Replace a bid that is still open. The hook applies to the new one too."""
        if not self.can_change_bid(seat):
            raise IllegalMoveError(
                f"seat {seat} can't change a bid now: a bid may be changed until the next seat "
                "has bid, and the dealer's until the first card is played"
            )
        trial = copy.copy(self)
        trial._table = self._table.copy()
        _withdraw_bid(trial._table)
        trial.move(bid)
        table = self._table[0]
        withdrawn = self._withdrawn_bids.setdefault((int(table["hand_number"]), int(seat)), [])
        withdrawn.append(int(table["bids"][seat]))
        self._table[:] = trial._table

    def __repr__(self) -> str:
        return f"<Match of seed {self.seed}: {self._status()}, scores {self.scores}>"

    def _repr_html_(self) -> str:
        """The hand in play with every card face up, and the score sheet."""
        seats = range(self.rules.players)
        status = self._status().capitalize()
        rows = [
            (
                *(hand.number + 1, hand.size, hand.trump),
                *map("{} / {}: {}".format, hand.bids, hand.taken, hand.points or ()),
            )
            for hand in self.sheet
        ]
        sheet = html_table(
            f"{status if self.over else 'The score sheet'}. Each cell is bid / tricks: points.",
            ("hand", "cards", "trump", *(f"seat {seat}" for seat in seats)),
            [*rows, ("total", None, None, *self.scores)],
        )
        if self.over:
            return sheet
        hand = self.view()._table_html(status, {seat: self.view(seat).hand for seat in seats})
        return hand + sheet if rows else hand

    def _status(self) -> str:
        if not self.over:
            verb = "bid" if self.view().bidding else "play"
            return f"hand {len(self._finished) + 1}, seat {self.turn} to {verb}"
        winners = " and ".join(f"seat {seat}" for seat in self.winners)
        return f"won by {winners}" if winners else "cut off short of the target score"

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Numba finds a kernel fastest by the very dtype that it was compiled for.
        self.__dict__.update(state, _table=state["_table"].view(TABLE))

    def _close_hand(self) -> None:
        """Put a scored hand on the sheet, and deal the next."""
        self._finished.append(self._table.tobytes())
        if not self.over:
            _next_hand(self._table, self._payoffs)
            self._use_given_deal()

    def _use_given_deal(self) -> None:
        if len(self._finished) < len(self._deals):
            lay_out(self._deals[len(self._finished)], self._table, self.rules.deck)

    def _fix_deal(self, deal: Deal, ahead: Records) -> None:
        """Give one more hand its deal, before any move.

        It is tried on `ahead`, a copy of the table that has had the earlier ones, so that it can't
        fail in the middle of a move.
        """
        number = len(self._deals)
        try:
            if number > ahead["last_hand"][0]:
                raise KachufulError("the match has ended by then")
            lay_out(deal, ahead, self.rules.deck)
        except KachufulError as error:
            raise KachufulError(f"deal {number + 1}: {error}") from None
        self._deals.append(Hand._of(ahead, self.rules.deck).deal)
        _next_hand(ahead, self._payoffs)
        if number == 0:
            self._use_given_deal()


def table_record(match: Match) -> Records:
    """The match's own table, hidden cards included, for kernels to read."""
    return match._table


def closing_views(match: Match, seat: int, start: int) -> Iterator[tuple[View, bool]]:
    """What a seat saw as each hand from number `start` ended, and whether that ended the match."""
    for stored in match._finished[start:]:
        table = np.frombuffer(bytearray(stored), TABLE)
        record = np.zeros(1, VIEW)
        _fill_view(table, seat, record)
        yield View(match.rules, record), bool(table["over"][0])


def make_move(match: Match, number: int) -> Records | None:
    """Make a move that is known to be legal. If it ends a hand, return the table as scored."""
    if not _apply(match._table, number):
        return None
    scored = match._table.copy()
    match._close_hand()
    return scored


@kernel
def _start(tables: Records, payoffs: Ints, seed: int, number: int) -> None:
    start_match(tables[0], payoffs, seed, number, False)


@kernel
def _fill_view(tables: Records, seat: int, views: Records) -> None:
    fill_view(tables[0], seat, views[0])


@kernel
def _apply(tables: Records, move: int) -> bool:
    """Make a legal move; if it ends the hand, score that and say so."""
    apply_move(tables[0], move)
    if is_played_out(tables[0]):
        score_hand(tables[0])
        return True
    return False


@kernel
def _next_hand(tables: Records, payoffs: Ints) -> None:
    next_hand(tables[0], payoffs)


@kernel
def _withdraw_bid(tables: Records) -> None:
    withdraw_bid(tables[0])
