"""Reading a JSON view, and checking that a legal game could have produced it."""

import contextlib
import functools
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kachuful_env.engine import (
    MAX_HAND,
    NONE,
    SUIT_SHIFT,
    Ints,
    Records,
    allowed_moves,
    cannot_hold,
    kernel,
    legal_bids,
    open_hand,
    place_bid,
    place_card,
    suit_of,
)
from kachuful_env.rules import MAX_PAYOFF, Deck, Rules, new_view, set_payoff
from kachuful_env.support import (
    KachufulError,
    ViewError,
    choice,
    counted,
    quoted,
    tidy_keys,
    times,
    unknown,
    whole_between,
)

REQUIRED = ("rules", "seat", "dealer", "hand_size", "trump", "hand", "bids", "plays")
OPTIONAL = ("turned_up", "scores", "hands_left", "payoff", "legal")
_FIELDS = REQUIRED + OPTIONAL
_MATCH_FIELDS = ("schedule", "max_hand", "trumps")
_MAX_SCORE = 10**9


def read_view(data: object) -> tuple[Rules, Records]:
    """The rules and the record of a JSON view whose seat is to move."""
    try:
        fields = _read_fields(data)
        size = whole_between("hand_size:", fields["hand_size"], 1, MAX_HAND)
        rules = _read_rules(fields["rules"], size, fields.get("payoff") is not None)
        return rules, _read_position(fields, rules, size)
    except KachufulError as error:
        raise ViewError(str(error)) from None


def _read_fields(data: object) -> Mapping[str, Any]:
    if not isinstance(data, Mapping):
        raise KachufulError(f"a view must be a JSON object, not {quoted(data)}")
    for name in data:
        if name not in _FIELDS:
            raise KachufulError(f"field {unknown(name, _FIELDS)}")
    for name in REQUIRED:
        if name not in data:
            raise KachufulError(f"{name}: is missing")
    return data


def _read_rules(data: object, size: int, has_payoff: bool) -> Rules:
    if not isinstance(data, Mapping):
        raise KachufulError(f"rules: must be a JSON object, not {quoted(data)}")
    try:
        text = json.dumps(data)
    except (TypeError, ValueError, RecursionError):
        raise KachufulError("rules: must be plain JSON data") from None
    return _parse_rules(text, size, has_payoff)


@functools.lru_cache(maxsize=256)
def _parse_rules(text: str, size: int, has_payoff: bool) -> Rules:
    fields = tidy_keys(json.loads(text))
    if has_payoff:
        fields.pop("scoring", None)
    # A front end runs its own match, so its plan for other hands can't make this one wrong.
    unplanned = {name: value for name, value in fields.items() if name not in _MATCH_FIELDS}
    for attempt in (fields, unplanned):
        with contextlib.suppress(KachufulError):
            return Rules.parse(attempt)
    return Rules.parse(unplanned | {"schedule": [size]}, "rules")


def _read_position(data: Mapping[str, Any], rules: Rules, size: int) -> Records:
    deck = rules.deck
    players = rules.players
    shown = [] if data.get("turned_up") is None else _cards("turned_up", [data["turned_up"]], deck)
    largest = (len(deck) - len(shown)) // players
    if size > largest:
        raise KachufulError(
            f"hand_size: {len(deck)} cards deal at most {largest} each to {players} players"
            f"{' with one turned up' if shown else ''}, not {size}"
        )
    seat = whole_between("seat:", data["seat"], 0, players - 1)
    dealer = whole_between("dealer:", data["dealer"], 0, players - 1)
    trump = _trump(data["trump"], deck)
    if shown and shown[0] >> SUIT_SHIFT != trump:
        raise KachufulError(f"turned_up: {deck.name(shown[0])} is not of the trump suit")
    bids = _bids(data["bids"], players, dealer, size)
    hand = sorted(_cards("hand", _list("hand", data["hand"]), deck))
    if len(hand) > size:
        raise KachufulError(f"hand: holds {len(hand)} cards, but hand_size is {size}")
    plays = _cards("plays", _list("plays", data["plays"]), deck)
    if len(plays) > players * size:
        raise KachufulError(f"plays: lists {len(plays)} cards, but {players * size} were dealt")
    if plays and len(bids) < players:
        raise KachufulError("plays: a card was played before every seat had bid")
    for card, count in Counter(hand + plays + shown).items():
        if count > deck.copies:
            raise KachufulError(
                f"{'hand' if card in hand else 'plays'}: {deck.name(card)} appears "
                f"{times(count)} in this view, but the deck has only {deck.copies}"
            )

    try:
        record = new_view(rules, size)
    except KachufulError as error:  # a formula that fails at a size outside the schedule
        raise KachufulError(f"rules: {error}") from None
    record["seat"] = seat
    record["dealer"] = dealer
    record["trump"] = trump
    record["turned_up"] = shown[0] if shown else NONE
    record["hand"][0, : len(hand)] = hand
    _read_standing(data, record, players)
    _check_replay(record, bids, plays, deck)
    _check_seat(record, seat, hand, deck)
    if data.get("payoff") is not None:
        set_payoff(record, _payoff(data["payoff"], size))
    if data.get("legal") is not None:
        names = [*range(size + 1)] if len(bids) < players else [*map(deck.name, hand)]
        record["barred"] = _barred(data["legal"], names, allowed_bits(record), deck)
    return record


