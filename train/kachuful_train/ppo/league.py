"""Who else sits at the learner's tables: named bots, and snapshots of its past."""

import copy

import numpy as np

from kachuful_agents import Bot, load_bot
from kachuful_env.engine import Ints
from kachuful_train.config import OpponentsConfig
from kachuful_train.models import Model, ModelBot

SELF_PLAY = -1


class League:
    """The opponents of one run."""

    def __init__(self, config: OpponentsConfig) -> None:
        self.config = config
        self.bots = [load_bot(name) for name in config.bots]
        self.snapshots: list[Model] = []

    @property
    def opponents(self) -> list[Bot]:
        return [*self.bots, *map(ModelBot, self.snapshots)]

    def add_snapshot(self, model: Model) -> None:
        if self.config.snapshot_share:
            self.snapshots = [*self.snapshots, copy.deepcopy(model)][-self.config.snapshots :]

    def draw(self, tables: int, rng: np.random.Generator) -> Ints:
        """For each table an index into `opponents`, or `SELF_PLAY`."""
        shares = [self.config.bot_share / len(self.bots) for _ in self.bots]
        shares += [self.config.snapshot_share / len(self.snapshots) for _ in self.snapshots]
        drawn = np.searchsorted(np.cumsum(shares), rng.random(tables), side="right")
        return np.where(drawn < len(shares), drawn, SELF_PLAY)

    def close(self) -> None:
        for bot in self.bots:
            bot.close()
