"""The Gymnasium vector environment: many tables on the batch engine, with batched opponents."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from kachuful_agents.gym.seat_batch import SeatBatch
from kachuful_env import KachufulError, Match
from kachuful_env.engine import Bools, Floats


class KachufulVectorEnv(VectorEnv[Any, Any, Any]):
    """Takes the single environment's arguments, and `episode`, `skip_forced` and `record`."""

    metadata = {"render_modes": [], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **options: Any) -> None:
        if render_mode is not None:
            raise KachufulError('to render, give make_vec vectorization_mode="sync"')
        self._seats = seats = SeatBatch(num_envs, **options)
        self.num_envs, self.rules, self.encoding = len(seats.env), seats.rules, seats.env.encoding
        self.single_observation_space = self.encoding.observation_space()
        self.single_action_space = spaces.Discrete(self.encoding.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Restart every table. After `reset(seed=s)`, table `i` plays match `i` of that seed."""
        if options and "reset_mask" in options:
            raise KachufulError("reset_mask is not supported: a finished table restarts by itself")
        self._seats.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._ended[:] = False
        return self._seats.observe(), self._infos(illegal=self._ended.copy())

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        """A table whose episode ended in the last step ignores its action, and restarts."""
        rewards, terminated, truncated, illegal = self._seats.step(actions, ~self._ended)
        self._seats.restart(np.flatnonzero(self._ended))
        self._ended = terminated | truncated
        return self._seats.observe(), rewards, terminated, truncated, self._infos(illegal)

    def action_masks(self) -> Bools:
        """`[tables, actions]`: true for the legal ones."""
        return self._seats.masks.copy()

    def match(self, index: int) -> Match:
        """A copy of one table's match, until the table restarts. It needs `record=True`."""
        return self._seats.env.match(index)

    def close_extras(self, **kwargs: Any) -> None:
        self._seats.opponents.close()

    def _infos(self, illegal: Bools) -> dict[str, Any]:
        infos = {"action_mask": self._seats.masks.astype(np.int8), "illegal_action": illegal}
        # By Gymnasium's convention, `_key` says which tables have `key`.
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}
