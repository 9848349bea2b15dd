"""One seat's view, with named cards, and its JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from kachuful_env.engine import MOVES, NONE, SUIT_SHIFT, Floats, Ints, Records
from kachuful_env.rules import Rules, payoffs_of
from kachuful_env.support import (
    IllegalMoveError,
    KachufulError,
    as_integer,
    counted,
    html_table,
    quoted,
)
from kachuful_env.views.observation import encoding_of, observe_view
from kachuful_env.views.reader import allowed_bits, read_view


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """All that one seat knows, and nothing else."""

    rules: Rules
    _record: Records
    """An array of one `VIEW`."""

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read the JSON view of a seat that is to move. Raises `ViewError` if it is impossible."""
        return cls(*read_view(data))

    def to_dict(self) -> dict[str, Any]:
        """The JSON view."""
        rules = self.rules.to_dict()
        data = {
            "rules": rules,
            "seat": self.seat,
            "dealer": self.dealer,
            "hand_size": self.hand_size,
            "trump": self.trump,
            "hand": self.hand,
            "bids": self.bids,
            "plays": self.plays,
            "scores": self.scores,
        }
        optional: dict[str, Any] = {"turned_up": self.turned_up, "hands_left": self.hands_left}
        if self._number("has_payoff"):
            del rules["scoring"]
            optional["payoff"] = self.payoff
        if self._number("barred"):
            optional["legal"] = self.legal_moves
        return data | {name: value for name, value in optional.items() if value is not None}

    @property
    def seat(self) -> int:
        return self._number("seat")

    @property
    def turn(self) -> int:
        """The seat that moves next."""
        return self._number("turn")

    @property
    def dealer(self) -> int:
        return self._number("dealer")

    @property
    def hand_size(self) -> int:
        return self._number("hand_size")

    @property
    def bidding(self) -> bool:
        return self._number("bid_count") < self.rules.players

    @property
    def trump(self) -> str | None:
        suit = self._number("trump")
        return None if suit == NONE else self.rules.deck.suits[suit]

    @property
    def turned_up(self) -> str | None:
        card = self._number("turned_up")
        return None if card == NONE else self.rules.deck.name(card)

    @property
    def hand(self) -> list[str]:
        """The cards still held, by suit and then low to high."""
        return self._named(self._record["hand"][0, : self._by_seat("held")[self.seat]])

    @property
    def bids(self) -> list[int | None]:
        return [None if bid == NONE else bid for bid in self._by_seat("bids")]

    @property
    def tricks(self) -> list[int]:
        """The tricks that each seat has taken."""
        return self._by_seat("tricks")

    @property
    def plays(self) -> list[str]:
        """Every card of this hand so far, in order."""
        return self._named(self._record["plays"][0, : self._number("play_count")])

    @property
    def play_seats(self) -> list[int]:
        """Who played each of `plays`."""
        return self._list("play_seats", self._number("play_count"))

    @property
    def trick(self) -> list[tuple[int, str]]:
        """The seats and cards of the unfinished trick."""
        start = self._number("play_count") - self._number("trick_count")
        return list(zip(self.play_seats[start:], self.plays[start:], strict=True))

    @property
    def scores(self) -> list[int]:
        """Each seat's total; zeros if a JSON view gave none."""
        return self._by_seat("scores")

    @property
    def hands_left(self) -> int | None:
        """How many hands follow this one, if that is known."""
        left = self._number("hands_left")
        return None if left == NONE else left

    @property
    def payoff(self) -> list[list[int]]:
        """This hand's scores under any scoring, by bid and then by tricks taken."""
        table: list[list[int]] = payoffs_of(self._record).tolist()
        return table

    @property
    def legal_moves(self) -> list[int | str]:
        """The bids or cards open to this seat, within a JSON view's `legal`; none out of turn."""
        return list(self.move_numbers)

    @property
    def move_numbers(self) -> dict[int | str, int]:
        """Each legal move with its number in a batch: the bid itself, or the card's slot."""
        return self._moves_in(allowed_bits(self._record))

    def move_named(self, number: int) -> int | str:
        """The bid or card that a legal move's number stands for."""
        return next(move for move, each in self.move_numbers.items() if each == number)

    def move_number(self, move: object) -> int:
        """The number of a bid or a card. Raises `IllegalMoveError` if it isn't legal."""
        legal = self.move_numbers
        deck = self.rules.deck
        if not legal:
            raise IllegalMoveError(f"it is not seat {self.seat}'s turn")
        if self.bidding:
            if (bid := as_integer(move)) is not None:
                if bid in legal:
                    return bid
                move = bid
            hooked = bid is not None and 0 <= bid <= self.hand_size
            reason = ": the dealer may not make the bids add up to the hand size" if hooked else ""
        else:
            try:
                move = deck.name(deck.card(move))
            except KachufulError:
                reason = ": it is not a card of this deck"
            else:
                if move in legal:
                    return legal[move]
                reason = f": {self._why_not(move)}"
        if type(move) in (int, str) and move in self._moves_in(self._number("barred")):
            reason = ': it is not in the view\'s "legal"'
        verb, noun = ("bid", "bids") if self.bidding else ("play", "cards")
        raise IllegalMoveError(
            f"seat {self.seat} can't {verb} {quoted(move)}{reason}; "
            f"the legal {noun} are {', '.join(map(str, legal))}"
        )

    def observation(self) -> tuple[Floats, Ints]:
        """The flat observation and the action mask, as the environments give them."""
        return observe_view(encoding_of(self.rules), self._record)

    def move_of(self, action: object) -> int | str:
        """The bid or card that an action makes. Raises `IllegalMoveError` if it isn't legal."""
        encoding = encoding_of(self.rules)
        for move in self.legal_moves:
            if encoding.action_of(move, self) == as_integer(action):
                return move
        raise encoding.refusal(action, self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"View(seat={self.seat}, hand={self.hand}, bids={self.bids}, plays={self.plays})"

    def _repr_html_(self) -> str:
        moves = " ".join(map(str, self.legal_moves))
        status = f"may {'bid' if self.bidding else 'play'} {moves}" if moves else "waits"
        return self._table_html(f"Seat {self.seat} {status}", {self.seat: self.hand})

    def _table_html(self, status: str, hands: Mapping[int, list[str]]) -> str:
        """A row for each seat, with the cards of those in `hands`."""
        trump = f"{self.trump} are trumps" if self.trump else "no trumps"
        trump += f" ({self.turned_up} turned up)" if self.turned_up else ""
        plays = list(zip(self.play_seats, self.plays, strict=True))
        trick = dict(self.trick)
        earlier = plays[: len(plays) - len(trick)]
        return html_table(
            f"{status}. {counted(self.hand_size, 'card')} each, {trump}, seat {self.dealer} dealt.",
            ("seat", "score", "bid", "tricks", "earlier tricks", "this trick", "holds"),
            (
                (
                    *(seat, self.scores[seat], self.bids[seat], self.tricks[seat]),
                    " ".join(card for player, card in earlier if player == seat),
                    trick.get(seat),
                    " ".join(hands.get(seat, ())),
                )
                for seat in range(self.rules.players)
            ),
        )

    def _why_not(self, card: str) -> str:
        """Why a card of the deck is not a legal move."""
        if card not in self.hand:
            return "it does not hold that"
        suits = {self.rules.deck.card(held) >> SUIT_SHIFT for held in self.hand}
        return "it must follow suit" if self._number("led") in suits else "it must play a trump"

    def _moves_in(self, bits: int) -> dict[int | str, int]:
        numbers = [move for move in range(MOVES) if bits >> move & 1]
        if self.bidding:
            return {bid: bid for bid in numbers}
        hand = self.hand
        return {hand[slot]: slot for slot in numbers}

    def _number(self, field: str) -> int:
        return int(self._record[field][0])

    def _list(self, field: str, length: int) -> list[int]:
        numbers: list[int] = self._record[field][0, :length].tolist()
        return numbers

    def _by_seat(self, field: str) -> list[int]:
        return self._list(field, self.rules.players)

    def _named(self, cards: Ints) -> list[str]:
        return list(map(self.rules.deck.name, cards.tolist()))
