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
)
from kachuful_train.config.reading import load_config, read_config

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
    "load_config",
    "read_config",
]
