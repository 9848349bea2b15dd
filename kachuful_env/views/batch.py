"""Many views at once, and the integer arrays that a bot file takes."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, overload

import numpy as np

from kachuful_env.engine import (
    CPU,
    MOVES,
    NONE,
    VIEW,
    Bools,
    Device,
    Ints,
    Records,
    allowed_moves,
    kernel,
    mix,
    points,
    strength_of,
    suit_of,
)
from kachuful_env.rules import Rules
from kachuful_env.views.view import View

ARRAY_AXES: dict[str, tuple[str | int, ...]] = {
    "hand": ("batch", "slots", 2),  # suit, strength
    "plays": ("batch", "plays", 3),  # seat, suit, strength
    "bids": ("batch", "seats"),
    "tricks": ("batch", "seats"),
    "players": ("batch",),
    "seat": ("batch",),
    "dealer": ("batch",),
    "hand_size": ("batch",),
    "trump": ("batch",),
    "turned_up": ("batch", 2),  # suit, strength
    "hook": ("batch",),
    "deck": ("batch", 3),  # suits, ranks, copies
    "payoff": ("batch", "counts", "counts"),  # by bid, then by tricks taken
    "scores": ("batch", "seats"),
    "hands_left": ("batch",),
}
"""The arrays of a batch of views: int32, with named axes at least 1 long and padded with -1."""

_WITHOUT_PAYOFF = VIEW.itemsize - VIEW["payoff"].itemsize
"""The bytes of a view that come before its payoffs."""


@dataclass(frozen=True, eq=False)
class ViewBatch:
    """Views of tables that may differ in their rules."""

    rule_sets: Sequence[Rules]
    _stored: Records
    """A `VIEW` for each, on any device, whose `rules_index` points into `rule_sets`."""

    @functools.cached_property
    def _records(self) -> Records:
        """On the host: views on a GPU are copied only when something here reads them."""
        return np.asarray(self._stored)

    @classmethod
    def of(cls, views: Sequence[View]) -> Self:
        joined = bytearray().join(view._record.tobytes() for view in views)
        records = np.frombuffer(joined, VIEW)
        records["rules_index"] = np.arange(len(views))
        return cls([view.rules for view in views], records)

    def __len__(self) -> int:
        return len(self._stored)

    @overload
    def __getitem__(self, row: int) -> View: ...

    @overload
    def __getitem__(self, row: slice | Ints | Bools) -> Self: ...

    def __getitem__(self, row: int | slice | Ints | Bools) -> View | Self:
        """One view by its number, or a batch by a slice, by numbers or by a mask."""
        if not isinstance(row, int) and (isinstance(row, slice) or np.ndim(row)):
            return self.take(row)
        record = np.frombuffer(bytearray(self._records[row].tobytes()), VIEW)
        return View(self.rule_sets[record["rules_index"][0]], record)

    def __iter__(self) -> Iterator[View]:
        return (self[row] for row in range(len(self)))

    def take(self, rows: slice | Ints | Bools) -> Self:
        """The views picked by row numbers or by a mask."""
        picked = np.arange(len(self))[rows]
        # NumPy copies records field by field, and plain bytes many times faster.
        taken = np.empty(picked.size, VIEW)
        _copy_rows(_bytes(self._records), self._records, picked.reshape(-1), _bytes(taken))
        return type(self)(self.rule_sets, taken)

    @property
    def bidding(self) -> Bools:
        """Which views are of a hand still being bid."""
        bidding: Bools = self._records["bid_count"] < self._records["players"]
        return bidding

    def legal(self) -> Bools:
        """`[views, MOVES]`: the legal bids while bidding, else the legal slots of the hand."""
        mask = np.zeros((len(self), MOVES), np.bool_)
        _fill_legal(self._records, mask)
        return mask

    def hashes(self, seed: int) -> Ints:
        """A 64-bit hash of `seed`, each view's position and its deal: a bot's source of chance."""
        keys = np.empty(len(self), np.int64)
        _fill_hashes(self._records, seed, keys)
        return keys

    def arrays(self) -> dict[str, Ints]:
        """The arrays of `ARRAY_AXES`, no longer than these views need."""
        records = self._records
        count = len(self)
        slots, plays, seats, counts = _axis_lengths(records)
        lengths = {"batch": count, "slots": slots, "plays": plays, "seats": seats, "counts": counts}
        arrays: dict[str, Ints] = {}
        for name, axes in ARRAY_AXES.items():
            if len(axes) == 1:
                arrays[name] = records[name].astype(np.int32)
            else:
                shape = [lengths[axis] if isinstance(axis, str) else axis for axis in axes]
                arrays[name] = np.full(shape, NONE, np.int32)
        _fill_cards(records, arrays["hand"], arrays["plays"], arrays["turned_up"], arrays["deck"])
        _fill_counts(records, arrays["bids"], arrays["tricks"], arrays["scores"], arrays["payoff"])
        return arrays


def blank_views(count: int, device: Device = CPU) -> Records:
    """Records for `fill_view` to write: zeros, but for the payoffs, which few views have."""
    if device is not CPU:
        zeros: Records = device.zeros(count, VIEW)
        return zeros
    records = np.empty(count, VIEW)
    _bytes(records)[:, :_WITHOUT_PAYOFF] = 0
    return records


def _bytes(records: Records) -> Ints:
    return records.view(np.uint8).reshape(len(records), VIEW.itemsize)


def view_records(views: ViewBatch, device: Device = CPU) -> Records:
    """A `VIEW` for each, for kernels on `device` to read."""
    records: Records = views._records if device is CPU else device.put(views._stored)
    return records


def rule_hashes(views: ViewBatch) -> Ints:
    """A hash of each view's rules, hand size and kind of trump. All payoff tables count as one."""
    keys = np.empty(len(views), np.int64)
    _fill_rule_hashes(views._records, keys)
    return keys


