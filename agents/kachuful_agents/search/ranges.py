"""Reading the table: deals drawn in proportion to how well they explain the rivals' moves.

A seat's moves depend on its own cards and on nothing else that is hidden. So the likelihood of a
deal is a product over the rivals, and each rival's possible hands, its range, are weighed apart.
"""

import math
from collections.abc import Sequence

import numpy as np

from kachuful_agents.search.deals import (
    blank_deals,
    draw_deals,
    may_hold,
    redeal,
    rivals_of,
    unseen_cards,
)
from kachuful_agents.search.models import History, Model
from kachuful_env import ViewBatch
from kachuful_env.engine import NONE, Floats, Ints, below, kernel, mix
from kachuful_env.views import view_records

_LEAST_EFFECTIVE = 8
"""Weights are flattened until they are worth so many equal draws."""

_UNLIKELY = 0.02
"""A hand that weighs less than this beside the best is asked about no further."""

_TRIES_PER_DEAL = 4000


class Ranges:
    """Deals that stand for all that the mover can't see, given a model of each seat.

    `every_deal`, if there is such a list, is weighed in place of any sample.
    """

    def __init__(
        self, position: ViewBatch, models: Sequence[Model], every_deal: Ints | None
    ) -> None:
        self._position = position
        self._models = models
        self._history = History(position)
        self._rivals = rivals_of(position)
        self._held = [int(held) for held in view_records(position)["held"][0]]
        self._unseen = unseen_cards(position)

        self.exhaustive = every_deal is not None
        self.deals = blank_deals(position, 0) if every_deal is None else every_deal
        self.weights = np.ones(len(self.deals))
        for seat in self._rivals if self.exhaustive else ():
            self.weights *= self.likelihoods(seat, self.deals[:, seat])
            self.weights /= self.weights.max()

        self.nonces = np.zeros(len(self.deals), np.int32)
        """For each deal, what the draws of a bot that draws its moves depend on."""

        self._is_roomy = self._chance_of_no_clash() * _TRIES_PER_DEAL > 4
        self._drawn = 0
        """How many hands have been weighed for each rival."""
        self._hands = np.empty((len(self._rivals), 0, self.deals.shape[2]), np.int64)
        """`[rivals, drawn, slots]`: those hands, as places in `_unseen`."""
        self._likelihoods = np.empty((len(self._rivals), 0))
        self._sources = np.empty((0, len(self._rivals)), np.int64)
        """`[deals, rivals]`: which of those hands each deal took."""

    def grow(self, deals: int, hands: int, rng: np.random.Generator) -> None:
        """Have so many deals in all, the new ones drawn after weighing `hands` for each rival."""
        count = deals - len(self.deals)
        if self.exhaustive or count <= 0:
            return
        size = max(hands - self._drawn, count)
        found = self._draw_apart(count, size, rng) if self._is_roomy else None
        self._is_roomy = found is not None
        cards, sources = found or self._draw_seat_by_seat(count, size, rng)
        self._drawn += size
        self.deals = np.concatenate([self.deals, cards])
        self._sources = np.concatenate([self._sources, sources])
        self.weights = np.ones(deals)
        self.nonces = np.append(self.nonces, rng.integers(1, 1 << 31, count, np.int32))

    def overlap(self, count: int) -> float:
        """The chance that two of the first `count` deals took a rival's hand from the same draw."""
        repeats = np.concatenate([np.bincount(column) for column in self._sources[:count].T])
        pairs = len(self._rivals) * count * max(count - 1, 1)
        return float((repeats * (repeats - 1)).sum() / pairs)

    def likelihoods(self, seat: int, hands: Ints) -> Floats:
        """The chance of all the seat's moves, if it holds each of `hands` now."""
        keys = np.ascontiguousarray(hands).view(f"V{hands[0].nbytes}").ravel()
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.ones(len(first))
        for step in self._history.steps_of(seat):
            least = min(_UNLIKELY * weights.max(), np.sort(weights)[-2 * _LEAST_EFFECTIVE :][0])
            asked = np.flatnonzero((weights >= least) | self.exhaustive)
            views, moves = self._history.imagine(np.full(len(asked), step), hands[first[asked]])
            chances = self._models[seat].chances(views, moves)
            # The hands that are passed over keep their share of the whole.
            factors = np.full(len(weights), np.average(chances, weights=weights[asked]))
            factors[asked] = chances
            weights *= factors
        return weights[inverse]

    def _chance_of_no_clash(self) -> float:
        unseen = left = len(self._unseen)
        chance = 1.0
        for seat in self._rivals:
            chance *= math.comb(left, self._held[seat]) / math.comb(unseen, self._held[seat])
            left -= self._held[seat]
        return chance

    def _draw_apart(
        self, count: int, size: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints] | None:
        """Take a hand from each range, and reject the deal if two of them share a card."""
        cards = np.append(self._unseen, self._unseen.dtype.type(NONE))
        hands = np.full((len(self._rivals), size, self.deals.shape[2]), NONE)
        likelihoods = np.empty((len(self._rivals), size))
        for index, seat in enumerate(self._rivals):
            options = may_hold(self._position, seat, self._unseen)
            drawn = rng.random((size, len(options))).argsort(axis=1)[:, : self._held[seat]]
            hands[index, :, : self._held[seat]] = options[np.sort(drawn)]
            likelihoods[index] = self.likelihoods(seat, cards[hands[index]])
        self._hands = np.hstack([self._hands, hands])
        self._likelihoods = np.hstack([self._likelihoods, likelihoods])

        urns = np.array([_resample(each, 8 * len(each), rng) for each in self._likelihoods])
        sources = np.empty((count, len(self._rivals)), np.int64)
        if not _combine(self._hands, urns, len(self._unseen), int(rng.integers(1 << 62)), sources):
            return None
        deals = blank_deals(self._position, count)
        deals[:, self._rivals] = cards[self._hands[np.arange(len(self._rivals)), sources]]
        return deals, sources

    def _draw_seat_by_seat(
        self, count: int, size: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Keep the deals that explain one seat, deal the other seats again, and so on round."""
        deals = draw_deals(self._position, size, rng)
        sources = np.empty((size, len(self._rivals)), np.int64)
        for index, seat in enumerate(self._rivals):
            sources[:, index] = self._drawn + np.arange(size)
            kept = _resample(self.likelihoods(seat, deals[:, seat]), size, rng)
            deals = deals[kept]
            sources = sources[kept]
            if later := self._rivals[index + 1 :]:
                redeal(self._position, deals, later, rng)
        return deals[:count], sources[:count]


def _resample(weights: Floats, draws: int, rng: np.random.Generator) -> Ints:
    """Evenly spaced draws by weight (systematic resampling), in a random order."""
    weights = weights / weights.max()
    while weights.sum() ** 2 < min(_LEAST_EFFECTIVE, len(weights) / 2) * (weights**2).sum():
        weights = weights**0.9
    marks = (np.arange(draws) + rng.random()) / draws * weights.sum()
    return rng.permutation(np.searchsorted(weights.cumsum()[:-1], marks))


@kernel
def _combine(places: Ints, urns: Ints, unseen: int, key: int, sources: Ints) -> bool:
    """Fill `sources` with a draw from each urn, and say whether enough tries succeeded."""
    taken_in = np.full(unseen, NONE)  # the latest try that took each card
    found = 0
    for attempt in range(_TRIES_PER_DEAL * len(sources)):
        fits = True
        for rival in range(len(urns)):
            key = mix(key, 0)
            sources[found, rival] = urns[rival, below(key, urns.shape[1])]
            for slot in range(places.shape[2]):
                place = places[rival, sources[found, rival], slot]
                if place != NONE:
                    fits &= taken_in[place] != attempt
                    taken_in[place] = attempt
            if not fits:
                break
        found += fits
        if found == len(sources):
            return True
    return False
