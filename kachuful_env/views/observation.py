"""The flat observation and the actions of the RL environments.

Seats are counted from the observer, and suits from the trump (from spades when there is none), in
observations and actions alike. A card's index is `suit * ranks + strength`.
"""

import functools
import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from kachuful_env.engine import (
    NONE,
    SUIT_SHIFT,
    Floats,
    Ints,
    PublicRecord,
    Records,
    ViewRecord,
    allowed_moves,
    is_bidding,
    is_void,
    kernel,
    legal_moves,
    strength_of,
    subkernel,
    suit_of,
)
from kachuful_env.rules import Rules
from kachuful_env.support import IllegalMoveError, KachufulError, as_integer, quoted, whole_between

if TYPE_CHECKING:
    from kachuful_env.views.view import View

SEGMENTS: dict[str, tuple[str, ...]] = {
    "hand": ("cards",),
    "trick": ("cards",),
    "best": ("cards",),
    "turned_up": ("cards",),
    "played": ("seats", "cards"),
    "voids": ("seats", "suits"),
    "led": ("suits",),
    "bids": ("seats", "counts"),
    "tricks": ("seats", "counts"),
    "needed": ("seats", "counts"),
    "hand_size": ("counts",),
    "dealer": ("seats",),
    "turn": ("seats",),
    "leader": ("seats",),
    "winner": ("seats",),
    "scores": ("seats",),
    "bidding": (),
    "has_trump": (),
    "lateness": (),
}
"""The parts of an observation in order, each with its axes."""

SCORE_SCALE = 100
"""A total is observed as `total / (|total| + SCORE_SCALE)`."""

_OFFSETS = np.dtype([(name, "i4") for name in (*SEGMENTS, "counts")])


class Encoding:
    """The sizes and places of the observation and the actions under one rule set."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        deck = rules.deck
        self.cards = len(deck.suits) * len(deck.ranks)
        self.counts = max(rules.hand_sizes) + 1
        """Actions below this are bids; the rest are cards."""
        self.actions = self.counts + self.cards
        lengths = {
            "cards": self.cards,
            "seats": rules.players,
            "suits": len(deck.suits),
            "counts": self.counts,
        }
        sizes = [int(np.prod([lengths[axis] for axis in axes])) for axes in SEGMENTS.values()]
        *starts, self.size = itertools.accumulate(sizes, initial=0)
        self.segments = {
            name: slice(start, start + size)
            for name, start, size in zip(SEGMENTS, starts, sizes, strict=True)
        }
        """Where each part of the observation lies."""
        self._offsets = np.array([(*starts, self.counts)], _OFFSETS)

    def observation_space(self, extra: int = 0) -> spaces.Box:
        """The space of the flat observation, with `extra` card counts after it."""
        return spaces.Box(-1, self.rules.decks, (self.size + extra,), np.float32)

    def check_fits(self, hand_size: int) -> None:
        """A JSON view's hand may be larger than any in the schedule that the layout is cut to."""
        if hand_size >= self.counts:
            raise KachufulError(
                f"a hand of {hand_size} cards doesn't fit the flat observation of rules that deal "
                f"at most {self.counts - 1}; give the view's rules a schedule that holds it"
            )

    def action_name(self, action: Any, view: "View") -> str:
        """`bid 2` or `AS`. Which card an action plays depends on the view's trump."""
        number = as_integer(action)
        if number is None or not 0 <= number < self.actions:
            raise KachufulError(f"an action is 0 to {self.actions - 1}, not {quoted(action)}")
        if number < self.counts:
            return f"bid {number}"
        deck = self.rules.deck
        suit, strength = divmod(number - self.counts, len(deck.ranks))
        return deck.name((suit + self._first_suit(view)) % len(deck.suits) << SUIT_SHIFT | strength)

    def action_of(self, move: int | str, view: "View") -> int:
        """The action that makes a bid (`2` or `bid 2`) or plays a card (`AS`)."""
        text = str(move).strip().lower().removeprefix("bid").strip()
        if text.removeprefix("-").isdecimal():
            return whole_between("a bid", int(text), 0, self.counts - 1)
        deck = self.rules.deck
        suit, strength = divmod(deck.card(move), 1 << SUIT_SHIFT)
        suit = (suit - self._first_suit(view)) % len(deck.suits)
        return self.counts + suit * len(deck.ranks) + strength

    def refusal(self, action: object, view: "View") -> IllegalMoveError:
        """The error for an illegal action, naming the legal ones."""
        legal = sorted(self.action_of(move, view) for move in view.legal_moves)
        listed = ", ".join(f"{each} ({self.action_name(each, view)})" for each in legal)
        try:
            tried = f"{as_integer(action)} ({self.action_name(action, view)})"
        except KachufulError:
            tried = quoted(action)
        return IllegalMoveError(
            f"action {tried} is illegal for seat {view.seat}; the legal actions are {listed}"
        )

    def _first_suit(self, view: "View") -> int:
        return 0 if view.trump is None else self.rules.deck.suits.index(view.trump)


