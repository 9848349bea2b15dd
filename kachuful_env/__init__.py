"""Kachuful (Oh Hell): the rules, a compiled engine, and reinforcement-learning environments.

The names in `__all__` are the public interface; submodules are not.
"""

import pettingzoo

from kachuful_env.aec import KachufulEnv
from kachuful_env.batch import BatchEnv, Step
from kachuful_env.errors import IllegalMoveError, KachufulError, ViewError
from kachuful_env.match import Match
from kachuful_env.records import Record, load_records, save_records
from kachuful_env.rules import Rules, load_rules
from kachuful_env.sheet import Deal, Hand, Trick
from kachuful_env.view import View
from kachuful_env.view_batch import ViewBatch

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
    "save_records",
]

env = KachufulEnv
"""Make the PettingZoo environment, with rule fields as keywords."""

pettingzoo.register("aec", "kachuful/kachuful-v0", entry_point="kachuful_env:env")
