"""One search, from a position to a move. docs/search.md has the method."""

import functools
import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kachuful_agents.search.certainty import equal_moves, proved_moves
from kachuful_agents.search.deals import all_deals, draw_deals, generator_for
from kachuful_agents.search.models import Model, probabilities_of, without_standings
from kachuful_agents.search.ranges import Ranges
from kachuful_agents.search.trials import Estimate, Measure, Trials
from kachuful_env import ViewBatch, ViewError
from kachuful_env.engine import MOVES, NONE, Bools, Floats, Ints
from kachuful_env.views import view_records

_LEAST_PRIOR = 0.002
"""A move that the bot gives less probability is tried only where that is cheap or vital."""

_ANCHOR = 0.3
"""The standard errors that a move must gain, for each factor of e by which the bot doubts it."""

_PRIOR_FLOOR = 3e-4
"""Added to each probability, so that enough evidence outweighs any opinion."""

_DOUBT = 0.02
"""The probability that stands for its other moves, if the bot gives none."""

_HANDS_PER_DEAL = 2
"""Hands weighed in each range, for each deal of the budget."""

_PLAYS_PER_DEAL = 120
"""The cards played out for each deal of the budget, at most. This bounds a long hand's time."""

_PLAYS_FOR_VALUES = 10
"""The same for figures that decide nothing, where it gives more deals than the first round's."""

_LEAST_DEALS = 8
_ROUNDING = 1e-9


class Budget(NamedTuple):
    """What one search may take: so many deals, or as many of them as fit in `seconds`."""

    deals: int
    seconds: float | None = None

    def rounds(self) -> Iterator[int]:
        """The deals to have reached after each round, doubling from one to the next."""
        start = time.monotonic()
        deals = self.first_round
        yield deals
        # The next round takes about as long as all before it, and the values need a little more.
        while deals < self.deals and 2.5 * (time.monotonic() - start) < (self.seconds or math.inf):
            deals = min(2 * deals, self.deals)
            yield deals

    @property
    def first_round(self) -> int:
        return 2 * _LEAST_DEALS if self.seconds else math.ceil(self.deals / 4)


