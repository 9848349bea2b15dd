"""A game's options, its cards as text and its scoring, and the engine's records for them."""

from kachuful_env.rules.cards import EXTRA_SUITS, SUIT_LETTERS, Deck
from kachuful_env.rules.options import PRESETS, Rules, RulesLike, load_rules
from kachuful_env.rules.scoring import SCORINGS, Scoring
from kachuful_env.rules.tables import new_table, new_view, payoffs, read_seed

__all__ = [
    "EXTRA_SUITS",
    "PRESETS",
    "SCORINGS",
    "SUIT_LETTERS",
    "Deck",
    "Rules",
    "RulesLike",
    "Scoring",
    "load_rules",
    "new_table",
    "new_view",
    "payoffs",
    "read_seed",
]
