"""Training Kachuful bots by PPO self-play, and exporting them.

The names in `__all__` are the public interface; submodules are not.
"""

from kachuful_train.config import NetworkConfig, load_config
from kachuful_train.exploiting import Exploit, exploit
from kachuful_train.exporting import export, export_policy, load_model
from kachuful_train.features import Tokens
from kachuful_train.models import Network, Prediction
from kachuful_train.ppo import Decisions, Minibatch
from kachuful_train.run import Result, StopTraining
from kachuful_train.sb3 import sb3_vec_env
from kachuful_train.sweeping import Variant, judge, sweep
from kachuful_train.trainer import train

__all__ = [
    "Decisions",
    "Exploit",
    "Minibatch",
    "Network",
    "NetworkConfig",
    "Prediction",
    "Result",
    "StopTraining",
    "Tokens",
    "Variant",
    "exploit",
    "export",
    "export_policy",
    "judge",
    "load_config",
    "load_model",
    "sb3_vec_env",
    "sweep",
    "train",
]