def _payoff(value: object, size: int) -> list[int]:
    rows = [_list("payoff", row) for row in _list("payoff", value)]
    if {len(rows), *map(len, rows)} != {size + 1}:
        raise KachufulError(
            f"payoff: must have {size + 1} rows of {size + 1} scores: "
            f"a row for each bid and a column for each count of tricks, from 0 to {size}"
        )
    cells = (cell for row in rows for cell in row)
    return [whole_between("payoff: a score", cell, -MAX_PAYOFF, MAX_PAYOFF) for cell in cells]


def _barred(value: object, names: Sequence[int | str], open_moves: int, deck: Deck) -> int:
    """A bit for each open move that `legal` leaves out. `names` has the move of each bit."""
    listed = _list("legal", value)
    if not listed:
        raise KachufulError("legal: is empty")
    bits = {name: 1 << move for move, name in enumerate(names) if open_moves >> move & 1}
    moves: Sequence[int | str]
    if isinstance(names[0], int):
        moves = [whole_between("legal: a bid", bid, 0, len(names) - 1) for bid in listed]
    else:
        moves = [deck.name(card) for card in _cards("legal", listed, deck)]
    for move in moves:
        if move not in bits:
            raise KachufulError(
                f"legal: the rules forbid {move} here; they allow {', '.join(map(str, bits))}"
            )
    return sum(bit for name, bit in bits.items() if name not in moves)


def _read_standing(data: Mapping[str, Any], record: Records, players: int) -> None:
    left = data.get("hands_left")
    record["hands_left"] = NONE if left is None else whole_between("hands_left:", left, 0, 10**6)
    if data.get("scores") is not None:
        record["scores"][0, :players] = [
            whole_between("scores: a total", score, -_MAX_SCORE, _MAX_SCORE)
            for score in _by_seat("scores", data["scores"], players)
        ]


def _check_replay(record: Records, bids: list[int], plays: list[int], deck: Deck) -> None:
    stopped = _replay(record, np.array(bids, np.int64), np.array(plays, np.int64))
    if stopped < len(bids):
        raise KachufulError("bids: they add up to the hand size, which the hook bars")
    if stopped < len(bids) + len(plays):
        card = plays[stopped - len(bids)]
        raise KachufulError(
            f"plays: seat {record['turn'][0]} revoked: it played {deck.name(card)} "
            f"after failing to {_failure(record, card, deck)}"
        )


def _check_seat(record: Records, seat: int, hand: list[int], deck: Deck) -> None:
    turn = record["turn"].item()
    held = record["held"].item(turn)
    if not held:
        raise KachufulError("plays: the hand is over, so it is nobody's turn")
    if turn != seat:
        raise KachufulError(f"seat: it is not seat {seat}'s turn, but seat {turn}'s")
    if len(hand) != held:
        raise KachufulError(f"hand: should hold {counted(held, 'card')} by now, not {len(hand)}")
    for card in hand:
        if record["lacks"].item(seat) >> (card >> SUIT_SHIFT) & 1:
            raise KachufulError(
                f"hand: seat {seat} revoked: it holds {deck.name(card)} "
                f"but failed to {_failure(record, card, deck)}"
            )


def _failure(record: Records, card: int, deck: Deck) -> str:
    """What the seat to move failed to do, which proves that it can't hold `card`."""
    suit = card >> SUIT_SHIFT
    voids = record["voids"].item(record["turn"].item())
    return f"follow {deck.suits[suit]}" if voids >> suit & 1 else "trump"


def _list(field: str, value: object) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise KachufulError(f"{field}: must be a list, not {quoted(value)}")
    return list(value)


def _by_seat(field: str, value: object, players: int) -> list[Any]:
    entries = _list(field, value)
    if len(entries) != players:
        raise KachufulError(f"{field}: must have {players} entries, one a seat, not {len(entries)}")
    return entries


def _cards(field: str, names: list[Any], deck: Deck) -> list[int]:
    try:
        return list(map(deck.card, names))
    except KachufulError as error:
        raise KachufulError(f"{field}: {error}") from None


def _trump(value: object, deck: Deck) -> int:
    if isinstance(value, str) and value in deck.suits:
        return deck.suits.index(value)
    try:
        name = "none" if value is None else choice(value, [*deck.suits, "none"])
    except KachufulError as error:
        raise KachufulError(f"trump: {error}") from None
    return NONE if name == "none" else deck.suits.index(name)


def _bids(value: object, players: int, dealer: int, size: int) -> list[int]:
    """The bids made so far, in the order of bidding."""
    by_seat = _by_seat("bids", value, players)
    in_order = by_seat[dealer + 1 :] + by_seat[: dealer + 1]
    made = [whole_between("bids: a bid", bid, 0, size) for bid in in_order if bid is not None]
    if None in in_order[: len(made)]:
        skipped = (dealer + 1 + in_order.index(None)) % players
        raise KachufulError(f"bids: a later seat has bid out of turn, before seat {skipped}")
    return made


@kernel
def allowed_bits(records: Records) -> int:
    """A bit for each move open to the seat of one view."""
    return allowed_moves(records[0])


@kernel
def _replay(records: Records, bids: Ints, plays: Ints) -> int:
    """Make the moves in order, and return how many came before an impossible one."""
    view = records[0]
    open_hand(view)
    for index, bid in enumerate(bids):
        if not legal_bids(view) >> bid & 1:
            return index
        place_bid(view, bid)
    for index, card in enumerate(plays):
        if cannot_hold(view, view.turn, suit_of(card)):
            return len(bids) + index
        place_card(view, card)
    return len(bids) + len(plays)
