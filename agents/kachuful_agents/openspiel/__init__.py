"""One hand of Kachuful as an OpenSpiel game, and bots as its policies. Importing registers it."""

from kachuful_agents.openspiel.game import make_game
from kachuful_agents.openspiel.policies import as_bot, as_policy

__all__ = ["as_bot", "as_policy", "make_game"]
