"""Any bot with the standings hidden, so that it plays each hand for its points."""

from typing import Self

import numpy as np

from kachuful_agents.bots.base import Bot, ValueArrays
from kachuful_agents.bots.stateful import StatefulBot, fresh_for_seat
from kachuful_env import View, ViewBatch
from kachuful_env.engine import NONE, Floats, Ints
from kachuful_env.views import view_records


class PointsBot(Bot):
    """`bot`, shown views as if they gave neither `scores` nor `hands_left`."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.name = f"{bot.name}:points"

    def act(self, views: ViewBatch) -> Ints:
        return self.bot.act(_without_standings(views))

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats | None]:
        return self.bot.act_with_probabilities(_without_standings(views))

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats | None, ValueArrays | None]:
        return self.bot.act_with_values(_without_standings(views))

    def close(self) -> None:
        self.bot.close()


class StatefulPointsBot(StatefulBot):
    """The same for a bot with a memory, which is still told each hand's points."""

    def __init__(self, bot: StatefulBot) -> None:
        self.bot = bot
        self.name = f"{bot.name}:points"

    def fresh(self) -> Self:
        return type(self)(fresh_for_seat(self.bot))

    def choose(self, view: View) -> int | str:
        return self.bot.choose(_without_standings(ViewBatch.of([view]))[0])

    def on_hand_end(self, view: View, points: list[int]) -> None:
        self.bot.on_hand_end(_without_standings(ViewBatch.of([view]))[0], points)

    def on_match_end(self, scores: list[int]) -> None:
        self.bot.on_match_end(scores)

    def close(self) -> None:
        self.bot.close()


def _without_standings(views: ViewBatch) -> ViewBatch:
    copies = views.take(np.arange(len(views)))
    records = view_records(copies)
    records["scores"] = 0
    records["hands_left"] = NONE
    return copies
