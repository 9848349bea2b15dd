"""Kachuful (Oh Hell): the rules, a compiled engine, and reinforcement-learning environments.

The names in `__all__` are the public interface; submodules are not.
"""

import pettingzoo

from kachuful_env.envs import BatchEnv, KachufulEnv, Step
from kachuful_env.matches import Deal, Hand, Match, Record, Trick, load_records, save_records
from kachuful_env.rules import Rules, load_rules
from kachuful_env.support import IllegalMoveError, KachufulError, ViewError
from kachuful_env.views import View, ViewBatch

__all__ = [
    "BatchEnv",
    "Deal",
    "Hand",
    "IllegalMoveError",
    "KachufulEnv",
    "KachufulError",
    "Match",
    "Record",
    "Rules",
    "Step",
    "Trick",
    "View",
    "ViewBatch",
    "ViewError",
    "env",
    "load_records",
    "load_rules",
    "raw_env",
    "save_records",
]

env = KachufulEnv
"""Make the PettingZoo environment, with rule fields as keywords."""

raw_env = KachufulEnv
"""PettingZoo's name for the environment without wrappers, of which `env` adds none."""

pettingzoo.register("aec", "kachuful/kachuful-v0", entry_point="kachuful_env:env")
