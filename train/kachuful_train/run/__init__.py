"""What a run leaves behind: its folder, checkpoints, logs and learning curve."""

from kachuful_train.run.checkpoint import FILE_NAME, Checkpoint, Standing, prefixed
from kachuful_train.run.curve import curve_png
from kachuful_train.run.folder import (
    BOT_NAME,
    CONFIG_NAME,
    RUN_VERSION,
    claimed,
    config_to_resume,
    default_folder,
    describe_run,
    last_checkpoint,
    write_json,
)
from kachuful_train.run.logger import Monitor, warning_once

__all__ = [
    "BOT_NAME",
    "CONFIG_NAME",
    "FILE_NAME",
    "RUN_VERSION",
    "Checkpoint",
    "Monitor",
    "Standing",
    "claimed",
    "config_to_resume",
    "curve_png",
    "default_folder",
    "describe_run",
    "last_checkpoint",
    "prefixed",
    "warning_once",
    "write_json",
]
