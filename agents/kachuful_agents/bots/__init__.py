"""Players: the built-in ones, bot files and outside programs, and loading any by name."""

from kachuful_agents.bots.base import (
    Bot,
    BotError,
    Move,
    SimpleBot,
    ValueArrays,
    Values,
    moves_of,
    sample_moves,
    varies_by_deal,
    within_legal,
)
from kachuful_agents.bots.command_bot import DEFAULT_TIMEOUT, MAX_LINE_BYTES, CommandBot
from kachuful_agents.bots.league import SELF_PLAY, League, OpponentsLike
from kachuful_agents.bots.loading import (
    BUILT_IN_BOTS,
    SHIPPED_BOTS,
    SHIPPED_WEIGHTS,
    BotLike,
    load_bot,
    open_bot,
    open_bots,
    shipped_file,
)
from kachuful_agents.bots.onnx_bot import OnnxBot, UnplayableError
from kachuful_agents.bots.points_bot import PointsBot, behind_points, for_points
from kachuful_agents.bots.search_bot import (
    DEFAULT_DEALS,
    MAX_SEARCH_DEALS,
    SearchBot,
    behind_search,
    model_of,
    require_searchable,
)
from kachuful_agents.bots.solved_bot import SolvedBot, position_key, rules_key, solved_file
from kachuful_agents.bots.stateful import (
    MatchSeating,
    StatefulBot,
    ask,
    fresh_for_seat,
    notify_hand_end,
    require_lone_views,
)
from kachuful_agents.bots.target_score import with_hands_left

__all__ = [
    "BUILT_IN_BOTS",
    "DEFAULT_DEALS",
    "DEFAULT_TIMEOUT",
    "MAX_LINE_BYTES",
    "MAX_SEARCH_DEALS",
    "SELF_PLAY",
    "SHIPPED_BOTS",
    "SHIPPED_WEIGHTS",
    "Bot",
    "BotError",
    "BotLike",
    "CommandBot",
    "League",
    "MatchSeating",
    "Move",
    "OnnxBot",
    "OpponentsLike",
    "PointsBot",
    "SearchBot",
    "SimpleBot",
    "SolvedBot",
    "StatefulBot",
    "UnplayableError",
    "ValueArrays",
    "Values",
    "ask",
    "behind_points",
    "behind_search",
    "for_points",
    "fresh_for_seat",
    "load_bot",
    "model_of",
    "moves_of",
    "notify_hand_end",
    "open_bot",
    "open_bots",
    "position_key",
    "require_lone_views",
    "require_searchable",
    "rules_key",
    "sample_moves",
    "shipped_file",
    "solved_file",
    "varies_by_deal",
    "with_hands_left",
    "within_legal",
]
