"""All the rooms of a server: opening them, letting pages in, and closing the idle ones."""

import logging
import secrets
import time
from typing import Any

from kachuful_app.table.bots import DEFAULT_LEVEL
from kachuful_app.table.limits import Throttle
from kachuful_app.table.live import Client, House, LiveRoom
from kachuful_app.table.people import key_of, new_token
from kachuful_app.table.room import Room
from kachuful_app.table.wording import NOT_NOW
from kachuful_env import KachufulError
from kachuful_env.support import quoted

CODE_LENGTH = 4
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""No vowels, so that a code spells no word and has no I or O to misread."""

_log = logging.getLogger("kachuful")


class NoRoomError(KachufulError):
    """A page's address or ticket leads nowhere, so it should not offer that room again."""


class Hall:
    def __init__(self, house: House) -> None:
        self.house = house
        self._new_rooms = Throttle(house.limits.new_rooms_a_minute, 60)
        self._failed_joins = Throttle(house.limits.failed_joins_a_minute, 60)
        self._rooms = {room.code: LiveRoom(room, house) for room in house.storage.load()}
        for live in self._rooms.values():
            room = live.room
            if room.level not in house.bots.levels:
                lost = quoted(room.level)
                _log.warning(
                    "room %s: no bot is called %s; %s plays", room.code, lost, DEFAULT_LEVEL
                )
                room.level = DEFAULT_LEVEL

    async def admit(self, greeting: dict[str, Any], visitor: str) -> tuple[LiveRoom, Client]:
        """Answer a connection's first message with its room, or raise the reason for refusing."""
        token = new_token()
        match greeting:
            case {"type": "host" | "solo" as kind}:
                await self.close_idle_rooms()
                live = self._open(key_of(token), kind == "solo", visitor)
            case {"type": "join", "code": str(code), "name": str(name)}:
                live = await self._join(code, name, key_of(token), visitor)
            case {"type": "resume", "code": str(code), "token": str(token)}:
                live = self._resume(code, key_of(token))
            case _:
                raise KachufulError("The first message must host, join or resume a room.")
        client = Client(key_of(token), heartbeat=greeting.get("heartbeat") is True)
        client.send({"type": "welcome", "code": live.room.code, "token": token})
        # The oldest make way, since they are the likeliest to be dead.
        same = [each for each in live.clients if each.key == client.key]
        for old in same[::-1][self.house.limits.tabs - 1 :]:
            old.refuse(f"This seat is open in more than {self.house.limits.tabs} tabs.")
        await live.connect(client)
        return live, client

    async def close_idle_rooms(self) -> None:
        oldest = time.time() - self.house.limits.idle_seconds
        idle = [code for code, live in self._rooms.items() if live.room.active < oldest]
        for live in [self._rooms.pop(code) for code in idle]:
            await live.stop()
            self.house.storage.close(live.room)
            for client in live.clients:
                client.refuse("That room was closed, as nobody had played in it for a long time.")

    async def stop(self) -> None:
        for live in list(self._rooms.values()):
            await live.stop()

    def _open(self, key: str, solo: bool, visitor: str) -> LiveRoom:
        limit = self.house.limits.rooms
        if len(self._rooms) >= limit:
            raise KachufulError(f"This server is at its limit of {limit} rooms.")
        if self._new_rooms.is_spent(visitor):
            raise KachufulError("Too many new rooms. Wait a minute and try again.")
        self._new_rooms.count(visitor)
        room = Room(self._new_code(), key)
        if solo:
            room.join("You", key)
        self._rooms[room.code] = LiveRoom(room, self.house)
        return self._rooms[room.code]

    def _new_code(self) -> str:
        while True:
            code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            if code not in self._rooms and not self.house.storage.has_used(code):
                return code

    async def _join(self, code: str, name: str, key: str, visitor: str) -> LiveRoom:
        if self._failed_joins.is_spent(visitor):
            raise KachufulError("Too many failed tries to join. Wait a minute and try again.")
        try:
            live = self._rooms.get(code.strip().upper())
            if live is None:
                raise NoRoomError("No room has that code. Check it on the big screen.")
            async with live.changing() as room:
                room.join(name, key)
        except KachufulError:
            self._failed_joins.count(visitor)
            raise
        return live

    def _resume(self, code: str, key: str) -> LiveRoom:
        """Not throttled: a token can't be guessed, and the answer says nothing of the code."""
        live = self._rooms.get(code)
        if live and key in live.room.put_off:
            raise KachufulError(NOT_NOW)
        if live is None or not live.room.admits(key):
            raise NoRoomError("That room has closed, or you no longer have a seat in it.")
        return live
