"""Bots for Kachuful, the arena that measures them, and the Gymnasium environment.

The names in `__all__` are the public interface; submodules are not. Nothing here loads torch.
"""

import gymnasium

from kachuful_agents.arena import evaluate
from kachuful_agents.bot import Bot, BotError, Move, SimpleBot
from kachuful_agents.loading import load_bot
from kachuful_agents.round_robin import tournament
from kachuful_agents.standings import Tournament
from kachuful_agents.tally import Evaluation

__all__ = [
    "Bot",
    "BotError",
    "Evaluation",
    "Move",
    "SimpleBot",
    "Tournament",
    "evaluate",
    "load_bot",
    "tournament",
]

gymnasium.register(
    "Kachuful-v0",
    entry_point="kachuful_agents.gym_env:KachufulGymEnv",
    vector_entry_point="kachuful_agents.gym_vector:KachufulVectorEnv",
)
