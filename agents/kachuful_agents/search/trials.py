"""What moves came to on the same deals, and which of them that favours."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from kachuful_agents.features import (
    MARGIN_WEIGHT,
    TABLE_FACTS,
    find_match_facts,
    match_noise,
    point_scale,
)
from kachuful_agents.search.models import Model
from kachuful_agents.search.playouts import Tables
from kachuful_agents.search.ranges import Ranges
from kachuful_env import ViewBatch
from kachuful_env.engine import MOVES, Floats, Ints, Records, kernel
from kachuful_env.views import view_records

_TABLES_AT_ONCE = 2048


class Measure(IntEnum):
    """What is recorded of a playout, for the seat that moves."""

    POINTS = 0
    MAKES = 1
    MARGIN = 2
    WIN = 3
    """The chance of winning the match from there, which means nothing without the standings."""
    REWARD = 4
    """That chance and a little for the margin, as a bot that plays to win is trained on."""


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error."""


class Trials:
    """Playouts of one position. Each move is tried on the deals in order, as far as is asked."""

    def __init__(self, position: ViewBatch, models: Sequence[Model], ranges: Ranges) -> None:
        self.tried = np.zeros(MOVES, np.int64)
        """On how many deals, for each move."""
        self._position = position
        self._models = models
        self._ranges = ranges
        self._results = np.zeros((len(Measure), MOVES, 0))

    def extend(self, moves: Ints, count: int) -> None:
        """Play each of `moves` out on whichever of the first `count` deals it has yet to meet."""
        added = len(self._ranges.deals) - self._results.shape[2]
        self._results = np.pad(self._results, ((0, 0), (0, 0), (0, added)))
        index, deals = np.nonzero(np.arange(count) >= self.tried[moves, None])
        seat = view_records(self._position)["seat"][0]
        unit, noise = _scales(view_records(self._position))
        for start in range(0, len(deals), _TABLES_AT_ONCE):
            move = moves[index[start : start + _TABLES_AT_ONCE]]
            deal = deals[start : start + _TABLES_AT_ONCE]
            tables = Tables(self._position, self._ranges.deals[deal], move)
            tables.play_out(self._models, self._ranges.nonces[deal])

            points = tables.points()
            own = points[:, seat]
            margin = own - np.delete(points, seat, axis=1).mean(axis=1)
            win = _win_chances(self._position, points, noise)
            reward = win + MARGIN_WEIGHT * margin / unit
            self._results[:, move, deal] = own, tables.made(seat), margin, win, reward
        self.tried[moves] = np.maximum(self.tried[moves], count)

    def mean(self, measure: Measure, move: int) -> float:
        count = self.tried[move]
        weights = self._ranges.weights[:count]
        return float(np.average(self._results[measure, move, :count], weights=weights))

    def gain(self, measure: Measure, move: int, other: int) -> Estimate:
        """How much more `move` gets than `other`, on the deals that both were tried on."""
        count = min(self.tried[move], self.tried[other])
        gains = self._results[measure, move, :count] - self._results[measure, other, :count]
        mean = float(np.average(gains, weights=self._ranges.weights[:count]))
        if self._ranges.exhaustive:
            return Estimate(mean, 0.0)
        return Estimate(mean, gains.std() * math.sqrt(1 / count + self._ranges.overlap(count)))


def _win_chances(position: ViewBatch, points: Ints, noise: float) -> Floats:
    """After the last hand, the seat's share of the win. Before it, the trainer's model of that."""
    (view,) = view_records(position)
    totals = view["scores"][: view["players"]] + points
    behind = totals.max(axis=1, keepdims=True) - totals
    claims = behind == 0 if view["hands_left"] == 0 else np.exp(-behind / noise)
    chances: Floats = claims[:, view["seat"]] / claims.sum(axis=1)
    return chances


@kernel
def _scales(views: Records) -> tuple[float, float]:
    """In points: a small bid, and how far the coming hands will move the gap between two seats."""
    facts = np.empty(1, TABLE_FACTS)
    scale = point_scale(views[0], True)
    find_match_facts(views[0], scale, facts[0])
    return scale.unit, match_noise(facts[0], 0) * scale.unit
