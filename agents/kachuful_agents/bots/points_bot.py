"""Any bot with the standings hidden, so that it plays each hand for its points."""

import numpy as np

from kachuful_agents.bots.base import Bot, ValueArrays
from kachuful_env import ViewBatch
from kachuful_env.engine import NONE, Floats, Ints
from kachuful_env.views import view_records


class PointsBot(Bot):
    """`bot`, shown views as if they gave neither `scores` nor `hands_left`."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.name = bot, f"{bot.name}:points"

    def act(self, views: ViewBatch) -> Ints:
        return self.bot.act(_without_standings(views))

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats | None]:
        return self.bot.act_with_probabilities(_without_standings(views))

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats | None, ValueArrays | None]:
        return self.bot.act_with_values(_without_standings(views))

    def close(self) -> None:
        self.bot.close()


def _without_standings(views: ViewBatch) -> ViewBatch:
    copies = views.take(np.arange(len(views)))
    records = view_records(copies)
    records["scores"], records["hands_left"] = 0, NONE
    return copies
