"""The bots that a learner plays against, and which of them sits where."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from kachuful_agents.bots.base import Bot, BotError
from kachuful_agents.bots.loading import BotLike, load_bot
from kachuful_env.engine import Ints

OpponentsLike = BotLike | Sequence[BotLike]

LEARNER = 0
"""The learner's seat. The first dealer is random and observations are relative, so any would do."""


class Opponents:
    """A pool of bots. One that is listed twice is loaded once, and drawn twice as often."""

    def __init__(self, bots: OpponentsLike, weights: Sequence[float] | None = None) -> None:
        listed: Sequence[Any] = bots if isinstance(bots, list | tuple) else [bots]
        if not listed:
            raise BotError("opponents: the list is empty")
        keys = [entry if isinstance(entry, str) else id(entry) for entry in listed]
        distinct = dict(zip(keys, listed, strict=True))
        with contextlib.ExitStack() as stack:
            self.bots = [
                entry if isinstance(entry, Bot) else stack.enter_context(load_bot(entry))
                for entry in distinct.values()
            ]
            self._loaded = stack.pop_all()
        totals = np.bincount([list(distinct).index(key) for key in keys], weights)
        self._chances = totals / totals.sum()

    def draw(self, rng: np.random.Generator, *shape: int) -> Ints:
        """Positions in `bots`, one for each seat."""
        return rng.choice(len(self.bots), shape, p=self._chances)

    def close(self) -> None:
        """Close the bots that were loaded here; those given as objects stay their owner's."""
        self._loaded.close()
