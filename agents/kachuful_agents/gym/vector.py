"""The Gymnasium vector environment: many tables on the batch engine, with batched opponents."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from kachuful_agents.gym.seat_batch import SeatBatch
from kachuful_env import KachufulEnv, KachufulError, Match
from kachuful_env.engine import Bools, Floats
from kachuful_env.support import unknown


class KachufulVectorEnv(VectorEnv[Any, Any, Any]):
    """Takes the arguments of `SeatBatch`, and any of Gymnasium's modes of autoreset."""

    metadata = {  # noqa: RUF012
        **{key: KachufulEnv.metadata[key] for key in ("render_modes", "render_fps")},
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise KachufulError(f"autoreset_mode: {unknown(autoreset_mode, modes)}") from None
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._seats = seats = SeatBatch(num_envs, render_mode=render_mode, **options)
        self.num_envs = len(seats.env)
        self.rules = seats.rules
        self.encoding = seats.env.encoding
        self.opponent_names = seats.opponents.names
        self.render_mode = seats.render_mode
        self.single_observation_space = self.encoding.observation_space()
        self.single_action_space = spaces.Discrete(self.encoding.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Restart every table, or those that `options["reset_mask"]` marks.

        After `reset(seed=s)`, table `i` plays match `i` of that seed.
        """
        chosen = np.asarray((options or {}).get("reset_mask", np.ones_like(self._ended)))
        if chosen.shape != self._ended.shape or chosen.dtype != np.bool_:
            raise KachufulError("reset_mask must hold True or False for each table")
        self._seats.reset(seed, np.flatnonzero(chosen))
        super().reset(seed=None if seed is None else int(seed))
        self._ended &= ~chosen
        return self._seats.observe(), self._infos(illegal=np.zeros_like(chosen))

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        """Under `NEXT_STEP`, a table that has just finished ignores its action, and restarts."""
        seats = self._seats
        waiting = np.flatnonzero(self._ended)
        final = {}
        if len(waiting) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise KachufulError(f'table {waiting[0]} has finished; reset it with a "reset_mask"')
        rewards, terminated, truncated, illegal = seats.step(actions, ~self._ended)
        self._ended = terminated | truncated
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final(illegal)
            waiting = np.flatnonzero(self._ended)
            self._ended = np.zeros_like(illegal)
            illegal = np.zeros_like(illegal)
        seats.restart(waiting)
        return seats.observe(), rewards, terminated, truncated, self._infos(illegal) | final

    def action_masks(self) -> Bools:
        """`[tables, actions]`: true for the legal ones."""
        return self._seats.masks.copy()

    def match(self, index: int) -> Match:
        """A copy of one table's match, until the table restarts. It needs `record=True`."""
        return self._seats.env.match(index)

    def render(self) -> tuple[Any, ...]:
        """A frame for each table."""
        return tuple(self._seats.render())

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_seats"):  # Gymnasium 1.1 closes even one whose arguments were refused
            self._seats.opponents.close()

    def _final(self, illegal: Bools) -> dict[str, Any]:
        """What `SAME_STEP` keeps of the episodes that have just ended."""
        rows = np.flatnonzero(self._ended)
        last = np.full(self.num_envs, None)
        for row, observation in zip(rows, self._seats.observe(rows), strict=True):
            last[row] = observation
        final = {"final_obs": last, "final_info": self._infos(illegal, self._ended)}
        return _held_by(self._ended, final)

    def _infos(self, illegal: Bools, tables: Bools | None = None) -> dict[str, Any]:
        infos = {
            "action_mask": self._seats.masks.astype(np.int8),
            "illegal_action": illegal,
            "opponents": self._seats.seated,
        }
        return _held_by(np.ones_like(illegal) if tables is None else tables, infos)


def _held_by(tables: Bools, infos: dict[str, Any]) -> dict[str, Any]:
    """By Gymnasium's convention, `_key` says which tables have `key`."""
    return infos | {f"_{key}": tables.copy() for key in infos}
