"""Any bot with the standings hidden, so that it plays each hand for its points."""

from typing import Self

from kachuful_agents.bots.base import Bot, ValueArrays
from kachuful_agents.bots.stateful import StatefulBot, fresh_for_seat
from kachuful_agents.search import without_standings
from kachuful_env import View, ViewBatch
from kachuful_env.engine import Floats, Ints


class PointsBot(Bot):
    """`bot`, shown views as if they gave neither `scores` nor `hands_left`."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.name = f"{bot.name}:points"
        self.draws_moves = bot.draws_moves

    def act(self, views: ViewBatch) -> Ints:
        return self.bot.act(without_standings(views))

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats | None]:
        return self.bot.act_with_probabilities(without_standings(views))

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats | None, ValueArrays | None]:
        return self.bot.act_with_values(without_standings(views))

    def close(self) -> None:
        self.bot.close()


class StatefulPointsBot(PointsBot, StatefulBot):
    """The same for a bot with a memory, which is still told each hand's points."""

    bot: StatefulBot

    def __init__(self, bot: StatefulBot) -> None:
        super().__init__(bot)
        self.answers_lone_views = bot.answers_lone_views

    def fresh(self) -> Self:
        return type(self)(fresh_for_seat(self.bot))

    def choose(self, view: View) -> int | str:
        return self.bot.choose(without_standings(ViewBatch.of([view]))[0])

    def on_hand_end(self, view: View, points: list[int]) -> None:
        self.bot.on_hand_end(without_standings(ViewBatch.of([view]))[0], points)

    def on_match_end(self, scores: list[int]) -> None:
        self.bot.on_match_end(scores)


def for_points(bot: Bot) -> Bot:
    """`bot` with the standings hidden, and with its memory if it has one."""
    return StatefulPointsBot(bot) if isinstance(bot, StatefulBot) else PointsBot(bot)


def behind_points(bot: Bot) -> Bot:
    """The bot that any `:points` was put on."""
    return behind_points(bot.bot) if isinstance(bot, PointsBot) else bot
