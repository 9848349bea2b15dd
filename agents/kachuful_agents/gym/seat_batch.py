"""One seat at each of many tables, with bots in the others: the vector environments' core."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kachuful_agents.arena import Seating
from kachuful_agents.bots import SELF_PLAY, BotError, League, OpponentsLike, StatefulBot
from kachuful_agents.gym.forfeit import ForfeitStreak, forfeit, hands_to_come, raises
from kachuful_env import BatchEnv, KachufulError, Step, load_rules
from kachuful_env.engine import Bools, Floats, Ints
from kachuful_env.envs import RewardFunction
from kachuful_env.render import RENDER_MODES, render
from kachuful_env.rules import RulesLike
from kachuful_env.support import IllegalMoveError, choice, counted, whole_between

LEARNER = 0
"""The learner's seat. The first dealer is random and observations are relative, so any would do."""

_NO_LIMIT = 2**62


def league_of(opponents: OpponentsLike) -> League:
    league = League(opponents)
    if not league.bots:
        raise BotError("opponents: the list is empty")
    return league


class LearnerStep(NamedTuple):
    """What a step did for the learner. Each is `[tables]`."""

    rewards: Floats
    terminated: Bools
    truncated: Bools
    illegal: Bools


class SeatBatch:
    """Tables that each wait for the learner. When to restart one is left to the caller."""

    def __init__(
        self,
        tables: int,
        rules: RulesLike = None,
        *,
        opponents: OpponentsLike = "heuristic",
        reward: str | RewardFunction = "points",
        illegal_action: str = "terminate",
        episode: str = "match",
        skip_forced: bool = False,
        record: bool = False,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **fields: Any,
    ) -> None:
        self.rules = load_rules(rules, **fields)
        self._one_hand = choice(episode, ("match", "hand")) == "hand"
        self.render_mode = render_mode and choice(render_mode, RENDER_MODES)
        if render_mode and self._one_hand:
            raise KachufulError('render_mode: draws whole matches, so it needs episode="match"')
        self._most_steps = _NO_LIMIT
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to say so
            self._most_steps = whole_between("max_episode_steps", max_episode_steps, 1, _NO_LIMIT)
        self.env = env = BatchEnv(
            self.rules,
            tables,
            reward=reward,
            episode=episode,
            skip_forced=skip_forced,
            record=record or bool(render_mode),
        )
        self._reward = reward
        self._raises = raises(illegal_action)
        self._streak = ForfeitStreak()
        self._rng = np.random.default_rng(env.seed)
        self._started = False
        self._owed = np.zeros(len(env))
        self._hands, self._steps = np.zeros((2, len(env)), np.int64)
        self.masks = np.zeros((len(env), env.encoding.actions), np.bool_)
        """The legal actions, as of the last `observe`."""
        self.opponents = league_of(opponents)
        self._seated = self._draw(len(env))
        self._seating = Seating(env)

    @property
    def seated(self) -> Ints:
        """`[tables, seats]`: a copy of each bot's position in `opponents`; -1 for the learner."""
        return self._seated.copy()

    def redraw_opponents(self) -> None:
        """Fill every seat afresh, at once, after a change to `opponents`.

        A bot with a memory neither leaves a match nor joins one that has begun.
        """
        drawn = self._draw(len(self.env))
        bots = self.opponents.bots
        stateful = [place for place, bot in enumerate(bots) if isinstance(bot, StatefulBot)]
        stays = np.isin(self._seated, stateful) | np.isin(drawn, stateful)
        self._seated = np.where(stays, self._seated, drawn)

    def reset(self, seed: int | None = None, rows: Ints | None = None) -> None:
        """Restart `rows`, by default every table; with a seed, on its first matches."""
        rows = np.arange(len(self.env)) if rows is None else rows
        if not self._started and len(rows) < len(self.env):
            raise KachufulError("the first reset() must be of every table")
        if seed is not None:
            self.env.reset([], seed=seed)
            self._rng = np.random.default_rng(self.env.seed)
        self._started = True
        self.restart(rows)

    def restart(self, rows: Ints) -> None:
        """Start new episodes, and play on to the learner's first decision in each."""
        while len(rows):
            self.env.reset(rows)
            self._seated[rows] = self._draw(len(rows))
            self._seating.seat(self.opponents.bots, self._seated[rows], rows)
            self._owed[rows] = self._hands[rows] = self._steps[rows] = 0
            self._let_opponents_move(rows)
            # When forced moves are skipped, a hooked dealer with one card has no decision at all.
            rows = rows[self.env.done[rows]]

    def observe(self, rows: Ints | None = None) -> Floats:
        """The learner's observations, which also brings `masks` up to date."""
        observations, masks = self.env.observe(rows, LEARNER)
        self.masks[slice(None) if rows is None else rows] = masks
        if rows is None and self.render_mode == "human":
            self.render()  # every step and reset ends by observing all tables
        return observations

    def render(self) -> list[Any]:
        """A frame for each table."""
        if self.render_mode is None:
            raise KachufulError("render() needs a render_mode, given when the env is made")
        return [render(self.env.match(row), self.render_mode) for row in range(len(self.env))]

    def step(self, actions: ArrayLike, moving: Bools | None = None) -> LearnerStep:
        """Act at the `moving` tables, by default all, and play on to the next decisions."""
        env = self.env
        chosen = self._read(actions)
        if moving is None:
            moving = np.ones(len(env), np.bool_)
        known = (chosen >= 0) & (chosen < env.encoding.actions)
        illegal = moving & ~(known & self.masks[np.arange(len(env)), chosen * known])
        for row in np.flatnonzero(illegal):
            self._refuse(int(row), int(chosen[row]))
        rows = np.flatnonzero(moving & ~illegal)
        self._collect(self._seating.step(chosen[rows], rows), rows)
        self._let_opponents_move(rows)

        rewards = self._owed * moving
        self._owed = self._owed * ~moving
        self._steps += moving
        terminated = illegal | (moving & env.done & ~env.truncated)
        truncated = moving & (env.truncated | (self._steps >= self._most_steps))
        self._streak.count(int((terminated | truncated).sum()), int(illegal.sum()))
        return LearnerStep(rewards, terminated, truncated, illegal)

    def _read(self, actions: ArrayLike) -> Ints:
        if not self._started:
            raise KachufulError("call reset() first")
        array = np.asarray(actions)
        tables = len(self.env)
        if array.shape != (tables,) or array.dtype.kind not in "iu":
            raise KachufulError(
                f"actions must be {counted(tables, 'whole number')}, one for each table, "
                f"not {array.dtype} of shape {array.shape}"
            )
        return array

    def _refuse(self, row: int, action: int) -> None:
        view = self.env.views([row])[0]
        if self._raises:
            raise IllegalMoveError(f"table {row}: {self.env.encoding.refusal(action, view)}")
        sizes = [view.hand_size] if self._one_hand else hands_to_come(self.rules, self._hands[row])
        self._owed[row] += forfeit(self.rules, self._reward, sizes)

    def _let_opponents_move(self, rows: Ints) -> None:
        env = self.env
        while True:
            rows = rows[(env.turn[rows] != LEARNER) & ~env.done[rows]]
            if not len(rows):
                return
            movers = self._seated[rows, env.turn[rows]]
            for place, bot in enumerate(self.opponents.bots):
                theirs = rows[movers == place]
                if len(theirs):
                    self._collect(self._seating.take_turns(bot, theirs), theirs)

    def _collect(self, step: Step, rows: Ints) -> None:
        self._owed[rows] += step.rewards[:, LEARNER]
        self._hands[rows] += step.hand_size > 0

    def _draw(self, tables: int) -> Ints:
        places = self.opponents.draw(self._rng, tables, self.rules.players)
        places[:, LEARNER] = SELF_PLAY
        return places
