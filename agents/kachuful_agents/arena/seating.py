"""Bots at the tables of a `BatchEnv`."""

from collections.abc import Callable, Sequence

import numpy as np

from kachuful_agents.bots import Bot, BotError, StatefulBot, ask, fresh_for_seat, notify_hand_end
from kachuful_env import BatchEnv, IllegalMoveError, Step
from kachuful_env.engine import Ints


class Seating:
    """Makes a batch's moves, and keeps a fresh `StatefulBot` for each seat that has one.

    Every move must be made through it, so that those bots are told when a hand ends.
    """

    def __init__(self, env: BatchEnv) -> None:
        self._env = env
        self._fresh: dict[int, dict[int, StatefulBot]] = {}  # by table, then by seat

    def seat(self, bots: Sequence[Bot], places: Ints, rows: Ints) -> None:
        """Begin matches at `rows`. `places` is `[rows, seats]`: positions in `bots`, or below 0."""
        if self._fresh:
            for row in rows.tolist():
                self._fresh.pop(row, None)
        for place, bot in enumerate(bots):
            if isinstance(bot, StatefulBot):
                exists = np.arange(places.shape[1]) < np.asarray(self._env.players)[rows, None]
                for index, seat in np.argwhere((places == place) & exists).tolist():
                    self._fresh.setdefault(int(rows[index]), {})[seat] = fresh_for_seat(bot)

    def take_turns(self, bot: Bot, rows: Ints) -> Step:
        """Have a bot move where it is to, and blame it by name for an illegal move."""
        try:
            return self.play(self.moves(bot, rows), rows)
        except IllegalMoveError as error:
            raise BotError(f"{bot.name}: played illegally: {error}") from None

    def play(self, moves: Ints, rows: Ints) -> Step:
        """As `BatchEnv.play`."""
        return self._advance(BatchEnv.play, moves, rows)

    def step(self, actions: Ints, rows: Ints) -> Step:
        """As `BatchEnv.step`."""
        return self._advance(BatchEnv.step, actions, rows)

    def moves(self, bot: Bot, rows: Ints) -> Ints:
        """What a bot would do at tables where it is to move."""
        views = self._env.views(rows)
        if isinstance(bot, StatefulBot):
            asked = zip(np.asarray(rows).tolist(), views, strict=True)
            return np.array([ask(self._fresh[row][view.seat], view) for row, view in asked])
        moves = np.asarray(bot.act(views))
        if moves.shape != (len(views),) or moves.dtype.kind not in "iu":
            raise IllegalMoveError(
                f"act must return a whole number for each of {len(views)} views, "
                f"not {moves.dtype} of shape {moves.shape}"
            )
        return moves

    def _advance(
        self, advance: Callable[[BatchEnv, Ints, Ints], Step], moves: Ints, rows: Ints
    ) -> Step:
        if not self._fresh or not len(rows):
            return advance(self._env, moves, rows)
        # A table deals its next hand at once, so only a copy that stops can show how this one ends.
        stopping = self._env.clone(rows, episode="hand")
        step = advance(self._env, moves, rows)
        ended = np.flatnonzero(np.asarray(step.hand_size))
        if len(ended):
            advance(stopping, np.asarray(moves)[ended], ended)
            tables = np.asarray(rows)
            done = np.asarray(step.done)
            for index in ended:
                for seat, bot in self._fresh.get(tables[index], {}).items():
                    notify_hand_end(bot, stopping.views([index], seat)[0], done[index])
        return step
