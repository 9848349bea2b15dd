"""What each page is sent. static/types.js describes the same shapes.

A card reaches a page in two ways only: face up in `_board`, or from its own seat's view in `_mine`.
"""

from collections.abc import Collection
from typing import Any

from kachuful_app.table.room import Room
from kachuful_env import Hand, Match, View
from kachuful_env.rules import Formulas, payoffs


def shared_screen(room: Room, away: Collection[int]) -> dict[str, Any]:
    """The part of a screen that is the same for everyone in the room."""
    rules, match = room.rules, room.match
    phase = "lobby"
    if match is not None:
        phase = "over" if match.over and not room.showing_trick else "playing"
    seats = [
        {
            "name": name,
            "person": seat < len(room.people),
            "away": seat in away,
            "bot": room.is_bot(seat),
        }
        for seat, name in enumerate(room.names)
    ]
    return {
        "type": "screen",
        "code": room.code,
        "phase": phase,
        "solo": room.solo,
        "seats": seats,
        "rules": rules.model_dump(mode="json"),
        "bounds": rules.bounds(),
        "deck": {"suits": rules.deck.suits, "ranks": rules.deck.ranks, "cards": len(rules.deck)},
        "hand_sizes": rules.hand_sizes,
        "terms": None if isinstance(rules.scoring, Formulas) else rules.scoring_terms.to_dict(),
        "made": payoffs(rules, max(rules.hand_sizes)).diagonal()[:4].tolist(),
        "level": room.level,
        "hints": room.hints,
        "board": None if match is None else _board(room, match),
    }


def own_screen(room: Room, key: str) -> dict[str, Any]:
    """The part of a screen that belongs to one token."""
    seat = room.seat_of(key)
    mine = None if seat is None or room.match is None else _mine(room, room.match, seat)
    return {"host": key == room.host_key, "seat": seat, "mine": mine}


def is_hand_ending(room: Room) -> bool:
    """Whether the trick left up was a hand's last. By then the engine has dealt the next hand."""
    match = room.match
    return match is not None and room.showing_trick and (match.over or match.view().bidding)


def _board(room: Room, match: Match) -> dict[str, Any]:
    hand = match.sheet[-1] if is_hand_ending(room) else match.hand
    finished = hand.tricks[-1] if room.showing_trick else None
    return {
        "step": room.step,
        "number": hand.number,
        "size": hand.size,
        "trump": hand.trump,
        "turned_up": hand.deal.turned_up,
        "dealer": hand.deal.dealer,
        "turn": room.turn,
        "bidding": None in hand.bids,
        "bids": hand.bids,
        "taken": hand.taken,
        "trick": finished.plays if finished else match.view().trick,
        "trick_winner": finished.winner if finished else None,
        "points": hand.points,
        "scores": match.scores,
        "sheet": [_line(each) for each in match.sheet],
        "winners": match.winners if not room.showing_trick else [],
    }


def _line(hand: Hand) -> dict[str, Any]:
    return {name: getattr(hand, name) for name in ("size", "trump", "bids", "taken", "points")}


def _mine(room: Room, match: Match, seat: int) -> dict[str, Any]:
    view = match.view(seat)
    in_charge = not room.is_bot(seat) and not room.showing_trick
    changing = in_charge and match.can_change_bid(seat)
    legal = (_before_bidding(view) if changing else view).legal_moves if in_charge else []
    return {
        "cards": [] if is_hand_ending(room) else view.hand,
        "legal": legal,
        "changing": changing,
    }


def _before_bidding(view: View) -> View:
    """The view without its seat's bid, so that the engine says which bids may replace it."""
    bids = [None if seat == view.seat else bid for seat, bid in enumerate(view.bids)]
    return View.from_dict(view.to_dict() | {"bids": bids})
