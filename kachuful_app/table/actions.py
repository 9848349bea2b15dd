"""What a page may ask of its room, by whether it is the host's or a player's."""

from collections.abc import Collection
from typing import Any

from kachuful_app.table.people import Person
from kachuful_app.table.room import Room
from kachuful_app.table.wording import LABELS
from kachuful_env import KachufulError
from kachuful_env.support import quoted, unknown


def act(
    room: Room, key: str, message: dict[str, Any], levels: Collection[str], away: Collection[int]
) -> None:
    """Carry out a message from the holder of `key`, or raise and change nothing."""
    person = room.person(key)
    if person is not None and _as_player(room, person, message):
        return
    if key == room.host_key and (
        _set_options(room, message, levels) or _run_the_room(room, message, away)
    ):
        return
    raise KachufulError(f"This page can't ask for {quoted(message.get('type'))} like that.")


def _as_player(room: Room, person: Person, message: dict[str, Any]) -> bool:
    sitting = room.sitting
    seat = person.seat
    match message:
        case {"type": "move" | "change_bid"} if person.replaced:
            raise KachufulError("A bot is playing for you. Take your seat back first.")
        case {"type": "move", "step": str(step), "move": int(move) | str(move)}:
            if sitting and seat is not None:
                sitting.move(seat, step, move, person.name)
        case {"type": "change_bid", "step": str(step), "move": int(bid)} if seat is not None:
            if not (sitting and step == sitting.step and sitting.can_change_bid(seat, person.name)):
                raise KachufulError("It is too late to change your bid.")
            if bid != sitting.match.view().bids[seat]:
                sitting.match.change_bid(seat, bid)
        case {"type": "ask", "wish": wish} if _is_wish(wish) and seat is None:
            room.ask(person, wish)
        case {"type": "reclaim"}:
            person.replaced = False
        case {"type": "leave"}:
            room.remove(person)
        case _:
            return False
    return True


def _set_options(room: Room, message: dict[str, Any], levels: Collection[str]) -> bool:
    match message:
        case {"type": "rules"} if room.sitting:
            raise KachufulError("The rules can't change during a match.")
        case {"type": "rules", "rules": dict(changes), "box": str(box), "text": str(text)} if (
            box in LABELS
        ):
            room.options.type_in(box, text, changes, len(room.people))
        case {"type": "rules", "rules": dict(changes)}:
            room.options.pick(changes, len(room.people))
        case {"type": "level", "level": str(level)}:
            if level not in levels:
                raise KachufulError(f"The bot {unknown(level, levels)}")
            room.level = level
        case {"type": "hints", "allowed": bool(allowed)}:
            room.hints = allowed
        case _:
            return False
    return True


def _run_the_room(room: Room, message: dict[str, Any], away: Collection[int]) -> bool:
    match message:
        case {"type": "remove", "name": str(name)}:
            if person := room.named(name):
                if room.playing and person.seat is not None and not person.replaced:
                    raise KachufulError("A player can't be removed while playing.")
                room.remove(person)
        case {"type": "answer", "name": str(name), "wish": wish, "granted": bool(granted)} if (
            _is_wish(wish)
        ):
            room.answer(name, wish, granted)
        case {"type": "hand_over", "seat": int(seat)}:
            person = room.person_at(seat)
            if seat not in away or person is None:
                raise KachufulError("Only an absent player's seat can be handed to a bot.")
            person.replaced = True
        case {"type": "start"}:
            room.start()
        case {"type": "end"}:
            room.end()
        case {"type": "lobby"}:
            room.open_lobby()
        case _:
            return False
    return True


def _is_wish(value: object) -> bool:
    return value == "next" or type(value) is int
