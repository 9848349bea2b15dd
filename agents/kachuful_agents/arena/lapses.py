"""Regret: the points that a bot loses against search, in matches among its own copies."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kachuful_agents.arena.intervals import half_width
from kachuful_agents.arena.seating import Seating
from kachuful_agents.bots import (
    DEFAULT_DEALS,
    MAX_SEARCH_DEALS,
    Bot,
    BotLike,
    model_of,
    open_bot,
    require_searchable,
)
from kachuful_agents.search import Budget, Measure, Search
from kachuful_env import BatchEnv, Rules, View, ViewBatch, load_rules
from kachuful_env.engine import MAX_HAND, Floats
from kachuful_env.rules import RulesLike, read_seed
from kachuful_env.support import whole_between

MAX_MATCHES = 100_000
MAX_LISTED = 100_000


@dataclass(frozen=True)
class Lapse:
    """A position in which search would have moved otherwise."""

    view: View
    move: int | str
    better: int | str
    cost: float
    """The margin that `better` gains over `move`, on deals that had no part in choosing it."""
    error: float
    """The standard error of that."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"view": self.view.to_dict()}


@dataclass(frozen=True)
class Loss:
    """Points of margin that one seat loses in a match, with half of their 95% interval."""

    points: float
    ci95: float


@dataclass(frozen=True)
class Regret:
    """What a bot loses against search: in all, by bids and cards, and by the size of the hand."""

    bot: str
    rules: Rules
    matches: int
    deals: int
    seed: int
    decisions: int
    """How many moves had an alternative."""
    disagreements: int
    total: Loss
    bids: Loss
    cards: Loss
    by_hand_size: dict[int, Loss]
    worst: list[Lapse]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON data."""
        losses = {name: vars(getattr(self, name)) for name in ("total", "bids", "cards")}
        sizes = [{"hand_size": size, **vars(loss)} for size, loss in self.by_hand_size.items()]
        worst = [lapse.to_dict() for lapse in self.worst]
        plain = {"rules": self.rules.to_dict(), "by_hand_size": sizes, "worst": worst}
        return vars(self) | losses | plain


def regret(
    bot: BotLike,
    rules: RulesLike = None,
    *,
    matches: int = 20,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    worst: int = 5,
    progress: Callable[[float], None] | None = None,
) -> Regret:
    """Have `bot` play every seat of some matches, and search each of its moves for a better one.

    `deals` is the search's budget, and `worst` is how many of the costliest lapses to keep.
    """
    rules = load_rules(rules)
    seed = read_seed(seed)
    matches = whole_between("matches", matches, 2, MAX_MATCHES)
    budget = Budget(whole_between("deals", deals, 1, MAX_SEARCH_DEALS))
    worst = whole_between("worst", worst, 0, MAX_LISTED)

    costs = np.zeros((matches, 2, MAX_HAND + 1))  # by cards or bids, and by hand size
    listed: list[Lapse] = []
    decisions = disagreements = 0
    with open_bot(bot) as player:
        require_searchable(player)
        env = BatchEnv(rules, 1, seed=seed, skip_forced=True)
        for match in range(matches):
            env.reset(matches=[match])
            while not env.done[0]:
                position = env.views()
                Seating(env).take_turns(player, np.array([0]))
                decisions += 1
                if lapse := _lapse(player, position, budget, seed):
                    disagreements += 1
                    costs[match, int(lapse.view.bidding), lapse.view.hand_size] += lapse.cost
                    listed.append(lapse)
            listed = heapq.nlargest(worst, listed, key=lambda each: each.cost - each.error)
            if progress:
                progress((match + 1) / matches)

    costs /= rules.players
    return Regret(
        player.name,
        rules,
        matches,
        budget.deals,
        seed,
        decisions,
        disagreements,
        total=_loss(costs),
        bids=_loss(costs[:, 1]),
        cards=_loss(costs[:, 0]),
        by_hand_size={size: _loss(costs[:, :, size]) for size in sorted(set(rules.hand_sizes))},
        worst=listed,
    )


def _lapse(bot: Bot, position: ViewBatch, budget: Budget, seed: int) -> Lapse | None:
    """One search chooses and another prices, as a choice looks best on the deals that made it."""
    view = position[0]
    models = [model_of(bot)] * view.rules.players
    (move,) = bot.act(position)
    choosing = Search(position, models, budget, seed, for_margin=True)
    better = choosing.choose()
    if choosing.are_equal(move, better):
        return None
    pricing = Search(
        position, models, Budget(max(budget.deals, DEFAULT_DEALS)), ~seed, for_margin=True
    )
    gain = pricing.gain(Measure.MARGIN, better, move)
    return Lapse(view, view.move_named(move), view.move_named(better), gain.mean, gain.error)


def _loss(costs: Floats) -> Loss:
    by_match = costs.reshape(len(costs), -1).sum(axis=1)
    return Loss(float(by_match.mean()), half_width(by_match))