encoding_of = functools.lru_cache(maxsize=256)(Encoding)


def offsets_of(encoding: Encoding) -> Records:
    """Where each segment starts, in the form that `fill_observation` takes."""
    return encoding._offsets


def observe_view(encoding: Encoding, record: Records) -> tuple[Floats, Ints]:
    """The observation and the mask of one view."""
    encoding.check_fits(int(record["hand_size"][0]))
    observation = np.zeros(encoding.size, np.float32)
    mask = np.zeros(encoding.actions, np.int8)
    _observe(record, encoding._offsets, observation, mask)
    return observation, mask


@kernel
def _observe(views: Records, offsets: Records, observation: Floats, mask: Ints) -> None:
    fill_observation(views[0], offsets[0], observation)
    fill_mask(views[0], offsets[0].counts, mask)


@subkernel
def _suit_index(table: PublicRecord, suit: int) -> int:
    index: int = suit - max(table.trump, 0)
    return index if index >= 0 else index + table.suits


@subkernel
def card_index(table: PublicRecord, card: int) -> int:
    index: int = _suit_index(table, suit_of(card)) * table.ranks + strength_of(card)
    return index


@subkernel
def _seat_index(view: ViewRecord, seat: int) -> int:
    index: int = seat - view.seat
    return index if index >= 0 else index + view.players


@subkernel
def move_of_action(table: PublicRecord, hand: Ints, counts: int, action: int) -> int:
    """The move that an action stands for, or NONE if it is illegal."""
    legal = legal_moves(table, hand)
    if is_bidding(table):
        return action if 0 <= action < counts and legal >> action & 1 else NONE
    for slot in range(table.held[table.turn]):
        if legal >> slot & 1 and counts + card_index(table, hand[slot]) == action:
            return slot
    return NONE


@subkernel
def fill_mask(view: ViewRecord, counts: int, mask: Ints) -> None:
    """Mark the legal actions in a zeroed mask."""
    legal = allowed_moves(view)
    for move in range(view.hand_size + 1):
        if legal >> move & 1:
            mask[move if is_bidding(view) else counts + card_index(view, view.hand[move])] = 1


@subkernel
def fill_observation(view: ViewRecord, at: Any, out: Floats) -> None:
    """Write a view into a zeroed observation whose segments start `at` the given offsets."""
    cards = view.suits * view.ranks
    for slot in range(view.held[view.seat]):
        out[at.hand + card_index(view, view.hand[slot])] += 1
    if view.turned_up != NONE:
        out[at.turned_up + card_index(view, view.turned_up)] = 1
    trick_start = view.play_count - view.trick_count
    for play in range(view.play_count):
        card = card_index(view, view.plays[play])
        out[at.played + _seat_index(view, view.play_seats[play]) * cards + card] += 1
        out[at.trick + card] += play >= trick_start
    if view.trick_count:
        out[at.best + card_index(view, view.best)] = 1
        out[at.led + _suit_index(view, view.led)] = 1
        out[at.leader + _seat_index(view, view.play_seats[trick_start])] = 1
        out[at.winner + _seat_index(view, view.winner)] = 1

    for seat in range(view.players):
        index = _seat_index(view, seat)
        bid = view.bids[seat]
        tricks = view.tricks[seat]
        for suit in range(view.suits):
            out[at.voids + index * view.suits + _suit_index(view, suit)] = is_void(view, seat, suit)
        if bid != NONE:
            out[at.bids + index * at.counts + bid] = 1
        if bid >= tricks:
            out[at.needed + index * at.counts + bid - tricks] = 1
        out[at.tricks + index * at.counts + tricks] = 1
        out[at.scores + index] = view.scores[seat] / (abs(view.scores[seat]) + SCORE_SCALE)

    out[at.hand_size + view.hand_size] = 1
    out[at.dealer + _seat_index(view, view.dealer)] = 1
    out[at.turn + _seat_index(view, view.turn)] = 1
    out[at.bidding] = is_bidding(view)
    out[at.has_trump] = view.trump != NONE
    out[at.lateness] = 0 if view.hands_left == NONE else 1 / (1 + view.hands_left)
