"""Players: the built-in ones, bot files and outside programs, and loading any by name."""

from kachuful_agents.bots.base import Bot, BotError, Move, SimpleBot, moves_of
from kachuful_agents.bots.command_bot import DEFAULT_TIMEOUT, MAX_LINE_BYTES
from kachuful_agents.bots.league import SELF_PLAY, League, OpponentsLike
from kachuful_agents.bots.loading import (
    BUILT_IN_BOTS,
    SHIPPED_BOTS,
    BotLike,
    is_built_in,
    load_bot,
    shipped_file,
)
from kachuful_agents.bots.onnx_bot import UnplayableError

__all__ = [
    "BUILT_IN_BOTS",
    "DEFAULT_TIMEOUT",
    "MAX_LINE_BYTES",
    "SELF_PLAY",
    "SHIPPED_BOTS",
    "Bot",
    "BotError",
    "BotLike",
    "League",
    "Move",
    "OpponentsLike",
    "SimpleBot",
    "UnplayableError",
    "is_built_in",
    "load_bot",
    "moves_of",
    "shipped_file",
]
