"""What each page is sent. static/types.js describes the same shapes.

During a match a card reaches a page in two ways only: face up in `_board`, or from its own seat's
view in `_mine`.
"""

from collections.abc import Collection
from typing import Any

from kachuful_app.table.people import Person
from kachuful_app.table.room import Room
from kachuful_app.table.sitting import Sitting
from kachuful_env import Hand, View
from kachuful_env.rules import Formulas, payoffs


def shared_screen(room: Room, away: Collection[int]) -> dict[str, Any]:
    """The part of a screen that is the same for everyone in the room."""
    rules = room.rules
    sitting = room.sitting
    owners = {person.seat: person.name for person in room.people}
    seats = [
        {
            "name": name,
            "person": owners.get(seat),
            "away": seat in away,
            "bot": room.is_bot(seat),
        }
        for seat, name in enumerate(room.names)
    ]
    return {
        "type": "screen",
        "code": room.code,
        "phase": "playing" if room.playing else "over" if sitting else "lobby",
        "solo": room.solo,
        "seats": seats,
        "latecomers": [_latecomer(room, person) for person in room.people if person.seat is None],
        "vacancies": room.vacancies,
        "rules": dict(rules) | rules.to_dict(),  # with the fields that files leave out
        "bounds": rules.bounds(),
        "deck": {"suits": rules.deck.suits, "ranks": rules.deck.ranks, "cards": len(rules.deck)},
        "hand_sizes": rules.hand_sizes,
        "terms": None if isinstance(rules.scoring, Formulas) else rules.scoring_terms.to_dict(),
        "made": payoffs(rules, max(rules.hand_sizes)).diagonal()[:4].tolist(),
        "level": room.level,
        "hints": room.hints,
        "board": sitting and _board(sitting),
    }


def own_screen(room: Room, key: str) -> dict[str, Any]:
    """The part of a screen that belongs to one token."""
    person = room.person(key)
    host = key == room.host_key
    refusals = room.options.refusals if host else {}
    screen = {
        "host": host,
        "name": person and person.name,
        "seat": person and person.seat,
        "mine": person and room.sitting and _mine(room.sitting, person),
        "refusals": {box: {"text": r.text, "reason": r.reason} for box, r in refusals.items()},
        "reviewable": may_review(room, key),
    }
    return screen | {"phase": "waiting"} if person and person.seat is None else screen


def may_review(room: Room, key: str) -> bool:
    """Whether a match is over that this token hosted or sat at."""
    person = room.person(key)
    finished = room.finished
    if finished is None or person is None:
        return finished is not None and key == room.host_key
    return person.seat is not None and person.name in (
        *finished.names,
        *finished.stand_ins.values(),
    )


def position(sitting: Sitting) -> str:
    """Names all that a hint rests on. Unlike the step, it changes with a changed bid."""
    return f"{sitting.step} {sitting.match.view().bids}"


def is_hand_ending(sitting: Sitting) -> bool:
    """Whether the trick left up was a hand's last. By then the engine has dealt the next hand."""
    return sitting.showing_trick and (sitting.match.over or sitting.match.view().bidding)


def _latecomer(room: Room, person: Person) -> dict[str, Any]:
    """Once the match is over nobody need ask, as the next one seats everyone."""
    if room.playing:
        return {"name": person.name, "admitted": person.admitted, "wish": person.wish}
    return {"name": person.name, "admitted": True, "wish": None}


def _board(sitting: Sitting) -> dict[str, Any]:
    match = sitting.match
    hand = match.sheet[-1] if is_hand_ending(sitting) else match.hand
    finished = hand.tricks[-1] if sitting.showing_trick else None
    return {
        "step": sitting.step,
        "position": position(sitting),
        "number": hand.number,
        "size": hand.size,
        "trump": hand.trump,
        "turned_up": hand.deal.turned_up,
        "dealer": hand.deal.dealer,
        "turn": sitting.turn,
        "bidding": None in hand.bids,
        "bids": hand.bids,
        "taken": hand.taken,
        "trick": finished.plays if finished else match.view().trick,
        "trick_winner": finished.winner if finished else None,
        "points": hand.points,
        "scores": match.scores,
        "sheet": [_line(each) for each in match.sheet],
        "winners": match.winners if sitting.over else [],
        "over": sitting.over,
        "ended_early": sitting.ended_early,
    }


def _line(hand: Hand) -> dict[str, Any]:
    return {name: getattr(hand, name) for name in ("size", "trump", "bids", "taken", "points")}


def _mine(sitting: Sitting, person: Person) -> dict[str, Any] | None:
    if person.seat is None:
        return None
    view = sitting.match.view(person.seat)
    in_charge = not person.replaced and sitting.turn is not None
    changing = in_charge and sitting.can_change_bid(person.seat, person.name)
    legal = view.legal_moves if in_charge else []
    if changing:  # a dealer who is to lead has both cards and bids to choose from
        legal += _before_bidding(view).legal_moves
    return {
        "cards": [] if is_hand_ending(sitting) else view.hand,
        "legal": legal,
        "changing": changing,
    }


def _before_bidding(view: View) -> View:
    """The view without its seat's bid, so that the engine says which bids may replace it."""
    bids = [None if seat == view.seat else bid for seat, bid in enumerate(view.bids)]
    return View.from_dict(view.to_dict() | {"bids": bids})
