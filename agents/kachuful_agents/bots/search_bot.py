"""Search on top of another bot; and `master`, which also learns how its rivals play."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from kachuful_agents.bots.base import Bot, BotError, ValueArrays
from kachuful_agents.bots.heuristic import HeuristicBot
from kachuful_agents.bots.points_bot import PointsBot, behind_points
from kachuful_agents.bots.random_bot import RandomBot
from kachuful_agents.bots.stateful import StatefulBot, require_lone_views
from kachuful_agents.bots.target_score import with_hands_left
from kachuful_agents.search import Budget, Measure, Model, Rivals, Search
from kachuful_env import View, ViewBatch
from kachuful_env.engine import MOVES, Floats, Ints
from kachuful_env.support import whole_between
from kachuful_env.views import view_records

DEFAULT_DEALS = 256
MAX_SEARCH_DEALS = 10_000
_MAX_SECONDS = 60


def read_budget(text: str | None) -> Budget:
    """From a number of deals, or of seconds as in `0.5s`."""
    text = str(DEFAULT_DEALS) if text is None else text.strip().lower()
    if not (timed := re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+))\s*s", text)):
        return Budget(whole_between("search's deals", text, 1, MAX_SEARCH_DEALS))
    if not 0 < float(timed[1]) <= _MAX_SECONDS:
        raise BotError(
            f"search's seconds must be above 0 and at most {_MAX_SECONDS}, not {timed[1]}"
        )
    return Budget(MAX_SEARCH_DEALS, float(timed[1]))


def model_of(bot: Bot) -> Model:
    """A seat that plays exactly as `bot` does."""
    if bot.draws_moves:
        return Model(bot.act_with_probabilities, sharpness=1.0, draws=True)
    return Model(bot.act_with_probabilities)


class SearchBot(Bot):
    """Plays the move that does best on likely deals, with `bot` as its model of every seat."""

    def __init__(self, bot: Bot, budget: Budget, seed: int = 0) -> None:
        self.bot = bot
        self.budget = budget
        self.seed = seed

    def act(self, views: ViewBatch) -> Ints:
        return np.array([search.choose() for search in self._searches(views)], np.int64)

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats | None, ValueArrays]:
        moves = np.zeros(len(views), np.int64)
        points, makes = np.zeros((2, len(views), MOVES))
        win = np.full(len(views), -1.0)
        for row, search in enumerate(self._searches(views)):
            moves[row] = search.choose()
            points[row] = search.means(Measure.POINTS)
            makes[row] = search.means(Measure.MAKES)
            if views[row].hands_left is not None:
                win[row] = search.means(Measure.WIN)[moves[row]]
        return moves, None, ValueArrays(points, makes, win)

    def search(self, position: ViewBatch) -> Search:
        """The search of a batch of one view, for a caller who wants more than its move."""
        players = int(view_records(position)["players"][0])
        seat = int(view_records(position)["seat"][0])
        return Search(position, self._models(players, seat), self.budget, self.seed)

    def close(self) -> None:
        self.bot.close()

    def _searches(self, views: ViewBatch) -> Iterator[Search]:
        views = with_hands_left(views)
        return (self.search(views[row : row + 1]) for row in range(len(views)))

    def _models(self, players: int, seat: int) -> Sequence[Model]:
        return [model_of(self.bot)] * players


def behind_search(bot: Bot) -> Bot:
    """The bot that any search and any `:points` were put on."""
    bot = behind_points(bot)
    return behind_search(bot.bot) if isinstance(bot, SearchBot) else bot


def require_searchable(bot: Bot) -> None:
    """A search asks its bot about thousands of imagined views, in no order."""
    require_lone_views(bot)
    bot = behind_points(bot)
    if isinstance(bot, SearchBot):
        raise BotError(f"{bot.name}: search needs a bot that isn't itself a search")


class MasterBot(SearchBot, StatefulBot):
    """Search on the champion, with the model of each rival that its past hands fit best."""

    answers_lone_views = True

    def __init__(self, champion: Bot, budget: Budget, seed: int = 0) -> None:
        super().__init__(champion, budget, seed)
        exact = model_of(champion)
        heuristic = model_of(HeuristicBot())
        self._priors = {
            exact._replace(sharpness=1.0, slip=0.03): 0.3,
            exact: 0.25,
            model_of(PointsBot(champion)): 0.15,
            exact._replace(sharpness=0.5, slip=0.1): 0.1,
            heuristic: 0.1,
            heuristic._replace(slip=0.1): 0.05,
            model_of(RandomBot(seed)): 0.05,
        }
        self._rivals = Rivals(self._priors)

    def fresh(self) -> Self:
        made = copy.copy(self)
        made._rivals = Rivals(self._priors)
        return made

    def choose(self, view: View) -> int | str:
        (number,) = self.act(ViewBatch.of([view]))
        return int(number) if view.bidding else view.hand[number]

    def on_hand_end(self, view: View, points: list[int]) -> None:
        ended = ViewBatch.of([view])
        if view.hands_left is not None:  # the scores as they were while the hand was played
            view_records(ended)["scores"][0, : len(points)] -= points
        self._rivals.watch(ended)

    def _models(self, players: int, seat: int) -> Sequence[Model]:
        own = model_of(self.bot)
        return [own if each == seat else self._rivals.likeliest(each) for each in range(players)]
