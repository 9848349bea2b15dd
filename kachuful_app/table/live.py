"""A room in motion: its connected pages, its pauses and its bots' moves."""

import asyncio
import contextlib
import logging
import random
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from kachuful_app.table.actions import act
from kachuful_app.table.bots import Bots
from kachuful_app.table.limits import Limits, Pace
from kachuful_app.table.room import Room
from kachuful_app.table.screens import (
    is_hand_ending,
    may_review,
    own_screen,
    position,
    shared_screen,
)
from kachuful_app.table.sitting import Sitting
from kachuful_app.table.storage import Storage
from kachuful_app.table.teaching import Desk, Message, advice_for_page, review_of
from kachuful_app.table.wording import NOT_NOW
from kachuful_env import KachufulError

_MAX_UNSENT = 32
_HEARTBEAT_SECONDS = 3

_log = logging.getLogger("kachuful")


@dataclass(frozen=True)
class House:
    """What all the rooms of a server share."""

    storage: Storage
    bots: Bots
    address: str
    """Where the QR code sends phones."""
    lan: bool = False
    pace: Pace = field(default_factory=Pace)
    limits: Limits = field(default_factory=Limits)


class Client:
    """One connected page. Its messages are queued, so that a slow phone holds up nobody else."""

    def __init__(self, key: str, heartbeat: bool = False) -> None:
        self.key = key
        self._quiet_seconds = _HEARTBEAT_SECONDS if heartbeat else None
        self._outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue(_MAX_UNSENT)
        self._screen: dict[str, Any] = {}

    async def next_message(self) -> dict[str, Any]:
        """A page can't see a socket's pings, so it may ask for a heartbeat of its own."""
        try:
            async with asyncio.timeout(self._quiet_seconds):
                return await self._outbox.get()
        except TimeoutError:
            return {"type": "heartbeat"}

    def send(self, message: dict[str, Any]) -> None:
        if self._outbox.full():
            self._outbox.get_nowait()  # Each screen is whole, so an old one can go.
        self._outbox.put_nowait(message)

    def show(self, screen: dict[str, Any]) -> None:
        if screen != self._screen:
            self._screen = screen
            self.send(screen)

    def refuse(self, reason: str, gone: bool = True) -> None:
        """Send the connection's last message. Unless `gone`, the page keeps the room's code."""
        self.send({"type": "refused", "message": reason, "gone": gone})


