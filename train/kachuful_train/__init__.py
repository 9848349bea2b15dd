"""Training Kachuful bots by PPO self-play, and exporting them.

The names in `__all__` are the public interface; submodules are not.
"""

from kachuful_train.config_file import load_config
from kachuful_train.exploiting import Exploit, exploit
from kachuful_train.exporting import export
from kachuful_train.trainer import Result, train

__all__ = ["Exploit", "Result", "exploit", "export", "load_config", "train"]
