"""The bot file's contract: its outputs and metadata, and the rules that it says it knows."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from kachuful_env import KachufulError, Rules, View
from kachuful_env.engine import NONE, Floats, Ints
from kachuful_env.rules import Formulas, payoffs
from kachuful_env.support import check_version, parse_json

FORMAT_VERSION = 1
PORTABLE_KEY = "kachuful.portable"
PORTABLE_VERSION = 1
MAX_FILE_BYTES = 256 * 1024 * 1024
OUTPUTS = ("bid_probabilities", "card_probabilities")
VALUE_OUTPUTS = ("points", "makes", "win")
"""A file has all of these, or is read as having none."""
CHECKSUM_KEY = "kachuful.crc32"
UNREADABLE = "is damaged, or is not an ONNX file"

_USUAL_PLAY: dict[str, list[Any]] = {"must_trump": [False], "first_lead": ["after_dealer"]}
"""What a file was trained on, where its `trained_on` does not say."""

_GRAPH = 7
_LENGTH_PREFIXED = 2
_MAX_DEPTH = 100
"""Of nested messages, as in protobuf's own readers."""
_PARTS: dict[str, dict[int, str]] = {
    "model": {_GRAPH: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {13: "external data"},
}
"""For each message of ONNX that can lead to external data, the fields that do, by number."""


def _fields(message: bytes) -> list[tuple[int, bytes]]:
    """The number and content of each length-prefixed field of a protobuf message."""
    # Slow to import, though far quicker than onnx, and most bots are no file.
    from google.protobuf import empty_pb2, unknown_fields
    from google.protobuf.message import DecodeError

    try:
        fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    except DecodeError:
        raise KachufulError(UNREADABLE) from None
    return [(each.field_number, each.data) for each in fields if each.wire_type == _LENGTH_PREFIXED]


def check_self_contained(content: bytes) -> None:
    """Refuse a model with a tensor that names another file, which onnxruntime would read."""
    messages = [("model", content)]
    for _ in range(_MAX_DEPTH):
        messages = [
            (_PARTS[kind][number], part)
            for kind, message in messages
            for number, part in _fields(message)
            if number in _PARTS[kind]
        ]
        if any(kind == "external data" for kind, _ in messages):
            raise KachufulError(
                "refers to other files (ONNX external data); a bot file must hold all its weights"
            )
    if messages:
        raise KachufulError(UNREADABLE)


def checksum(content: bytes) -> str:
    """The CRC-32 of a file's graph, which holds its weights. Its metadata is free to change."""
    graph = b"".join(part for number, part in _fields(content) if number == _GRAPH)
    return f"{zlib.crc32(graph):08x}"


def check_checksum(content: bytes, properties: Mapping[str, str]) -> None:
    """A file that carries none passes."""
    if CHECKSUM_KEY in properties and properties[CHECKSUM_KEY] != checksum(content):
        raise KachufulError(
            "is damaged: its graph does not match its checksum; "
            f"if you changed it on purpose, remove {CHECKSUM_KEY} from its metadata"
        )


def portable_input(array: Ints, shape: Sequence[int]) -> Floats:
    """One of a view's arrays as a portable file takes it: float32, and padded to a fixed shape."""
    padded = np.full(shape, NONE, np.float32)
    padded[*map(slice, array.shape)] = array
    return padded


def _facts(rules: Rules, hand_size: int, has_payoff: bool) -> dict[str, Any]:
    """What a bot can tell apart in a hand, other than its trump."""
    deck = rules.deck
    return {
        "players": rules.players,
        "suits": len(deck.suits),
        "ranks": len(deck.ranks),
        "decks": deck.copies,
        "hook": rules.hook_applies(hand_size),
        "must_trump": rules.must_trump,
        "first_lead": rules.first_lead,
        "scoring": "payoff" if has_payoff else rules.to_dict()["scoring"],
        "hand_size": hand_size,
    }


def describe_training(rule_sets: Iterable[Rules]) -> dict[str, list[Any]]:
    """For each fact about a hand, the values that the rule sets give it."""
    seen: dict[str, list[Any]] = {}
    for rules in rule_sets:
        kinds = ["none" if suit == "none" else "suit" for suit in rules.trump_cycle]
        for size in set(rules.hand_sizes):
            facts = _facts(rules, size, isinstance(rules.scoring, Formulas))
            practised = {name: [value] for name, value in facts.items()}
            shown = "turn_up" if size * rules.players < len(rules.deck) else "none"
            practised["trump"] = [shown] if rules.turn_up else kinds
            if isinstance(rules.scoring, Formulas):
                practised["payoff"] = [payoffs(rules, size).tolist()]
            for name, listed in practised.items():
                known = seen.setdefault(name, [])
                known.extend(value for value in listed if value not in known)
    return {
        name: sorted(known, key=lambda value: str(value).zfill(4))
        for name, known in seen.items()
        if known != _USUAL_PLAY.get(name)
    }


@dataclass(frozen=True)
class Metadata:
    """What a bot file says of itself."""

    trained_on: dict[str, list[Any]]
    """Outside these the bot plays, with a warning."""
    requires: dict[str, list[Any]] = field(default_factory=dict)
    """Outside these it can't play."""
    origin: dict[str, Any] = field(default_factory=dict)
    """What made it; for people, and free in form."""

    @classmethod
    def from_properties(cls, properties: Mapping[str, str]) -> Self:
        if "kachuful.format" not in properties:
            raise KachufulError("is an ONNX model, but not a Kachuful bot")
        check_version(properties["kachuful.format"], FORMAT_VERSION)
        parts = {}
        for name in ("trained_on", "requires", "origin"):
            try:
                part = parse_json(properties.get(f"kachuful.{name}", "{}"))
            except KachufulError as error:
                raise KachufulError(f"is damaged: kachuful.{name}: {error}") from None
            lists = name != "origin"
            if not isinstance(part, dict) or (lists and set(map(type, part.values())) - {list}):
                raise KachufulError(f"is damaged: kachuful.{name} has the wrong form")
            parts[name] = part
        return cls(**parts)

    def untrained(self, view: View) -> list[str]:
        """Name each fact of a view's hand that the bot never met in training."""
        return outside(_USUAL_PLAY | self.trained_on, view)

    def to_properties(self) -> dict[str, str]:
        parts = {f"kachuful.{name}": json.dumps(part) for name, part in vars(self).items()}
        return {"kachuful.format": str(FORMAT_VERSION)} | parts


def outside(known: Mapping[str, list[Any]], view: View) -> list[str]:
    """Name each fact of a view's hand that is not among the `known` values."""
    trump = "turn_up" if view.turned_up else "suit" if view.trump else "none"
    facts = _facts(view.rules, view.hand_size, "payoff" in view.to_dict()) | {"trump": trump}
    found = [
        f"{name} {json.dumps(value)} (it knows {', '.join(map(json.dumps, known[name]))})"
        for name, value in facts.items()
        if name in known and value not in known[name]
    ]
    if facts["scoring"] == "payoff" and "payoff" in known and view.payoff not in known["payoff"]:
        found.append("these payoffs")
    return found
