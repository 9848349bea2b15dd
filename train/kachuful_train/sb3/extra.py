"""The way in to Stable-Baselines3, an extra that is imported only when it is used."""

import importlib.util
from typing import TYPE_CHECKING, Any

from kachuful_agents.gym import SeatBatch
from kachuful_env import KachufulError

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def require_sb3() -> None:
    for name in ("stable_baselines3", "sb3_contrib"):
        if importlib.util.find_spec(name) is None:
            raise KachufulError(
                f'{name} is not installed; run `pip install ".[sb3]"` in a clone of Kachuful'
            )


def sb3_vec_env(num_envs: int, *, episode: str = "match", **options: Any) -> "VecEnv":
    """A native `VecEnv` with action masks. `options` are those of the Gymnasium vector env."""
    require_sb3()
    from kachuful_train.sb3.adapters import KachufulVecEnv

    return KachufulVecEnv(SeatBatch(num_envs, episode=episode, **options), episode)
