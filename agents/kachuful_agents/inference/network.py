"""The policy of `kachuful_train.Network`, on the kernels' features and with no torch.

It works on ragged tokens, scores only legal moves, and leaves out all that only `values` need.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kachuful_agents.features import (
    BIDS,
    CARDS,
    CONTESTED,
    OUTCOMES,
    PLAYS,
    REACH,
    SEATS,
    Description,
    Stakes,
    describe,
    describe_stakes,
)
from kachuful_agents.inference.dense import Dense
from kachuful_env import ViewBatch
from kachuful_env.engine import MAX_SUITS, MOVES, Floats, Ints, Records, kernel, subkernel
from kachuful_env.views import view_records

POOL_SCALE = 0.25
"""Keeps a sum over a typical hand or table near the size of one token."""

GAIN = 20.0
"""About one over the entropy weight, by which logits follow rewards."""

_HOPELESS = 100.0
"""What the logit of a bid with no chance loses."""
_CLEAR_BONUS = 0.05
"""In units of a small made bid."""

_CHUNK = 128
"""Views at once: enough to spread the cost of the calls, and few enough to stay in cache."""


@subkernel
def hopelessness(hope: Any, bonus: Any) -> Any:
    """What a bid's logit loses, so that no chance of winning the match is staked on a miracle.

    `hope` is its chance of being made, over `network.least_chance`. `bonus` is what making it pays
    beyond its expected points: under a scoring that pays more for a miss, no bid is hopeless.
    """
    return _HOPELESS * max(1 - hope, 0.0) * min(max(bonus * (1 / _CLEAR_BONUS), 0.0), 1.0)


class FastNetwork:
    """From views to the probabilities of their moves.

    Args:
        layers: Each linear layer, by its name in the torch module.
        norms: Each layer norm's weight and bias, likewise.
        standings: Whether the network was trained to heed them.
        least_chance: Its `network.least_chance`.
    """

    def __init__(
        self,
        layers: Mapping[str, Dense],
        norms: Mapping[str, tuple[Floats, Floats]],
        standings: bool,
        least_chance: float,
    ) -> None:
        self._layers = layers
        self._norms = norms
        self._standings = standings
        self._least_chances = {"bid": least_chance, "card": 0.0}
        self._has_stakes = "card_outcomes.gains" in layers
        self._card_layers = sum(name.startswith("cards.") for name in layers)
        self._blocks = len(norms) - 1

    def probabilities(self, views: ViewBatch) -> Floats:
        """`[views, MOVES]`, as the bot file's graph gives them."""
        chances = views.legal().astype(np.float32)
        choosing = np.flatnonzero(chances.sum(axis=1) > 1)
        for start in range(0, len(choosing), _CHUNK):
            rows = choosing[start : start + _CHUNK]
            chances[rows] = _softmax(self._logits(view_records(views[rows])))
        return chances

    def _logits(self, views: Records) -> Floats:
        """`[views, MOVES]`, and minus infinity for an illegal move."""
        found = describe(views, relative=self._has_stakes)
        stakes = describe_stakes(views, found, self._standings) if self._has_stakes else None
        card, summary = self._summarise(found, stakes)
        scale = self._layers["scale"](summary)
        shift = self._layers["shift"](summary)

        def score(kind: str, moves: Floats, view: Ints, outcomes: Floats | None) -> Floats:
            joined = self._layers[f"{kind}_head.own"](moves)
            _modulate(joined, scale, shift, view)
            hidden = self._layers[f"{kind}_head.hidden"](joined, relu=True)
            scores = self._layers[f"{kind}_head.score"](hidden)[:, 0].copy()
            if stakes and outcomes is not None:
                inner = self._layers[f"{kind}_outcomes.outcome.0"](joined, relu=True)
                odds = self._layers[f"{kind}_outcomes.outcome.2"](inner)
                gains = self._layers[f"{kind}_outcomes.gains"](summary)
                contested = stakes.match[:, CONTESTED]
                least = self._least_chances[kind]
                _add_worth(scores, odds, outcomes, gains, contested, view, least)
            return scores

        logits = np.full((len(views), MOVES), -np.inf, np.float32)
        view, slot, _ = found.places[CARDS]
        playable = np.flatnonzero(found.legal[view, slot] & (found.counts[BIDS, view] == 0))
        if len(playable):
            view = view[playable]
            own = stakes.own[view] if stakes else None
            logits[view, slot[playable]] = score("card", card[playable], view, own)
        view, bid, _ = found.places[BIDS]
        if len(view):
            offered = _join(found.features[BIDS], *([_squashed(stakes.bids)] if stakes else []))
            logits[view, bid] = score("bid", offered, view, stakes.bids if stakes else None)
        return logits

    def _summarise(self, found: Description, stakes: Stakes | None) -> tuple[Floats, Floats]:
        """An embedding of each card held, and a summary of each view."""
        layers = self._layers
        views = len(found.table)
        of_play, player, led = found.places[PLAYS]
        of_card, _, suit = found.places[CARDS]
        of_seat, _, _ = found.places[SEATS]

        played = layers["play"](found.features[PLAYS], relu=True)
        by_seat = _pool(played, found.first[SEATS, of_play] + player, len(of_seat), 1.0)
        by_suit = _pool(played, of_play * MAX_SUITS + led, views * MAX_SUITS, POOL_SCALE)
        rivals = [stakes.rivals] if stakes else []
        seat = layers["seat"](_join(found.features[SEATS], by_seat, *rivals), relu=True)
        in_suit = by_suit.take(of_card * MAX_SUITS + suit, axis=0)
        card = layers["card"](_join(found.features[CARDS], in_suit), relu=True)
        for index in range(self._card_layers):
            card += layers[f"cards.{index}"](card, relu=True)

        seats = _pool(seat, of_seat, views, POOL_SCALE)
        cards = _pool(card, of_card, views, POOL_SCALE)
        match = [stakes.match, _squashed(stakes.own)] if stakes else []
        trunk = layers["table"](_join(found.table, seats, cards, *match))
        for block in (f"trunk.{index}" for index in range(self._blocks)):
            normed = _normalised(trunk, *self._norms[f"{block}.norm"])
            trunk += layers[f"{block}.outer"](layers[f"{block}.inner"](normed, relu=True))
        return card, _normalised(trunk, *self._norms[f"trunk.{self._blocks}"])


