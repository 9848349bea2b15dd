"""Games small enough to write out whole: a bot's exact exploitability, and solving by CFR+."""

from kachuful_agents.exact.responding import Exploitability, exploitability
from kachuful_agents.exact.solving import DEFAULT_TARGET, Point, Solution, solve
from kachuful_agents.exact.tree import Tree, require_one_hand

__all__ = [
    "DEFAULT_TARGET",
    "Exploitability",
    "Point",
    "Solution",
    "Tree",
    "exploitability",
    "require_one_hand",
    "solve",
]
