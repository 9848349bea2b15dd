"""The bot protocol as JSON Schemas, for the HTTP server's OpenAPI page and for `docs/contract/`."""

from typing import Any

from kachuful_env.engine import MAX_HAND, MAX_PLAYERS
from kachuful_env.rules import (
    EXTRA_SUITS,
    FIRST_LEADS,
    MAX_PAYOFF,
    PRESETS,
    SCORINGS,
    SUIT_LETTERS,
    Formulas,
    Rules,
    Scoring,
)
from kachuful_env.support import Settings
from kachuful_env.views import REQUIRED

Schema = dict[str, Any]


def _whole(low: int, high: int, *, null: bool = False) -> Schema:
    return {"type": ["integer", "null"] if null else "integer", "minimum": low, "maximum": high}


def _by_seat(item: Schema) -> Schema:
    return {"type": "array", "items": item, "minItems": 2, "maxItems": MAX_PLAYERS}


def _by_count(item: Schema) -> Schema:
    return {"type": "array", "items": item, "minItems": 2, "maxItems": MAX_HAND + 1}


def _or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def _about(text: str, schema: Schema) -> Schema:
    return {"description": text} | schema


def _fields(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _declared(model: type[Settings], name: str) -> Schema:
    """The schema of a switch or of a bounded whole number."""
    field = model.model_fields[name]
    if field.annotation is bool:
        return {"type": "boolean"}
    return _whole(*model.bounds()[name], null=field.default is None)


_RANK = "([2-9]|1[0-9]|20|[JQKA])"
_CARD = {"type": "string", "pattern": f"^{_RANK}({'|'.join(SUIT_LETTERS.values())})$"}
_SEAT = _whole(0, MAX_PLAYERS - 1)
_RANKS = {"type": "array", "items": {"type": "string", "pattern": f"^{_RANK}$"}}
_TERMS = {name: _declared(Scoring, name) for name in Scoring.model_fields}
_FORMULAS = _about(
    "Formulas, which only the Python reader works out. Give the view a payoff instead.",
    _fields({name: {"type": ["string", "integer"]} for name in Formulas.model_fields})
    | {"minProperties": 1},
)
_UNUSED = {"description": "Part of the match's plan, which has no bearing on a view."}
_SHAPES: dict[str, Schema] = {
    "preset": {"enum": list(PRESETS)},
    "scoring": _about(
        "A name or house terms. By default eleven_times_bid, "
        "or tricks_plus_ten under the traditional preset.",
        {"oneOf": [{"enum": list(SCORINGS)}, _fields(_TERMS), _FORMULAS]},
    ),
    "first_lead": {"enum": list(FIRST_LEADS)},
    "extra_suits": {"type": "array", "items": {"enum": list(EXTRA_SUITS)}, "uniqueItems": True},
    "rank_order": _or_null(_RANKS) | {"uniqueItems": True},
    "schedule": _UNUSED,
    "max_hand": _UNUSED,
    "trumps": _UNUSED,
}
"""The rule fields of which a declaration on `Rules` doesn't tell enough."""


def _rule(name: str) -> Schema:
    field = Rules.model_fields[name]
    schema = _about(field.description or "", _SHAPES.get(name) or _declared(Rules, name))
    # A validator that fills in defaults must not override a preset.
    if field.default in (None, ()) or any(name in preset for preset in PRESETS.values()):
        return schema
    return schema | {"default": field.default}


_RULES = _fields({name: _rule(name) for name in Rules.model_fields})

VIEW: Schema = {
    "title": "View",
    "description": "All that the seat to move knows.",
    **_fields(
        {
            "rules": _about("The rule options that differ from the defaults.", _RULES),
            "seat": _about("The seat to move, counted from 0 in the order of play.", _SEAT),
            "dealer": _about("The dealer's seat.", _SEAT),
            "hand_size": _about("The cards dealt to each seat.", _whole(1, MAX_HAND)),
            "trump": _about("Null for no trumps.", {"enum": [*SUIT_LETTERS, None]}),
            "hand": _about(
                "The cards that the seat still holds, in any order.",
                {"type": "array", "items": _CARD, "minItems": 1, "maxItems": MAX_HAND},
            ),
            "bids": _about(
                "By seat; null for a bid still to come.", _by_seat(_whole(0, MAX_HAND, null=True))
            ),
            "plays": _about(
                "Every card of this hand so far, in the order played.",
                {"type": "array", "items": _CARD, "maxItems": MAX_PLAYERS * MAX_HAND},
            ),
            "turned_up": _about("The card shown to decide the trump.", _or_null(_CARD)),
            "scores": _about("Totals by seat.", _or_null(_by_seat(_whole(-(10**9), 10**9)))),
            "hands_left": _about("The hands after this one.", _whole(0, 10**6, null=True)),
            "payoff": _about(
                "This hand's scores, in place of rules.scoring: a row for each bid and a column "
                "for each count of tricks, both from 0 to the hand size.",
                _or_null(_by_count(_by_count(_whole(-MAX_PAYOFF, MAX_PAYOFF)))),
            ),
            "legal": _about(
                "The bids or cards to choose from, where the front end's rules are stricter.",
                {
                    "type": ["array", "null"],
                    "items": {"oneOf": [_whole(0, MAX_HAND), _CARD]},
                    "minItems": 1,
                },
            ),
        }
    ),
    "required": list(REQUIRED),
    "examples": [
        {
            "rules": {"players": 4, "scoring": "ten_plus_bid"},
            "seat": 2,
            "dealer": 0,
            "hand_size": 3,
            "trump": "spades",
            "hand": ["QS", "4H", "AH"],
            "bids": [2, 1, 1, 0],
            "plays": ["9H"],
        }
    ],
}

_CHANCE = {"type": "number", "minimum": 0, "maximum": 1}


def _by_move(text: str, figure: Schema) -> Schema:
    return _about(f"By legal move, {text}.", {"type": "object", "additionalProperties": figure})


_VALUES = {
    "description": "What the bot expects, from a bot that can say.",
    "type": "object",
    "properties": {
        "points": _by_move("the points to expect from this hand", {"type": "number"}),
        "makes": _by_move("the chance of making the bid", _CHANCE),
        "win": _about("The chance of winning the match, if the view has hands_left.", _CHANCE),
    },
    "required": ["points", "makes"],
}

MOVE: Schema = {
    "title": "Move",
    "description": "A bid while the bidding goes on, and then a card.",
    "type": "object",
    "properties": {
        "bid": _whole(0, MAX_HAND),
        "card": _CARD,
        "probabilities": _by_move("from a bot that has them", _CHANCE),
        "values": _VALUES,
    },
    "oneOf": [{"required": ["bid"]}, {"required": ["card"]}],
    "examples": [{"card": "AH", "probabilities": {"4H": 0.25, "AH": 0.75}}],
}

ERROR: Schema = {
    "title": "Error",
    "type": "object",
    "properties": {
        "error": _about("What is wrong, naming the field at fault.", {"type": "string"}),
        "index": _about("Over HTTP, which view of a list it is in.", {"type": "integer"}),
    },
    "required": ["error"],
    "examples": [{"error": "seat: it is not seat 3's turn, but seat 2's"}],
}

REPLY: Schema = {"title": "Reply", "oneOf": [MOVE, ERROR]}