def _softmax(logits: Floats) -> Floats:
    """With the trace of a flatter softmax by which a bot file keeps hopeless moves in order."""
    gaps = logits - logits.max(axis=1, keepdims=True)
    sharp = np.exp(gaps)
    flat = np.exp(0.02 * gaps)
    chances: Floats = sharp / sharp.sum(axis=1, keepdims=True)
    chances += 1e-12 * flat / flat.sum(axis=1, keepdims=True)
    return chances


def _join(*parts: Floats) -> Floats:
    return np.concatenate(parts, axis=1)


def _squashed(outcomes: Floats) -> Floats:
    squashed: Floats = np.tanh(outcomes[:, 1:].reshape(-1, 2 * OUTCOMES) / 3)
    return squashed


@kernel
def _pool(rows: Floats, index: Ints, count: int, scale: float) -> Floats:
    """`scale` times the sums of `rows` by `index`."""
    sums = np.zeros((count, rows.shape[1]), np.float32)
    for row in range(len(rows)):
        target = np.uint64(index[row])  # unsigned, so that the loop is vectorised
        for column in range(rows.shape[1]):
            sums[target, column] += np.float32(scale) * rows[row, column]
    return sums


@kernel
def _normalised(rows: Floats, weight: Floats, bias: Floats) -> Floats:
    """As torch's `LayerNorm`."""
    out = np.empty(rows.shape, np.float32)
    for row in range(len(rows)):
        total = squares = 0.0
        for column in range(len(weight)):
            total += rows[row, column]
            squares += float(rows[row, column]) ** 2
        mean = total / len(weight)
        scale = np.float32(1 / np.sqrt(squares / len(weight) - mean * mean + 1e-5))
        for column in range(len(weight)):
            centred = rows[row, column] - np.float32(mean)
            out[row, column] = centred * scale * weight[column] + bias[column]
    return out


@kernel
def _modulate(moves: Floats, scale: Floats, shift: Floats, view: Ints) -> None:
    """Scale and shift each move by its view's summary, and apply ReLU."""
    for move in range(len(moves)):
        row = np.uint64(view[move])
        for column in range(moves.shape[1]):
            value = moves[move, column] * scale[row, column] + shift[row, column]
            moves[move, column] = max(value, np.float32(0))


@kernel
def _add_worth(
    scores: Floats,
    odds: Floats,
    outcomes: Floats,
    gains: Floats,
    contested: Floats,
    view: Ints,
    least_chance: float,
) -> None:
    """As `OutcomeHead` does: add to each score what the move's likely outcomes are worth."""
    for move in range(len(scores)):
        possible = outcomes[move, 0]
        paid = outcomes[move, 1]
        worth = outcomes[move, 2]
        highest = -np.inf
        for outcome in range(OUTCOMES):
            if possible[outcome]:
                highest = max(highest, odds[move, outcome])
        total = points = winning = 0.0
        for outcome in range(OUTCOMES):
            if possible[outcome]:
                weight = np.exp(np.float32(odds[move, outcome] - highest))
                total += weight
                points += weight * paid[outcome]
                winning += weight * worth[outcome]
        gain = gains[view[move]]
        beyond_points = winning - contested[view[move]] * points
        scores[move] += (
            gain[0] * scores[move] + GAIN * (gain[1] * points + gain[2] * beyond_points) / total
        )
        if least_chance:
            made = np.exp(np.float32(odds[move, REACH] - highest)) / total
            scores[move] -= hopelessness(made / least_chance, paid[REACH] - points / total)
