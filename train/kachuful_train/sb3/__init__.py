"""Stable-Baselines3 as a second trainer. It is an extra, imported only when it is used."""

from kachuful_train.sb3.checkpoint import sb3_config_to_resume
from kachuful_train.sb3.config import load_sb3_config
from kachuful_train.sb3.extra import sb3_vec_env
from kachuful_train.sb3.trainer import train_sb3

__all__ = ["load_sb3_config", "sb3_config_to_resume", "sb3_vec_env", "train_sb3"]
