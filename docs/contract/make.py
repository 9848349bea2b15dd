"""Write the schemas and the test vectors beside this file: `python docs/contract/make.py`.

Ports rely on the vectors, so add cases but change none, and never replace a sample bot.
"""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnxruntime

from kachuful_agents import Bot, load_bot
from kachuful_agents.bot_file import (
    FORMAT_VERSION,
    OUTPUTS,
    PORTABLE_VERSION,
    Metadata,
    outside,
    portable_input,
)
from kachuful_app import schemas
from kachuful_env import Match, View, ViewBatch

Json = dict[str, Any]

HERE = Path(__file__).parent
SAMPLE = HERE / "sample.onnx"
PORTABLE = HERE / "portable.onnx"
BOT = load_bot(SAMPLE)
SESSION = onnxruntime.InferenceSession(SAMPLE)
EXAMPLE: Json = schemas.VIEW["examples"][0]
TEN_HIGH = ["2", "3", "4", "5", "6", "7", "8", "9", "J", "Q", "K", "10", "A"]
HOUSE = {"per_trick": 1, "made": 5, "per_bid": 3, "zero_bid": 7, "per_miss": 2}
SQUARES = {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"}
PAYOFF = [[8, 1, 2, 3], [-10, 10, 2, 3], [-20, -20, 20, 3], [-30, -30, -30, 30]]


def bidding(view: View) -> bool:
    return view.bidding and any(view.bids)


def dealer_under(view: View) -> bool:
    total = sum(bid or 0 for bid in view.bids)
    return view.bidding and view.seat == view.dealer and total <= view.hand_size


def dealer_over(view: View) -> bool:
    return view.bidding and view.seat == view.dealer and not dealer_under(view)


def late(view: View) -> bool:
    return sum(view.tricks) >= 2 and bool(view.trick)


def must_follow(view: View) -> bool:
    return late(view) and len(view.legal_moves) < len(view.hand)


def void(view: View) -> bool:
    return late(view) and all(card[-1] != view.trick[0][1][-1] for card in view.hand)


def after_a_ruff(view: View) -> bool:
    suits = [view.rules.deck.split(card)[1] for card in view.plays[: view.rules.players]]
    return late(view) and suits[0] != view.trump and view.trump in suits


def holds_a_pair(view: View) -> bool:
    return any(view.hand.count(card) > 1 for card in view.hand if card in view.legal_moves)


def after_a_tie(view: View) -> bool:
    return late(view) and view.plays[0] == view.plays[1]


def after_a_ten_beat_a_king(view: View) -> bool:
    first, second = (*view.plays, "", "")[:2]
    return late(view) and first.startswith("K") and second == "10" + first[1:]


def must_trump(view: View) -> bool:
    return void(view) and len(view.legal_moves) < len(view.hand)


def cannot_trump(view: View) -> bool:
    return void(view) and all(view.rules.deck.split(card)[1] != view.trump for card in view.hand)


def led_by_a_later_bidder(view: View) -> bool:
    return late(view) and view.play_seats[0] != (view.dealer + 1) % view.rules.players


def leads_after_equal_bids(view: View) -> bool:
    first = not view.bidding and not view.plays
    later = view.seat != (view.dealer + 1) % view.rules.players
    return first and later and view.bids[view.seat] in view.bids[: view.seat]


PLAYED: dict[str, tuple[Json, Callable[[View], bool]]] = {
    "the first bid of a one-card hand": ({"schedule": [1]}, lambda view: view.bidding),
    "the hook bars a bid": ({}, dealer_under),
    "the hook bars nothing once the others are over": ({}, dealer_over),
    "no hook": ({"hook": False}, dealer_under),
    "the first lead": ({}, lambda view: not view.bidding and not view.plays),
    "following suit": ({}, must_follow),
    "void in the led suit": ({}, void),
    "after a trump won a trick": ({"players": 3}, after_a_ruff),
    "totals from earlier hands": ({"schedule": [1, 1, 4, 2]}, lambda v: late(v) and any(v.scores)),
    "no trumps, bidding": ({"trumps": ["none"], "players": 5}, bidding),
    "no trumps, in play": ({"trumps": ["none"], "players": 5}, late),
    "a turn-up, bidding": ({"trumps": "turn_up"}, bidding),
    "a turn-up, in play": ({"trumps": "turn_up", "players": 6}, late),
    "holding identical cards": ({"decks": 4, "players": 3}, holds_a_pair),
    "after identical cards met": ({"decks": 8, "players": 2}, after_a_tie),
    "reordered ranks": (
        {"rank_order": TEN_HIGH, "players": 2, "schedule": [8]},
        after_a_ten_beat_a_king,
    ),
    "added numbers": ({"highest_number": 15, "players": 7}, late),
    "extra suits, one of them trump": (
        {"extra_suits": ["towers", "moons"], "trumps": ["towers"]},
        late,
    ),
    "the traditional preset": ({"preset": "traditional"}, bidding),
    "ten_plus_bid": ({"scoring": "ten_plus_bid"}, bidding),
    "ten_times_bid": ({"scoring": "ten_times_bid"}, bidding),
    "house scoring with every term": ({"scoring": HOUSE}, bidding),
    "house scoring that leaves terms out": ({"scoring": {"made": 4, "per_miss": 1}}, late),
    "a target score": ({"target_score": 100}, bidding),
    "sixteen players": ({"players": 16, "schedule": [3]}, lambda view: len(view.plays) > 20),
    "the largest table, deck and hand": (
        {
            "players": 16,
            "schedule": [26],
            "decks": 8,
            "highest_number": 20,
            "extra_suits": ["stars", "moons", "crowns", "towers"],
        },
        late,
    ),
}

WRITTEN: dict[str, Json] = {
    "no optional field": EXAMPLE,
    "a forced move": EXAMPLE | {"hand": ["QS", "4C", "AH"]},
    "a plan of the match that this hand does not fit": EXAMPLE
    | {"rules": {"max_hand": 1, "trumps": ["hearts"]}},
}

LOOSE: dict[str, Json] = {
    "loose spelling": EXAMPLE
    | {
        "rules": {"Scoring": "Ten Plus Bid", "extra-suits": ["Towers"]},
        "trump": " Spades",
        "hand": ["a♥", "tto", " th "],
        "plays": ["9h"],
    }
}

HOUSE_PLAYED: dict[str, tuple[Json, Callable[[View], bool]]] = {
    "a hand too small for the hook": ({"hook_from": 7}, dealer_under),
    "the smallest hand with the hook": ({"hook_from": 6}, dealer_under),
    "a short deck": ({"lowest_number": 7}, late),
    "the whole deck dealt, so no turn-up": (
        {"lowest_number": 9, "trumps": "turn_up_or_none"},
        late,
    ),
    "a payoff from formulas": ({"scoring": SQUARES}, bidding),
}

FIRST_BID: Json = EXAMPLE | {"seat": 1, "bids": [None] * 4, "plays": []}
HOUSE_WRITTEN: dict[str, Json] = {
    "a payoff in place of the rules' scoring": FIRST_BID | {"payoff": PAYOFF},
    "bids that add up in a hand too small for the hook": EXAMPLE
    | {"rules": {"hook_from": 4}, "bids": [1, 1, 1, 0]},
    "only some bids allowed": FIRST_BID | {"legal": [3, 0]},
    "trumps not yet broken": EXAMPLE | {"seat": 1, "plays": [], "legal": ["AH", "4H"]},
    "one card allowed": EXAMPLE | {"legal": ["4H"]},
}

MUST_TRUMP: Json = {"must_trump": True}
HIGHEST_LEADS: Json = {"first_lead": "highest_bid"}
PLAY_AND_SMALL_DECKS: dict[str, tuple[Json, Callable[[View], bool]]] = {
    "a void must trump": (MUST_TRUMP, must_trump),
    "following suit comes before trumping": (MUST_TRUMP, lambda v: must_follow(v) and not void(v)),
    "a void with no trump to play": (MUST_TRUMP, cannot_trump),
    "must_trump without trumps": (MUST_TRUMP | {"trumps": ["none"]}, void),
    "the highest bidder led": (HIGHEST_LEADS, led_by_a_later_bidder),
    "the earlier of equal bids leads": (HIGHEST_LEADS, leads_after_equal_bids),
    "two suits of three ranks": ({"players": 2, "suits": 2, "ranks": 3, "schedule": [3]}, bidding),
    "one suit": ({"players": 2, "suits": 1}, late),
    "the strongest of reordered ranks": ({"players": 3, "ranks": 5, "rank_order": TEN_HIGH}, late),
}

REFUSED: dict[str, tuple[str, Json]] = {
    "an unknown field": ("tricks", {"tricks": [0, 0, 0, 0]}),
    "an unknown rule": ("rules", {"rules": {"jokers": 2}}),
    "too many players": ("rules", {"rules": {"players": 17}}),
    "an unknown scoring": ("rules", {"rules": {"scoring": "ten_plus"}}),
    "an unknown term of house scoring": ("rules", {"rules": {"scoring": {"bonus": 10}}}),
    "a rank order that lacks a rank": ("rules", {"rules": {"rank_order": TEN_HIGH[1:]}}),
    "an extra suit listed twice": ("rules", {"rules": {"extra_suits": ["stars", "stars"]}}),
    "a seat that is not at the table": ("seat", {"seat": 4}),
    "not this seat's turn": ("seat", {"seat": 3}),
    "a dealer who is not at the table": ("dealer", {"dealer": -1}),
    "more cards than the deck can deal": ("hand_size", {"hand_size": 14}),
    "no card left to turn up": ("hand_size", {"hand_size": 13, "turned_up": "2S"}),
    "a trump that the deck lacks": ("trump", {"trump": "stars"}),
    "a turn-up that is not a trump": ("turned_up", {"turned_up": "2D"}),
    "a hand that is not a list": ("hand", {"hand": "QS 4H AH"}),
    "a card that the deck lacks": ("hand", {"hand": ["QS", "4H", "11H"]}),
    "a card held twice": ("hand", {"hand": ["QS", "AH", "AH"]}),
    "a card both held and played": ("hand", {"plays": ["AH"]}),
    "a card both held and turned up": ("hand", {"turned_up": "QS"}),
    "too few cards held": ("hand", {"hand": ["QS", "AH"]}),
    "a revoke by this seat": (
        "hand",
        {"hand": ["4H", "AH"], "plays": ["9H", "2C", "2H", "3H", "5D"]},
    ),
    "bids for too few seats": ("bids", {"bids": [2, 1, 1]}),
    "a bid above the hand size": ("bids", {"bids": [4, 1, 1, 0]}),
    "a bid that is no whole number": ("bids", {"bids": [2, 1.5, 1, 0]}),
    "a bid against the hook": ("bids", {"bids": [1, 1, 1, 0]}),
    "a bid out of turn": ("bids", {"bids": [None, 1, None, 0], "plays": []}),
    "a play before the last bid": ("plays", {"bids": [None, 1, 1, 0]}),
    "a card played twice": ("plays", {"plays": ["9H", "9H"]}),
    "a revoke by another seat": (
        "plays",
        {"hand": ["QS"], "plays": ["9H", "2H", "2C", "3H", "5H", "6H", "7H"]},
    ),
    "a hand that is over": (
        "plays",
        {"hand_size": 1, "hand": [], "bids": [0, 0, 0, 0], "plays": ["2D", "3D", "4D", "5D"]},
    ),
    "totals for too many seats": ("scores", {"scores": [0, 0, 0, 0, 0]}),
    "fewer than no hands left": ("hands_left", {"hands_left": -1}),
    "a card below the lowest number": ("hand", {"rules": {"lowest_number": 7}}),
    "a bid against the hook in its smallest hand": (
        "bids",
        {"rules": {"hook_from": 3}, "bids": [1, 1, 1, 0]},
    ),
    "a payoff with too few rows": ("payoff", {"payoff": PAYOFF[:3]}),
    "a payoff with a short row": ("payoff", {"payoff": [*PAYOFF[:3], [0, 0, 0]]}),
    "a payoff that is not whole": ("payoff", {"payoff": [*PAYOFF[:3], [0, 0, 0, 0.5]]}),
    "a payoff past the limit": ("payoff", {"payoff": [*PAYOFF[:3], [0, 0, 0, 1_000_001]]}),
    "no move allowed": ("legal", {"legal": []}),
    "a revoke allowed": ("legal", {"legal": ["AH", "QS"]}),
    "a card allowed that is not held": ("legal", {"legal": ["KH"]}),
    "a bid allowed during play": ("legal", {"legal": [1]}),
    "a bid allowed against the hook": (
        "legal",
        {"seat": 0, "bids": [None, 1, 1, 1], "plays": [], "legal": [0, 1]},
    ),
    "a discard by this seat, which holds a trump": (
        "hand",
        {"rules": MUST_TRUMP, "hand": ["QS", "4C"], "plays": ["9H", "2C", "2H", "3H", "5D"]},
    ),
    "a trump played after a discard": (
        "plays",
        {"rules": MUST_TRUMP, "hand": ["QS"], "plays": ["9H", "2H", "2C", "3H", "5D", "6D", "7S"]},
    ),
    "a discard allowed where a trump is due": (
        "legal",
        {"rules": MUST_TRUMP, "hand": ["QS", "4C", "AC"], "legal": ["4C"]},
    ),
    "a lead by another than the highest bidder": (
        "seat",
        {"rules": HIGHEST_LEADS, "seat": 1, "plays": []},
    ),
    "an unknown first lead": ("rules", {"rules": {"first_lead": "dealer"}}),
    "extra suits in a deck of three": ("rules", {"rules": {"suits": 3, "extra_suits": ["stars"]}}),
    "more ranks than the deck has": ("rules", {"rules": {"ranks": 14}}),
    "fewer cards than players": ("rules", {"rules": {"suits": 1, "ranks": 3}}),
    "a card of a suit that is left out": ("hand", {"rules": {"suits": 3}}),
    "a card of a rank that is left out": ("hand", {"rules": {"ranks": 6}}),
}


def is_clear(view: View, bot: Bot = BOT, gap: float = 1e-3) -> bool:
    """Whether there is a choice, and no rounding could change the move."""
    chances = sorted((bot.move(view).probabilities or {}).values())
    return len(chances) > 1 and chances[-1] - chances[-2] > gap


def find(rules: Json, wanted: Callable[[View], bool]) -> Json:
    """The first position of random play that is `wanted`, with its cards out of order."""
    for seed in range(10_000):
        match = Match({"schedule": [6]} | rules, seed=seed)
        rng = random.Random(seed)
        while not match.over:
            view = match.view()
            if wanted(view) and is_clear(view):
                data = view.to_dict()
                written = data["rules"].keys() - {"schedule"}
                shown = {name: value for name, value in rules.items() if name in written}
                hand = rng.sample(view.hand, len(view.hand))
                return data | {"rules": shown, "hand": hand}
            match.move(rng.choice(view.legal_moves))
    raise LookupError(f"no such position under {rules}")


def rounded(output: Any) -> Any:
    return output.astype(float).round(6).tolist()


def run(views: list[Json]) -> Json:
    arrays = ViewBatch.of([View.from_dict(view) for view in views]).arrays()
    outputs = SESSION.run(OUTPUTS, {each.name: arrays[each.name] for each in SESSION.get_inputs()})
    return {
        "arrays": {name: array.tolist() for name, array in arrays.items()},
        "outputs": dict(zip(OUTPUTS, map(rounded, outputs), strict=True)),
    }


def draws(views: list[Json], temperature: float, seed: int) -> Json:
    bot = load_bot(SAMPLE, temperature=temperature, seed=seed)
    moves = [bot.move(view).value for view in views]
    # As text, since many readers of JSON round a large number.
    return {"temperature": temperature, "seed": str(seed), "moves": moves}


def with_values(views: dict[str, Json]) -> Json:
    bot = load_bot(HERE / "values.onnx")
    standings = {"scores": [21, 32, 10, 40], "hands_left": 1}
    names = ("no optional field", "the hook bars a bid", "holding identical cards")
    chosen = {name: views[name] for name in (*names, "only some bids allowed")} | {
        "the standings, in play": EXAMPLE | standings,
        "the standings, and a payoff": FIRST_BID | standings | {"payoff": PAYOFF},
        "a void must trump": views["a void must trump"],
    }
    cases = [{"name": n, "view": v, "reply": bot.move(v).to_dict()} for n, v in chosen.items()]
    return {"bot": "values.onnx", "cases": cases}


def vectors() -> Json:
    views = {name: find(*search) for name, search in PLAYED.items()} | WRITTEN | LOOSE
    views |= {name: find(*search) for name, search in HOUSE_PLAYED.items()} | HOUSE_WRITTEN
    views |= {name: find(*search) for name, search in PLAY_AND_SMALL_DECKS.items()}
    mixed = [views[name] for name in ("no optional field", "no trumps, bidding", "added numbers")]
    missing = {name: value for name, value in EXAMPLE.items() if name != "trump"}
    return {
        "version": FORMAT_VERSION,
        "bot": SAMPLE.name,
        "tolerance": 1e-4,
        "metadata": dict(sorted(SESSION.get_modelmeta().custom_metadata_map.items())),
        "cases": [
            {"name": name, "view": view, **run([view]), "reply": BOT.move(view).to_dict()}
            for name, view in views.items()
        ],
        "batch": {"views": mixed, **run(mixed)},
        "draws": [
            draws(list(views.values()), temperature, seed)
            for temperature, seed in ((1.0, 0), (0.3, 7), (5.0, 2**64 - 3))
        ],
        "values": with_values(views),
        "refused": [
            {"name": "a missing field", "field": "trump", "view": missing},
            *(
                {"name": name, "field": field, "view": EXAMPLE | change}
                for name, (field, change) in REFUSED.items()
            ),
        ],
    }


def portable_vectors(ordinary: Json) -> Json:
    """The ordinary cases that fit, half with new standings so that every input counts."""
    bot = load_bot(PORTABLE)
    session = onnxruntime.InferenceSession(PORTABLE)
    properties = dict(sorted(session.get_modelmeta().custom_metadata_map.items()))
    names = [each.name for each in session.get_outputs()]
    cases = []
    for number, case in enumerate(ordinary["cases"]):
        data = case["view"]
        view = View.from_dict(data)
        if outside(Metadata.from_properties(properties).requires, view):
            continue
        if number % 2:
            totals = [7 * (number + seat) % 30 for seat in range(view.rules.players)]
            data = data | {"scores": totals, "hands_left": number % 3}
            view = View.from_dict(data)
        if len(view.legal_moves) > 1 and not is_clear(view, bot, 2e-3):
            continue
        arrays = ViewBatch.of([view]).arrays()
        inputs = {i.name: portable_input(arrays[i.name], i.shape) for i in session.get_inputs()}
        outputs = map(rounded, session.run(names, inputs))
        cases.append(
            {
                "name": case["name"],
                "view": data,
                "arrays": {name: array.astype(int).tolist() for name, array in inputs.items()},
                "outputs": dict(zip(names, outputs, strict=True)),
                "reply": bot.move(view).to_dict(),
            }
        )
    return {
        "version": PORTABLE_VERSION,
        "bot": PORTABLE.name,
        "tolerance": 1e-3,
        "metadata": properties,
        "cases": cases,
    }


def layout(data: Any, indent: str = "") -> str:
    """JSON with each short object, and each array of numbers or cards, on one line."""
    flat = json.dumps(data, ensure_ascii=False)
    inner = indent + "  "
    if len(flat) > 80 and isinstance(data, dict):
        rows = [f"{inner}{json.dumps(key)}: {layout(value, inner)}" for key, value in data.items()]
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if len(flat) > 80 and isinstance(data, list) and isinstance(data[0], dict):
        return "[\n" + ",\n".join(inner + layout(item, inner) for item in data) + f"\n{indent}]"
    return flat


if __name__ == "__main__":
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    ordinary = vectors()
    for file, content in {
        "view.schema.json": dialect | schemas.VIEW,
        "reply.schema.json": dialect | schemas.REPLY,
        "vectors.json": ordinary,
        "portable.json": portable_vectors(ordinary),
    }.items():
        (HERE / file).write_text(layout(content) + "\n", encoding="utf-8")
