"""A game's options, its cards as text and its scoring, and the engine's records for them."""

from kachuful_env.rules.cards import EXTRA_SUITS, SUIT_LETTERS, Deck
from kachuful_env.rules.formulas import MAX_PAYOFF, Formulas
from kachuful_env.rules.options import FIRST_LEADS, PRESETS, Rules, RulesLike, load_rules
from kachuful_env.rules.scoring import SCORINGS, Scoring
from kachuful_env.rules.tables import (
    new_tables,
    new_view,
    payoffs,
    payoffs_of,
    read_seed,
    set_payoff,
)

__all__ = [
    "EXTRA_SUITS",
    "FIRST_LEADS",
    "MAX_PAYOFF",
    "PRESETS",
    "SCORINGS",
    "SUIT_LETTERS",
    "Deck",
    "Formulas",
    "Rules",
    "RulesLike",
    "Scoring",
    "load_rules",
    "new_tables",
    "new_view",
    "payoffs",
    "payoffs_of",
    "read_seed",
    "set_payoff",
]
