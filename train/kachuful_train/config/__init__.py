"""What a run can be told, and reading that from a file."""

from kachuful_train.config.fields import (
    Config,
    EvaluationConfig,
    NetworkConfig,
    PpoConfig,
    RunConfig,
    Schedule,
    Scheduled,
    Share,
    Width,
    as_text,
)
from kachuful_train.config.idle import idle_settings, require_effect, without_idle
from kachuful_train.config.reading import load_config, read_config
from kachuful_train.config.scorings import random_scoring

__all__ = [
    "Config",
    "EvaluationConfig",
    "NetworkConfig",
    "PpoConfig",
    "RunConfig",
    "Schedule",
    "Scheduled",
    "Share",
    "Width",
    "as_text",
    "idle_settings",
    "load_config",
    "random_scoring",
    "read_config",
    "require_effect",
    "without_idle",
]
