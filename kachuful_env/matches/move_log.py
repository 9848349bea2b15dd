"""The moves made at a batch's tables, from which each table's match can be played again."""

import copy
from typing import Self

import numpy as np

from kachuful_env.engine import (
    Ints,
    Records,
    apply_move,
    apply_through_forced,
    is_played_out,
    kernel,
    score_hand,
)
from kachuful_env.matches.match import Match
from kachuful_env.rules import Rules


class MoveLog:
    """A byte for each move since a table's last reset, with the seed and number of its match."""

    def __init__(self, tables: int, skip_forced: bool) -> None:
        self._skip_forced = skip_forced
        self._seeds, self._numbers, self._counts = np.zeros((3, tables), np.int64)
        self._moves = np.zeros((tables, 64), np.int8)

    def start(self, rows: Ints, seed: int, numbers: Ints) -> None:
        self._seeds[rows] = seed
        self._numbers[rows] = numbers
        self._counts[rows] = 0

    def add(self, rows: Ints, moves: Ints) -> None:
        counts = self._counts[rows]
        if counts.max(initial=0) == self._moves.shape[1]:
            self._moves = np.hstack([self._moves, np.zeros_like(self._moves)])
        self._moves[rows, counts] = moves
        self._counts[rows] = counts + 1

    def take(self, rows: Ints) -> Self:
        """A log of copies of some tables."""
        taken = copy.copy(self)
        taken._seeds = self._seeds[rows]
        taken._numbers = self._numbers[rows]
        taken._counts = self._counts[rows]
        taken._moves = self._moves[rows]
        return taken

    def match(self, row: int, rules: Rules) -> Match:
        match = Match(rules, seed=int(self._seeds[row]), number=int(self._numbers[row]))
        moves = self._moves[row, : self._counts[row]].astype(np.int64)
        while len(moves):
            made, scored = _play_hand(match._table, moves, self._skip_forced)
            moves = moves[made:]
            if scored:
                match._close_hand()
        return match


@kernel
def _play_hand(tables: Records, moves: Ints, skip_forced: bool) -> tuple[int, bool]:
    """Make moves until they or the hand run out; say how many, and whether the hand was scored."""
    table = tables[0]
    for index, move in enumerate(moves):
        if skip_forced:
            apply_through_forced(table, move)
        else:
            apply_move(table, move)
        if is_played_out(table):
            score_hand(table)
            return index + 1, True
    return len(moves), False
