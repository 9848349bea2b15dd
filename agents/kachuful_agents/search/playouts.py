"""Playing a hand to its end on imagined deals, with every seat moving from its own view."""

from collections.abc import Sequence

import numpy as np

from kachuful_agents.search.models import Model
from kachuful_env import ViewBatch
from kachuful_env.engine import (
    TABLE,
    Bools,
    Ints,
    Records,
    apply_through_forced,
    copy_hand,
    copy_public,
    fill_view,
    kernel,
    mix,
    points,
)
from kachuful_env.views import blank_views, view_records


class Tables:
    """One position on many deals, each after a move of its own."""

    def __init__(self, position: ViewBatch, deals: Ints, moves: Ints) -> None:
        self._rule_sets = position.rule_sets
        self._players = deals.shape[1]
        self._records = np.empty(len(deals), TABLE)
        _lay_out(view_records(position), deals, moves, self._records)

    def __len__(self) -> int:
        return len(self._records)

    def play_out(self, models: Sequence[Model], nonces: Ints) -> None:
        """Have each seat's model make its moves. A view that recurs is asked about once.

        `nonces` stand for the deal at each table, which is what a bot's draws depend on.
        """
        self._records["nonce"] = nonces
        policies = [model.policy for model in models]
        first_alike = np.array([policies.index(policy) for policy in policies])
        while len(rows := self.unfinished()):
            movers = first_alike[self._records["turn"][rows]]
            mover = int(np.bincount(movers).argmax())
            rows = rows[movers == mover]
            keys = np.empty(len(rows), np.int64)
            _hash_views(self._records, rows, models[mover].draws, keys)
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            moves, _ = policies[mover](self.views(rows[first]))
            _play(self._records, rows, np.asarray(moves, np.int64)[inverse])

    def branch(self, rows: Ints, moves: Ints) -> None:
        """Keep only copies of `rows`, which may repeat, each after its move."""
        copies = np.empty(len(rows), TABLE)
        _copy(self._records, rows, copies)
        _play(copies, np.arange(len(rows)), moves)
        self._records = copies

    def unfinished(self) -> Ints:
        records = self._records
        return np.flatnonzero(records["play_count"] < self._players * records["hand_size"])

    def views(self, rows: Ints) -> ViewBatch:
        views = blank_views(len(rows))
        _fill_views(self._records, rows, views)
        return ViewBatch(self._rule_sets, views)

    def made(self, seat: int) -> Bools:
        """Whether the seat has as many tricks as it bid."""
        made: Bools = self._records["bids"][:, seat] == self._records["tricks"][:, seat]
        return made

    def points(self) -> Ints:
        """`[tables, players]`, once they are played out."""
        scored = np.empty((len(self), self._players), np.int64)
        _score(self._records, scored)
        return scored


@kernel
def _lay_out(positions: Records, deals: Ints, moves: Ints, tables: Records) -> None:
    for row, table in enumerate(tables):
        copy_public(positions[0], table)
        for seat in range(table.players):
            for slot in range(table.held[seat]):
                table.hands[seat, slot] = deals[row, seat, slot]
        apply_through_forced(table, moves[row])


@kernel
def _hash_views(tables: Records, rows: Ints, by_deal: bool, keys: Ints) -> None:
    for index, row in enumerate(rows):
        table = tables[row]
        key = mix(table.nonce if by_deal else 0, table.play_count)
        for seat in range(table.players):
            key = mix(key, table.bids[seat])
        for play in range(table.play_count):
            key = mix(key, table.plays[play])
        for slot in range(table.held[table.turn]):
            key = mix(key, table.hands[table.turn, slot])
        keys[index] = key


@kernel
def _fill_views(tables: Records, rows: Ints, views: Records) -> None:
    for index, row in enumerate(rows):
        fill_view(tables[row], tables[row].turn, views[index])


@kernel
def _play(tables: Records, rows: Ints, moves: Ints) -> None:
    for index, row in enumerate(rows):
        apply_through_forced(tables[row], moves[index])


@kernel
def _copy(tables: Records, rows: Ints, copies: Records) -> None:
    for index, row in enumerate(rows):
        copy_hand(tables[row], copies[index])


@kernel
def _score(tables: Records, scored: Ints) -> None:
    for row, table in enumerate(tables):
        for seat in range(table.players):
            scored[row, seat] = points(table, table.bids[seat], table.tricks[seat])
