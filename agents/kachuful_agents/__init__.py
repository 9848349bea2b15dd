"""Bots for Kachuful, the arena that measures them, and the Gymnasium environment.

The names in `__all__` are the public interface; submodules are not. Nothing here loads torch.
"""

import gymnasium

from kachuful_agents.arena import Evaluation, Regret, Tournament, evaluate, regret, tournament
from kachuful_agents.benchmarking import Benchmark, benchmark
from kachuful_agents.bots import (
    Bot,
    BotError,
    Move,
    SimpleBot,
    StatefulBot,
    ValueArrays,
    Values,
    load_bot,
)
from kachuful_agents.data import (
    Dataset,
    load_dataset,
    make_dataset,
    to_action_probabilities,
    to_actions,
    to_moves,
)
from kachuful_agents.exact import Exploitability, Solution, exploitability, solve
from kachuful_agents.search import sample_deals

__all__ = [
    "Benchmark",
    "Bot",
    "BotError",
    "Dataset",
    "Evaluation",
    "Exploitability",
    "Move",
    "Regret",
    "SimpleBot",
    "Solution",
    "StatefulBot",
    "Tournament",
    "ValueArrays",
    "Values",
    "benchmark",
    "evaluate",
    "exploitability",
    "load_bot",
    "load_dataset",
    "make_dataset",
    "regret",
    "sample_deals",
    "solve",
    "to_action_probabilities",
    "to_actions",
    "to_moves",
    "tournament",
]

gymnasium.register(
    "Kachuful-v0",
    entry_point="kachuful_agents.gym.single:KachufulGymEnv",
    vector_entry_point="kachuful_agents.gym.vector:KachufulVectorEnv",
)
