"""Search on top of another bot, which stands in for every seat, in the past and in playouts."""

import numpy as np

from kachuful_agents.bots.base import Bot
from kachuful_agents.search import sample_deals
from kachuful_env import BatchEnv, ViewBatch
from kachuful_env.engine import MOVES, NONE, Bools, Floats, Ints

DEFAULT_DEALS = 64
MAX_DEALS = 1000
_OVERSAMPLING = 4
"""Deals weighed for each that may be played out. Most fit the moves seen badly."""
_SLIP = 0.1
"""The chance that a seat moves at random, so that no move rules a deal out."""
_LEAST_WEIGHT = 0.005
"""A deal is dropped once it weighs less than this beside the best. Weighing is most of the work."""
_LEAST_TRIED = 0.01
"""A move that the bot gives less probability is not searched."""
_CAUTION = 1.5
"""The standard errors by which a move must beat the bot's own."""
_DEALS_AT_ONCE = 2048


class SearchBot(Bot):
    """Keeps `bot`'s move unless another gets a clearly better margin from the hand's playouts."""

    def __init__(self, bot: Bot, deals: int = DEFAULT_DEALS, seed: int = 0) -> None:
        self.bot, self.deals, self.seed = bot, deals, seed

    def act(self, views: ViewBatch) -> Ints:
        own, probabilities = self.bot.act_with_probabilities(views)
        moves, tried = np.array(own), views.legal()
        if probabilities is not None:
            tried &= (probabilities >= _LEAST_TRIED) | (np.arange(MOVES) == moves[:, None])
        searched, chunk = np.flatnonzero(tried.sum(axis=1) > 1), _DEALS_AT_ONCE // self.deals
        for start in range(0, len(searched), chunk):
            rows = searched[start : start + chunk]
            moves[rows] = self._search(views.take(rows), moves[rows], tried[rows])
        return moves

    def close(self) -> None:
        self.bot.close()

    def _search(self, views: ViewBatch, own: Ints, tried: Bools) -> Ints:
        deals = sample_deals(views, self.deals * _OVERSAMPLING, seed=self.seed)
        weights = _resample(likelihoods(self.bot, views, deals), self.deals)[:, :, None]
        margins = _margins(self.bot, views, deals, (weights > 0) & tried[:, None])
        gains = weights * (margins - np.take_along_axis(margins, own[:, None, None], axis=2))
        # Were two moves equally good, this would be the standard error of the gain.
        bounds = gains.sum(axis=1) - _CAUTION * np.linalg.norm(gains, axis=1)
        bounds[~tried] = 0
        return np.where(bounds.max(axis=1) > 1e-9, bounds.argmax(axis=1), own)


def likelihoods(bot: Bot, views: ViewBatch, deals: Ints) -> Floats:
    """`[views, deals]`: in proportion to the chance that `bot` makes the other seats' moves."""
    env, seen = BatchEnv.from_views(views, deals, from_start=True), views.arrays()
    made = (seen["bids"] != NONE).sum(axis=1) + (seen["plays"][:, :, 0] != NONE).sum(axis=1)
    owners, logs = np.arange(len(views)).repeat(deals.shape[1]), np.zeros(len(env))
    rows, by_view = np.arange(len(env)), logs.reshape(len(views), -1)
    for step in range(made.max()):
        if not len(rows := rows[made[owners[rows]] > step]):
            break
        then, turn, owner = env.views(rows), env.turn[rows], owners[rows]
        cards = seen["plays"][owner, (step - seen["players"][owner]).clip(0), 1:]
        slots = (then.arrays()["hand"] == cards[:, None]).all(axis=2).argmax(axis=1)
        moves, legal = np.where(then.bidding, seen["bids"][owner, turn], slots), then.legal()
        # Only after a revoke that a front end allowed. The deal keeps the weight that it has.
        possible = legal[np.arange(len(rows)), moves]
        asked = possible & (turn != seen["seat"][owner]) & (legal.sum(axis=1) > 1)
        if asked.any():
            logs[rows[asked]] += np.log(_chances(bot, then.take(asked), moves[asked]))
        dropped = logs[rows] < by_view.max(axis=1)[owner] + np.log(_LEAST_WEIGHT)
        logs[rows[dropped]] = -np.inf
        rows = rows[going_on := possible & ~dropped]
        env.play(moves[going_on], rows)
    relative: Floats = np.exp(by_view - by_view.max(axis=1, keepdims=True))
    return relative


def _chances(bot: Bot, views: ViewBatch, moves: Ints) -> Floats:
    own, probabilities = bot.act_with_probabilities(views)
    meant = own == moves if probabilities is None else probabilities[np.arange(len(moves)), moves]
    chances: Floats = (1 - _SLIP) * meant + _SLIP / views.legal().sum(axis=1)
    return chances


def _resample(weights: Floats, draws: int) -> Floats:
    """Each deal's share of so many evenly spaced draws (systematic resampling)."""
    ends = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    shares: Floats = np.diff(np.round(ends * draws), axis=1, prepend=0) / draws
    return shares


def _margins(bot: Bot, views: ViewBatch, deals: Ints, wanted: Bools) -> Floats:
    """`[views, deals, MOVES]`: where `wanted`, the seat's margin once `bot` has played on."""
    view, deal, moves = np.nonzero(wanted)
    positions = BatchEnv.from_views(views, deals, reward="margin", skip_forced=True)
    env = positions.clone(view * deals.shape[1] + deal)
    seats, rewards = env.turn, env.play(moves).rewards
    while len(rows := np.flatnonzero(~env.done)):
        rewards[rows] += env.play(bot.act(env.views(rows)), rows).rewards
    margins = np.zeros(wanted.shape)
    margins[wanted] = rewards[np.arange(len(env)), seats]
    return margins
