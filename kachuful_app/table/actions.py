"""What a page may ask of its room, by whether it is the host's or a player's."""

from collections.abc import Collection
from typing import Any

from kachuful_app.table.room import Room
from kachuful_env import KachufulError
from kachuful_env.support import quoted, unknown


def act(
    room: Room, key: str, message: dict[str, Any], levels: Collection[str], away: Collection[int]
) -> None:
    """Carry out a message from the holder of `key`, or raise and change nothing."""
    seat = room.seat_of(key)
    if seat is not None and _as_player(room, seat, message):
        return
    if key == room.host_key and _as_host(room, message, levels, away):
        return
    raise KachufulError(f"This page can't ask for {quoted(message.get('type'))} like that.")


def _as_player(room: Room, seat: int, message: dict[str, Any]) -> bool:
    match message:
        case {"type": "move" | "change_bid"} if room.is_bot(seat):
            raise KachufulError("A bot is playing for you. Take your seat back first.")
        case {"type": "move", "step": str(step), "move": int(move) | str(move)}:
            room.move(seat, step, move)
        case {"type": "change_bid", "step": str(step), "move": int(bid)}:
            room.change_bid(seat, step, bid)
        case {"type": "reclaim"}:
            room.people[seat].replaced = False
        case {"type": "leave"}:
            room.remove(room.people[seat].name)
        case _:
            return False
    return True


def _as_host(
    room: Room, message: dict[str, Any], levels: Collection[str], away: Collection[int]
) -> bool:
    match message:
        case {"type": "rules", "rules": dict(changes)}:
            room.change_rules(changes)
        case {"type": "level", "level": str(level)}:
            if level not in levels:
                raise KachufulError(f"The bot {unknown(level, levels)}")
            room.level = level
        case {"type": "hints", "allowed": bool(allowed)}:
            room.hints = allowed
        case {"type": "remove", "name": str(name)}:
            room.remove(name)
        case {"type": "hand_over", "seat": int(seat)}:
            if seat not in away:
                raise KachufulError("Only an absent player's seat can be handed to a bot.")
            room.people[seat].replaced = True
        case {"type": "start"}:
            room.start()
        case {"type": "lobby"}:
            room.open_lobby()
        case _:
            return False
    return True
