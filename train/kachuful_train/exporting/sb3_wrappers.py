"""What lies between the environment and a Stable-Baselines3 model: carried, or refused by name."""

import copy
import functools
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import ActionWrapper, ObservationWrapper, Wrapper
from gymnasium.wrappers import FlattenObservation
from torch import Tensor, nn

from kachuful_env import KachufulError, Rules
from kachuful_env.views import encoding_of

_LIBRARIES = ("gymnasium", "stable_baselines3", "sb3_contrib")
"""Their wrappers show by their class or their spaces whether they change what a policy sees."""

_TRIAL_STEPS = 8


class Normalize(nn.Module):
    """`VecNormalize`, with its statistics as they are now."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        seen = wrapper.obs_rms
        self.register_buffer("mean", torch.tensor(seen.mean))
        self.register_buffer("deviation", torch.tensor(seen.var + wrapper.epsilon).sqrt())
        self.limit = float(wrapper.clip_obs)

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations - self.mean) / self.deviation).clamp(-self.limit, self.limit)


def carried_layers(model: Any, rules: Rules) -> list[nn.Module]:
    """What the model's wrappers do to an observation, in order."""
    from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

    env = model.get_env()
    layers = list[nn.Module]()
    while isinstance(env, VecEnvWrapper):
        if type(env) is not VecNormalize:
            _require_harmless(env, env.venv, rules)
        elif env.norm_obs:
            layers.insert(0, Normalize(env))
        env = env.venv
    for wrapper in _single_wrappers(env):
        _require_harmless(wrapper, wrapper.env, rules)
    # A loaded model has lost its wrappers, but not the last observation that they gave it.
    hand = encoding_of(rules).segments["hand"]
    if not layers and model._last_original_obs is not None and (model._last_obs[:, hand] % 1).any():
        raise KachufulError(
            "the model was trained under VecNormalize, which it no longer has; "
            "call model.set_env(VecNormalize.load(...)) first"
        )
    return layers


def _single_wrappers(envs: Any) -> Iterator[Wrapper[Any, Any, Any, Any]]:
    """Those around one of the environments in a `VecEnv`."""
    if hasattr(envs, "remotes") and not envs.closed:  # in other processes, so only classes show
        wrapped = (envs.env_is_wrapped(kind, 0)[0] for kind in (ObservationWrapper, ActionWrapper))
        if any(wrapped) and not envs.env_is_wrapped(FlattenObservation, 0)[0]:
            raise _refusal(f"a wrapper in {envs.env_method('__str__', indices=0)[0]}")
    env = getattr(envs, "envs", [None])[0]
    while isinstance(env, Wrapper):
        yield env
        env = env.env


def _require_harmless(wrapper: Any, inner: Any, rules: Rules) -> None:
    kind = type(wrapper)
    if wrapper.observation_space.shape != inner.observation_space.shape:
        raise _refusal(kind.__name__)
    if kind is not FlattenObservation and isinstance(wrapper, ObservationWrapper | ActionWrapper):
        raise _refusal(kind.__name__)
    if not kind.__module__.startswith(_LIBRARIES):
        try:
            harmless = _passes_observations_on(wrapper, inner, rules)
        except Exception as error:  # the wrapper is anyone's code
            raise _refusal(kind.__name__) from error
        if not harmless:
            raise _refusal(kind.__name__)


def _passes_observations_on(wrapper: Any, inner: Any, rules: Rules) -> bool:
    """Try a copy of the wrapper around fresh environments, so that training's are not touched."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    make = functools.partial(gymnasium.make, "kachuful_agents:Kachuful-v0", rules=rules)
    if isinstance(wrapper, Wrapper):
        envs = outer = DummyVecEnv([lambda: _around(wrapper, inner, make())])
    else:
        envs = DummyVecEnv([make] * wrapper.num_envs)
        outer = _around(wrapper, inner, envs)
    envs.seed(0)
    game = envs.get_attr("unwrapped", 0)[0]
    seen = outer.reset()
    for _ in range(_TRIAL_STEPS):
        if not np.array_equal(seen[0], game.view().observation()[0]):  # type: ignore[index]
            return False
        seen = outer.step(np.argmax(envs.env_method("action_masks"), 1))[0]
    return True


def _around(wrapper: Any, inner: Any, other: Any) -> Any:
    """A copy of the wrapper with `other` inside. SB3's can't be given to `deepcopy` whole."""
    twin = object.__new__(type(wrapper))
    of_class = vars(wrapper).get("class_attributes")
    vars(twin).update(copy.deepcopy(vars(wrapper), {id(inner): other, id(of_class): of_class}))
    return twin


def _refusal(name: str) -> KachufulError:
    return KachufulError(
        f"{name} changes observations or actions, or can't be shown not to, and a bot file carries "
        "only VecNormalize; move the change into the network, or to leave the wrapper out, "
        "export model.policy"
    )