@kernel
def _copy_rows(source: Ints, views: Records, rows: Ints, target: Ints) -> None:
    for index, row in enumerate(rows):
        cells = (views[row].hand_size + 1) ** 2 if views[row].has_payoff else 0
        original = source[row]
        copy = target[index]
        for byte in range(_WITHOUT_PAYOFF + 4 * cells):
            copy[byte] = original[byte]


@kernel
def _fill_legal(views: Records, mask: Bools) -> None:
    for row, view in enumerate(views):
        bits = allowed_moves(view)
        for move in range(view.hand_size + 1):
            mask[row, move] = bits >> move & 1


@kernel
def _fill_hashes(views: Records, seed: int, keys: Ints) -> None:
    for row, view in enumerate(views):
        key = mix(mix(mix(mix(0, seed), view.seat), view.dealer), view.trump)
        for slot in range(view.held[view.seat]):
            key = mix(key, view.hand[slot])
        for seat in range(view.players):
            key = mix(key, view.bids[seat])
        for play in range(view.play_count):
            key = mix(key, view.plays[play])
        keys[row] = mix(key, view.nonce) if view.nonce else key


@kernel
def _fill_rule_hashes(views: Records, keys: Ints) -> None:
    for row, view in enumerate(views):
        key = mix(mix(mix(0, view.trump == NONE), view.turned_up == NONE), view.has_payoff)
        for fact in (view.players, view.suits, view.ranks, view.copies, view.hook, view.hand_size):
            key = mix(key, fact)
        for term in (view.per_trick, view.made, view.per_bid, view.zero_bid, view.per_miss):
            key = mix(key, term)
        keys[row] = mix(mix(key, view.must_trump), view.highest_bid_leads)


@kernel
def _axis_lengths(views: Records) -> tuple[int, int, int, int]:
    slots = plays = seats = counts = 1
    for view in views:
        slots = max(slots, view.held[view.seat])
        plays = max(plays, view.play_count)
        seats = max(seats, view.players)
        counts = max(counts, view.hand_size + 1)
    return slots, plays, seats, counts


@kernel
def _fill_cards(views: Records, hand: Ints, plays: Ints, turned_up: Ints, deck: Ints) -> None:
    for row, view in enumerate(views):
        for slot in range(view.held[view.seat]):
            card = view.hand[slot]
            hand[row, slot, 0] = suit_of(card)
            hand[row, slot, 1] = strength_of(card)
        for play in range(view.play_count):
            card = view.plays[play]
            plays[row, play, 0] = view.play_seats[play]
            plays[row, play, 1] = suit_of(card)
            plays[row, play, 2] = strength_of(card)
        if view.turned_up != NONE:
            turned_up[row, 0] = suit_of(view.turned_up)
            turned_up[row, 1] = strength_of(view.turned_up)
        deck[row, 0] = view.suits
        deck[row, 1] = view.ranks
        deck[row, 2] = view.copies


@kernel
def _fill_counts(views: Records, bids: Ints, tricks: Ints, scores: Ints, payoff: Ints) -> None:
    for row, view in enumerate(views):
        for seat in range(view.players):
            bids[row, seat] = view.bids[seat]
            tricks[row, seat] = view.tricks[seat]
            scores[row, seat] = view.scores[seat]
        for bid in range(view.hand_size + 1):
            for taken in range(view.hand_size + 1):
                payoff[row, bid, taken] = points(view, bid, taken)
