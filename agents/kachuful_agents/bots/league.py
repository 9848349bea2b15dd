"""A learner's opponents: fixed bots and snapshots of its own past, and which sits where."""

import contextlib
from collections import Counter, deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from kachuful_agents.bots.base import Bot
from kachuful_agents.bots.loading import BotLike, open_bots
from kachuful_env.engine import Ints

OpponentsLike = BotLike | Sequence[BotLike]

SELF_PLAY = -1
"""Drawn for whatever share the bots and the snapshots leave."""


class League:
    """A bot that is listed twice is loaded once, and drawn twice as often."""

    def __init__(
        self, bots: OpponentsLike, bot_share: float = 1, snapshot_share: float = 0, keep: int = 1
    ) -> None:
        listed: Sequence[Any] = bots if isinstance(bots, list | tuple) else [bots]
        with contextlib.ExitStack() as stack:
            opened = open_bots(stack, listed)
            self._loaded = stack.pop_all()
        self._fixed = list({id(bot): bot for bot in opened}.values())
        self._weights = [count / len(opened) for count in Counter(map(id, opened)).values()]
        self.bot_share = bot_share
        self.snapshot_share = snapshot_share
        self.snapshots: deque[Bot] = deque(maxlen=keep)

    @property
    def bots(self) -> list[Bot]:
        return [*self._fixed, *self.snapshots]

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    def draw(self, rng: np.random.Generator, *shape: int) -> Ints:
        """Positions in `bots`, or `SELF_PLAY`."""
        shares = [self.bot_share * weight for weight in self._weights]
        shares += [self.snapshot_share / len(self.snapshots) for _ in self.snapshots]
        drawn = np.searchsorted(np.cumsum(shares).round(12), rng.random(shape), side="right")
        return np.where(drawn < len(shares), drawn, SELF_PLAY)

    def close(self) -> None:
        """Close the bots that were loaded here; those given as objects stay their owner's."""
        self._loaded.close()
