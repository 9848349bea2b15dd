"""The game's errors in the words of the page, which never shows a name from the code."""

import re

from kachuful_env import KachufulError

LABELS = {
    "preset": "Preset",
    "players": "Seats",
    "schedule": "Hand sizes",
    "max_hand": "Largest hand",
    "scoring": "Scoring",
    "hook": "Screw the dealer",
    "hook_from": "From hands of",
    "trumps": "Trumps",
    "must_trump": "If you can't follow",
    "first_lead": "First lead",
    "suits": "Suits",
    "extra_suits": "Extra suits",
    "lowest_number": "Lowest number",
    "highest_number": "Highest number",
    "ranks": "Ranks",
    "decks": "Decks",
    "rank_order": "Rank order",
    "target_score": "First to",
    "made": "Made bid",
    "per_bid": "Plus, per trick bid",
    "zero_bid": "Made bid of 0",
    "per_trick": "Any trick taken",
    "per_miss": "Off, per trick missed",
    "if_made": "If made",
    "if_missed": "If missed",
}
"""What the lobby calls each rule option, and each term and formula of a scoring."""

NOT_NOW = "The host said not now. You can ask again, or join once this match is over."

_NAME = "|".join(LABELS)
_PATH = re.compile(rf"^(?:({_NAME}): )+")
_QUOTED_OR_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|\w+_\w+')


def in_plain_words(error: KachufulError) -> str:
    """`target_score: must be …` becomes `First to: must be …`. What was typed stays as it is."""
    text = _PATH.sub(lambda path: f"{LABELS[path[1]]}: ", str(error))
    text = _QUOTED_OR_NAME.sub(lambda found: LABELS.get(found[0], found[0]), text)
    text = re.sub(r"^seat \d+ can't", "You can't", text)
    return text if text.endswith((".", "?")) else f"{text}."