class Search:
    """The search of one position.

    Args:
        position: A batch of one view, whose seat is to move.
        models: How each seat plays, the mover's included.
        budget: How far it may go.
        seed: With the position, it decides all that is left to chance.
        for_margin: Whether to seek this hand's margin even if the view gives the standings.
    """

    def __init__(
        self,
        position: ViewBatch,
        models: Sequence[Model],
        budget: Budget,
        seed: int,
        for_margin: bool = False,
    ) -> None:
        (self._view,) = view_records(position)
        self._position = position
        self._models = models
        self._budget = budget
        self._rng = generator_for(position, seed)
        self.to_win = self._view["hands_left"] != NONE and not for_margin
        self.legal = np.flatnonzero(position.legal()[0])
        if not len(self.legal):
            raise ViewError("the view has no move: its match is over, or it is not its turn")
        draw_deals(position, 1, self._rng)  # which refuses a view that no deal fits
        self._equal = equal_moves(position)
        self._distinct = self._finalists = np.unique(self._equal[self.legal])

    def choose(self, thoroughly: bool = False) -> int:
        """The best move. `thoroughly` tries every move on the same deals, and drops none."""
        moves = self._distinct if thoroughly else self._candidates()
        for deals in self._budget.rounds():
            if len(moves) == 1 and not thoroughly:
                break
            self._try(moves, deals)
            moves = moves if thoroughly else self._contenders(moves)
        self._finalists = moves
        return self._likeliest_equal(self._best(moves) if len(moves) > 1 else moves[0])

    def best_for_margin(self) -> int:
        """After `choose`: the move that it would have made with no thought of winning."""
        moves = self._finalists
        best = self._leader(Measure.MARGIN, moves) if len(moves) > 1 else moves[0]
        return self._likeliest_equal(best)

    def means(self, measure: Measure) -> Floats:
        """`[MOVES]`. The moves that `choose` passed over are first tried on a few deals."""
        cheaply = self._budget.deals * _PLAYS_FOR_VALUES // self._plays(self._distinct)
        deals = 0 if self._budget.seconds else min(cheaply, self._budget.deals)
        self._try(self._distinct, max(deals, self._budget.first_round))
        means = np.zeros(MOVES)
        means[self.legal] = [self._trials.mean(measure, move) for move in self._equal[self.legal]]
        return means

    def gain(self, measure: Measure, move: int, other: int) -> Estimate:
        """How much more `move` gets than `other`. If either is untried, both get the budget."""
        moves = np.unique(self._equal[[move, other]])
        if not self._trials.tried[moves].all():
            for deals in self._budget.rounds():
                self._try(moves, deals)
        return self._trials.gain(measure, self._equal[move], self._equal[other])

    def are_equal(self, move: int, other: int) -> bool:
        """Whether they are one move, or two cards that no card in play lies between."""
        return bool(self._equal[move] == self._equal[other])

    def proved(self) -> Bools:
        """`[MOVES]`: whether the move settles the bid's fate, however anyone plays after it."""
        return proved_moves(self._position, self._every_deal)

    @functools.cached_property
    def _every_deal(self) -> Ints | None:
        deals = 4 * self._budget.first_round
        return all_deals(self._position, min(2 * deals, self._affordable(self._distinct, deals)))

    @functools.cached_property
    def _ranges(self) -> Ranges:
        # Where a seat draws its moves, one playout of each deal would not be the whole truth.
        is_settled = not any(model.draws for model in self._models)
        return Ranges(self._position, self._models, self._every_deal if is_settled else None)

    @functools.cached_property
    def _trials(self) -> Trials:
        return Trials(self._position, self._models, self._ranges)

    @functools.cached_property
    def _probabilities(self) -> Floats:
        policy = self._models[self._view["seat"]].policy
        probabilities = probabilities_of(policy, self._position, _DOUBT)
        if self.to_win:
            # A bot that plays to win may scorn the move that is best once the match is settled.
            probabilities += 0.1 * probabilities_of(policy, without_standings(self._position))
        return probabilities.ravel()

    @functools.cached_property
    def _prior(self) -> Floats:
        """`[MOVES]`: the probability that the mover's model gives to each set of equal moves."""
        prior = np.zeros(MOVES)
        np.add.at(prior, self._equal[self.legal], self._probabilities[self.legal])
        return prior

    def _candidates(self) -> Ints:
        is_bidding = self._position.bidding[0]
        is_decisive = is_bidding and self.to_win and self._view["hands_left"] == 0
        is_ending = not is_bidding and self._view["held"][self._view["seat"]] == 2
        if is_decisive or is_ending or self._every_deal is not None:
            return self._distinct
        return self._distinct[self._prior[self._distinct] > _LEAST_PRIOR]

    def _likeliest_equal(self, best: int) -> int:
        equals = self.legal[self._equal[self.legal] == best]
        return int(equals[self._probabilities[equals].argmax()])

    def _plays(self, moves: Ints) -> int:
        """The cards that are played in trying these moves on one deal."""
        return len(moves) * int(self._view["held"][: self._view["players"]].sum())

    def _affordable(self, moves: Ints, deals: int) -> int:
        return max(deals * _PLAYS_PER_DEAL // self._plays(moves), _LEAST_DEALS)

    def _try(self, moves: Ints, deals: int) -> None:
        """Bring the moves' playouts up to so many deals of the budget, or to all that there are."""
        count = min(deals, self._affordable(moves, deals))
        self._ranges.grow(count, _HANDS_PER_DEAL * deals, self._rng)
        self._trials.extend(moves, len(self._ranges.deals) if self._ranges.exhaustive else count)

    def _contenders(self, moves: Ints) -> Ints:
        """Those that more deals might show to be the best."""
        goal = Measure.REWARD if self.to_win else Measure.MARGIN
        leader = self._leader(goal, moves)
        kept = {leader, self._leader(Measure.MARGIN, moves)}
        for move in moves:
            lead = self._anchored(goal, move, leader)
            if lead.mean + lead.error > 0:
                kept.add(move)
        return np.array(sorted(kept))

    def _best(self, moves: Ints) -> int:
        safest = self._leader(Measure.MARGIN, moves)
        if not self.to_win:
            return safest
        boldest = self._leader(Measure.REWARD, moves)
        chance = self._trials.gain(Measure.WIN, boldest, safest)
        price = self._trials.gain(Measure.MARGIN, safest, boldest)
        # A sample can't tell a chance of a deal or two from none at all.
        resolution = max(chance.error, 2 / self._trials.tried[boldest] if price.error else 1e-3)
        is_dear = price.mean > 2 * price.error
        return safest if is_dear and chance.mean <= resolution else boldest

    def _leader(self, goal: Measure, moves: Ints) -> int:
        likeliest = moves[self._prior[moves].argmax()]
        return int(max(moves, key=lambda move: self._anchored(goal, move, likeliest).mean))

    def _anchored(self, goal: Measure, move: int, other: int) -> Estimate:
        """The gain of `move` over `other`, with the bot's own opinion counted in."""
        mean, error = self._trials.gain(goal, move, other)
        mine, theirs = np.log(self._prior[[move, other]] + _PRIOR_FLOOR)
        return Estimate(mean + (_ANCHOR * error + _ROUNDING) * (mine - theirs), error)
