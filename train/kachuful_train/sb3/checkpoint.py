"""An SB3 run's state as safetensors, in place of SB3's own pickles."""

from pathlib import Path

from kachuful_train.run import CONFIG_NAME, SB3_CHECKPOINT_NAME, Checkpoint, require_run
from kachuful_train.sb3.config import Sb3Config, load_sb3_config


class Sb3Checkpoint(Checkpoint):
    """Under a name of its own, since nothing else can start from its weights."""

    file_name = SB3_CHECKPOINT_NAME
    header_key = "kachuful.sb3_checkpoint"
    config_class = Sb3Config


def sb3_config_to_resume(folder: Path, overrides: list[str]) -> Sb3Config:
    """The run's own config, with any overrides."""
    require_run(folder, Sb3Checkpoint)
    return load_sb3_config(folder / CONFIG_NAME, overrides)
