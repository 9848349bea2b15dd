"""The environment and the policy in the forms that Stable-Baselines3 takes."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices
from torch import Tensor, nn

from kachuful_agents.gym import SeatBatch
from kachuful_env import KachufulEnv, Rules
from kachuful_env.engine import Bools, Floats, Ints
from kachuful_train.sb3.network import CardNetwork


class KachufulVecEnv(VecEnv):
    """A `SeatBatch` as a `VecEnv`: a finished table restarts within the same step."""

    def __init__(self, seats: SeatBatch, episode: str, reward_scale: float = 1.0) -> None:
        self.seats = seats
        self.rules = seats.rules
        self._reward_scale = reward_scale
        self.render_mode = seats.render_mode
        encoding = seats.env.encoding
        actions = gymnasium.spaces.Discrete(encoding.actions)
        observations: Any = encoding.observation_space()
        observations.episode = episode  # for `export_policy`
        super().__init__(len(seats.env), observations, actions)
        self.metadata["render_fps"] = KachufulEnv.metadata["render_fps"]
        self._actions: Ints = np.zeros(0, np.int64)

    @property
    def opponent_names(self) -> list[str]:
        return self.seats.opponents.names

    def reset(self) -> Floats:
        self.seats.reset(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos()
        return self.seats.observe()

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[dict[str, Any]]]:
        rewards, terminated, truncated, illegal = self.seats.step(self._actions)
        done = terminated | truncated
        ended = np.flatnonzero(done)
        infos = self._infos()
        for row, last in zip(ended.tolist(), self.seats.observe(ended), strict=True):
            infos[row] |= {
                "terminal_observation": last,
                "TimeLimit.truncated": bool(truncated[row] and not terminated[row]),
                "illegal_action": bool(illegal[row]),
            }
        self.seats.restart(ended)
        seated = self.seats.seated
        for row in ended.tolist():
            self.reset_infos[row] = {"opponents": seated[row]}
        return self.seats.observe(), (rewards * self._reward_scale).astype(np.float32), done, infos

    def _infos(self) -> list[dict[str, Any]]:
        return [{"opponents": seated} for seated in self.seats.seated]

    def action_masks(self) -> Bools:
        """`[tables, actions]`: true for the legal ones."""
        return self.seats.masks.copy()

    def get_images(self) -> list[Any]:
        return self.seats.render()

    def close(self) -> None:
        self.seats.opponents.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"{attr_name} can't be set: the tables are not separate environments")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the tables have action_masks and render, but no {method_name}")
        results = self.seats.render() if method_name == "render" else self.action_masks()
        return [results[row] for row in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class CardPolicy(MaskableActorCriticPolicy):
    """MaskablePPO's policy around a `CardNetwork`, which brings its own two heads."""

    def __init__(self, *args: Any, rules: Rules, widths: Sequence[int], **kwargs: Any) -> None:
        self._rules = rules
        self._widths = widths
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor = CardNetwork(self._rules, *self._widths)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self.optimizer = torch.optim.Adam(
            self.parameters(), lr_schedule(1), betas=(0.9, 0.99), eps=1e-6, fused=True
        )

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As the base class, which normalises and validates each distribution twice over."""
        logits, values = self.mlp_extractor(obs)
        if action_masks is not None:
            logits = logits + (action_masks.float() - 1) * 1e9
        logs = logits.log_softmax(1)
        return values, logs.gather(1, actions[:, None])[:, 0], -(logits.softmax(1) * logs).sum(1)
