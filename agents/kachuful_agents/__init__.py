"""Bots for Kachuful, and the arena that measures them. Nothing here loads torch.

The names in `__all__` are the public interface; submodules are not.
"""

from kachuful_agents.arena import Evaluation, evaluate
from kachuful_agents.bot import Bot, BotError, Move, SimpleBot
from kachuful_agents.loading import load_bot

__all__ = ["Bot", "BotError", "Evaluation", "Move", "SimpleBot", "evaluate", "load_bot"]