class LiveRoom:
    def __init__(self, room: Room, house: House) -> None:
        self.room = room
        self._house = house
        self.clients: list[Client] = []
        self._lock = asyncio.Lock()
        self._hints = Desk()
        self._reviews = Desk()
        self._timer: asyncio.Task[None] | None = None
        self._awaited: object = None
        self._stalled: int | None = None
        self._unsaved = False
        self._closed = False

    @contextlib.asynccontextmanager
    async def changing(self) -> AsyncIterator[Room]:
        """Change the room, save it, and only then show it: what a page has seen is on disk."""
        async with self._lock:
            yield self.room
            if not self._closed:
                self._house.bots.warm(self.room.level)
                await self._save()
                self._set_timer()
                self._show()

    async def connect(self, client: Client) -> None:
        async with self.changing() as room:
            if self._closed:
                client.refuse("That room has just closed.")
            self.clients.append(client)
            room.active = time.time()

    async def disconnect(self, client: Client) -> None:
        self._hints.forget(client.send)
        self._reviews.forget(client.send)
        async with self.changing():
            self.clients = [each for each in self.clients if each is not client]

    async def receive(self, client: Client, message: dict[str, Any]) -> None:
        if message.get("type") == "hint":
            await self._hint(client)
        elif message.get("type") == "review":
            await self._review(client)
        else:
            async with self.changing() as room:
                act(room, client.key, message, self._house.bots.levels, self._away())
                room.active = time.time()

    async def stop(self) -> None:
        """Make no more moves and write nothing more, once any change under way is saved."""
        async with self._lock:
            self._closed = True
            self._hints.close()
            self._reviews.close()
            if self._timer:
                self._timer.cancel()

    async def _hint(self, client: Client) -> None:
        async with self._lock:
            sitting = self.room.sitting
            person = self.room.person(client.key)
            if not self.room.hints:
                raise KachufulError("The host has turned hints off.")
            if not sitting or not person or person.seat is None or person.seat != sitting.turn:
                return
            hint = {"type": "hint", "step": sitting.step, "position": position(sitting)}
            view = sitting.match.view(person.seat)
            names = sitting.names

        async def work() -> Message:
            advice = await self._house.bots.hint(view, names)
            return hint | {"move": advice.move, "advice": advice_for_page(advice)}

        self._hints.ask(client.send, (hint["position"], *names), work)

    async def _review(self, client: Client) -> None:
        async with self._lock:
            sitting = self.room.finished
            person = self.room.person(client.key)
            if sitting is None or not may_review(self.room, client.key):
                raise KachufulError("A match can be reviewed once it is over.")
            name = person.name if person else None

        async def work() -> Message:
            review = await review_of(sitting, name, self._house.bots)
            return review | {"type": "review", "file": f"{self.room.code}-{sitting.number}.jsonl"}

        self._reviews.ask(client.send, (sitting.number, name), work)

    async def _save(self) -> None:
        try:
            await asyncio.to_thread(self._house.storage.save, self.room)
            self._unsaved = False
        except KachufulError as error:
            if not self._unsaved:
                _log.warning("%s", error)
                warning = "This room can't be saved: play goes on, but a restart would lose it."
                for client in self.clients:
                    client.send({"type": "error", "message": warning})
            self._unsaved = True

    def _away(self) -> set[int]:
        keys = {client.key for client in self.clients}
        return {
            person.seat
            for person in self.room.people
            if person.seat is not None and (person.key not in keys or person.seat == self._stalled)
        }

    def _show(self) -> None:
        house = self._house
        shared = shared_screen(self.room, self._away())
        shared |= {"levels": house.bots.levels, "address": house.address, "lan": house.lan}
        for client in self.clients:
            if self.room.admits(client.key):
                client.show(shared | own_screen(self.room, client.key))
            elif client.key in self.room.put_off:
                client.refuse(NOT_NOW, gone=False)
            else:
                client.refuse("You are no longer at that table.")

    def _set_timer(self) -> None:
        """Start the pause that the room is in, unless it is running. An empty room stands still."""
        room = self.room
        sitting = self.room.sitting
        turn = sitting.turn if sitting else None
        awaited = None
        if sitting and not sitting.over and self.clients:
            # A changed bid changes the position, so that a bot thinks again after one.
            awaited = position(sitting), turn, turn is not None and room.is_bot(turn)
        if awaited == self._awaited:
            return
        if self._timer and self._timer is not asyncio.current_task():
            self._timer.cancel()
        self._awaited = awaited
        self._stalled = None
        self._timer = None
        if sitting is None or awaited is None:
            return
        if turn is None:
            self._timer = asyncio.create_task(self._clear_trick(sitting))
        elif room.is_bot(turn):
            self._timer = asyncio.create_task(self._play_bot(sitting, turn))
        elif not room.solo:
            self._timer = asyncio.create_task(self._notice_stall(turn))

    async def _clear_trick(self, sitting: Sitting) -> None:
        pace = self._house.pace
        pause = pace.hand if is_hand_ending(sitting) else pace.trick
        await asyncio.gather(self._house.bots.follow(sitting.match), asyncio.sleep(pause))
        async with self.changing():
            sitting.showing_trick = False

    async def _play_bot(self, sitting: Sitting, seat: int) -> None:
        room = self.room
        match = sitting.match
        pace = self._house.pace
        people = (each for each in range(room.rules.players) if not room.is_bot(each))
        open_bid = any(map(match.can_change_bid, people))
        pause = pace.open_bid if open_bid else pace.bot * random.uniform(0.7, 1.3)
        (move, level), _ = await asyncio.gather(
            self._house.bots.move(room.level, match.view(seat), match), asyncio.sleep(pause)
        )
        async with self.changing():
            sitting.move(seat, sitting.step, move, sitting.bot_name(seat, level))

    async def _notice_stall(self, seat: int) -> None:
        await asyncio.sleep(self._house.pace.stalled)
        async with self.changing():
            self._stalled = seat
