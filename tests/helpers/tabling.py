"""Table servers on loopback, and pages that speak to them without a browser."""

import contextlib
import json
import re
import select
import socket
import threading

from websockets.sync.client import connect

from kachuful_app.serving import LOOPBACK, listen
from kachuful_app.table import Pace
from kachuful_app.table.limits import Limits
from kachuful_app.table.live import House
from kachuful_app.table.people import key_of
from kachuful_app.table.room import Room
from kachuful_app.table.server import make_server
from kachuful_app.table.storage import Storage
from kachuful_env import load_records

PATIENCE = 60


def stored_room(folder, code, *names, until=lambda sitting: True, pick=-1, **rules):
    """A room whose match is played up to some moment. Tokens are `host` and the names.

    Everyone makes the legal move at index `pick`. With `until=None`, the room is in its lobby.
    """
    room = Room(code, key_of("host"))
    for name in names:
        room.join(name, key_of(name))
    room.options.pick({"players": max(2, len(names))} | rules, len(names))
    if until:
        room.start()
        sitting = room.sitting
        while not sitting.over and not until(sitting):
            seat = sitting.turn
            move = sitting.match.legal_moves[pick]
            sitting.move(seat, sitting.step, move, sitting.record_names[seat])
            sitting.showing_trick = False
    with Storage(folder) as storage:
        storage.save(room)
    return room


def mover(room):
    return room.names[room.sitting.turn]


def the_end(sitting):
    return sitting.over


def dealers_bid(sitting):
    return sitting.turn == sitting.match.view().dealer


class Table:
    """A server in a thread, which can stop and start again on the same port and folder."""

    def __init__(self, folder, bots, pace=None, **limits):
        self.folder, self.bots, self.port = folder, bots, 0
        self.pace, self.limits = pace or Pace(0), Limits(**{"messages_a_second": 10_000} | limits)
        self.start()

    def start(self):
        self._running = contextlib.ExitStack()
        listener = self._running.enter_context(listen(LOOPBACK, self.port))
        storage = self._running.enter_context(Storage(self.folder))
        self.port = listener.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{self.port}"
        house = House(storage, self.bots, self.address, pace=self.pace, limits=self.limits)
        server = make_server(house)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(setattr, server, "should_exit", True)

    def stop(self):
        self._running.close()

    def socket(self, **options):
        url = f"ws://{LOOPBACK}:{self.port}/socket"
        opening = connect(url, proxy=None, open_timeout=PATIENCE, max_queue=None, **options)
        return self._running.enter_context(opening)

    def visit(self, kind, **fields):
        return Visitor(self.socket(), kind, **fields)

    def room(self, *names, start=True, **rules):
        """A host and a phone for each name; without `players`, no bots."""
        host = self.visit("host")
        phones = [self.visit("join", code=host.code, name=name) for name in names]
        host.send("rules", rules={"players": max(2, len(names)), "schedule": [3]} | rules)
        if start:
            host.send("start")
        host.settle()
        for phone in phones:
            phone.settle()
        return host, *phones


class Relay:
    """The way to a table, which can fall silent without closing, as a sleeping phone's does."""

    def __init__(self, table):
        self._table, self._listener = table, socket.create_server((LOOPBACK, 0))
        self.address = f"http://{LOOPBACK}:{self._listener.getsockname()[1]}"
        self._sockets, self._peers, self._open = [self._listener], {}, True
        self.silent = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        while self._open:
            if self.silent:
                self._peers.clear()  # Those lines stay dead, though new ones may work again.
            listening = [] if self.silent else [self._listener]
            for ready in select.select([*listening, *self._peers], [], [], 0.05)[0]:
                if ready is self._listener:
                    near, far = (
                        ready.accept()[0],
                        socket.create_connection((LOOPBACK, self._table.port)),
                    )
                    self._sockets += [near, far]
                    self._peers |= {near: far, far: near}
                elif ready in self._peers:
                    self._pass_on(ready)

    def _pass_on(self, source):
        with contextlib.suppress(OSError):
            if data := source.recv(2**16):
                return self._peers[source].sendall(data)
        other = self._peers.pop(source)
        del self._peers[other]
        return other.close()

    def close(self):
        self._open = False
        self._thread.join()
        for each in self._sockets:
            each.close()


class Visitor:
    def __init__(self, socket, kind, **fields):
        self.socket, self.screen, self.messages = socket, None, []
        self.send(kind, **fields)
        first = self.receive()
        self.refusal, self.code, self.token = map(first.get, ("message", "code", "token"))
        if not self.refusal:
            self.until(lambda screen: True)

    @property
    def board(self):
        return self.screen["board"]

    @property
    def mine(self):
        return self.screen["mine"]

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.messages.append(message)
        if message["type"] == "screen":
            self.screen = message
        return message

    def expect(self, kind):
        while (message := self.receive())["type"] != kind:
            pass
        return message

    def until(self, holds):
        while self.screen is None or not holds(self.screen):
            self.receive()
        return self.screen

    def settle(self):
        """Wait until all that this page sent has been answered, and return any errors."""
        self.send("marker")
        errors = []
        while "marker" not in (text := self.expect("error")["message"]):
            errors.append(text)
        return errors

    def ask(self, kind, **fields):
        self.send(kind, **fields)
        return " ".join(self.settle())

    def move(self, move=None):
        move = self.mine["legal"][0] if move is None else move
        return self.ask("move", step=self.board["step"], move=move)


def to_move(phones):
    """Bring every phone of a table without bots up to date, and return the one to move."""
    phones[0].settle()
    phones[0].until(lambda screen: screen["board"]["trick_winner"] is None)
    for phone in phones:
        phone.settle()
    turn = phones[0].board["turn"]
    return None if turn is None else phones[turn]


def record_of(table, host, number=1):
    return next(load_records(table.folder / f"{host.code}-{number}.jsonl"))


def play_out(phone):
    """Play for the one person at a table until its match ends."""
    while phone.until(lambda s: s["phase"] == "over" or is_asked(s))["phase"] != "over":
        assert phone.move() == ""


def is_asked(screen):
    return screen["board"]["turn"] == screen["seat"]


def assert_no_hidden_card(messages, match, seat):
    """Check all that a page was sent against the finished match; `seat` is None for the host."""
    shown = set()
    for message in messages:
        text, board = json.dumps(message), message.get("board")
        cards = set(re.findall(r"(?<![\w-])(?:\d+|[JQKA])(?:St|Mo|Cr|To|[SDCH])(?![\w-])", text))
        allowed = set()
        if board or message["type"] == "hint":
            _, number, moves = map(int, (board or message)["step"].split("."))
            hand = match.sheet[board["number"] if board else number]
            played = max(0, moves - match.rules.players) if hand.number == number else None
            allowed = {card for _, card in hand.plays[:played]} | {hand.deal.turned_up}
            allowed |= set() if seat is None else set(hand.deal.hands[seat])
        assert cards <= allowed, message
        assert str(match.seed) not in text
        assert "token" not in text or message["type"] == "welcome"
        shown |= cards
    assert shown, "the check found no cards at all"
