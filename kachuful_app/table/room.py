"""One room: its people, its options and its match. Nothing here waits, sends or stores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kachuful_app.table.bots import DEFAULT_LEVEL
from kachuful_app.table.people import Person, read_name, seat_names
from kachuful_env import KachufulError, Match, Rules
from kachuful_env.engine import MAX_PLAYERS
from kachuful_env.rules import PRESETS
from kachuful_env.support import tidy_keys

_PRESET_FIELDS = {name for preset in PRESETS.values() for name in preset}


@dataclass
class Room:
    """People sit in the order in which they joined, and bots fill the seats after them."""

    code: str
    host_key: str
    people: list[Person] = field(default_factory=list)
    rules: Rules = field(default_factory=Rules)
    level: str = DEFAULT_LEVEL
    hints: bool = True
    match: Match | None = None
    record_names: Sequence[str] = ()
    """Who sat down to the match, each bot with the level that it had then."""
    matches: int = 0
    """How many have been started here."""
    active: float = field(default_factory=time.time)
    """When a person last did something."""
    showing_trick: bool = False
    """Whether play is held while a finished trick is left up."""

    @property
    def solo(self) -> bool:
        """Whether the host plays alone, on the same screen."""
        return self.seat_of(self.host_key) is not None

    @property
    def names(self) -> list[str]:
        return seat_names(self.people, self.rules.players)

    @property
    def turn(self) -> int | None:
        """The seat that may move now."""
        return None if self.match is None or self.showing_trick else self.match.turn

    @property
    def step(self) -> str:
        """Names the move that is awaited. A changed bid leaves it as it is."""
        if self.match is None:
            return ""
        view = self.match.view()
        moves = sum(bid is not None for bid in view.bids) + len(view.plays)
        return f"{self.matches}.{len(self.match.sheet)}.{moves}"

    def seat_of(self, key: str) -> int | None:
        return next((seat for seat, person in enumerate(self.people) if person.key == key), None)

    def admits(self, key: str) -> bool:
        return key == self.host_key or self.seat_of(key) is not None

    def is_bot(self, seat: int) -> bool:
        return seat >= len(self.people) or self.people[seat].replaced

    def join(self, name: str, key: str) -> None:
        """Seat a person, adding a seat if all are taken."""
        if self.solo:
            raise KachufulError("That room is for one player.")
        if self.match is not None:
            raise KachufulError("That room's match has started. Ask the host to open the lobby.")
        name = read_name(name)
        if any(person.name.casefold() == name.casefold() for person in self.people):
            raise KachufulError("Somebody at this table has that name. Choose another.")
        if len(self.people) == MAX_PLAYERS:
            raise KachufulError(f"That room is full: all {MAX_PLAYERS} seats are taken.")
        if len(self.people) == self.rules.players:
            try:
                self.change_rules({"players": self.rules.players + 1})
            except KachufulError as error:
                raise KachufulError(f"That room is full under its rules ({error}).") from None
        self.people.append(Person(name, key))

    def remove(self, name: str) -> None:
        self._need_lobby("Seats")
        self.people = [each for each in self.people if each.name != name or self.solo]

    def change_rules(self, changes: dict[str, Any]) -> None:
        self._need_lobby("The rules")
        changes, kept = tidy_keys(changes), self.rules.to_dict()
        if "preset" in changes:
            kept = {name: value for name, value in kept.items() if name not in _PRESET_FIELDS}
        rules = Rules.parse(kept | changes)
        if rules.players < len(self.people):
            raise KachufulError(f"{len(self.people)} people have joined, and each needs a seat.")
        self.rules = rules

    def start(self) -> None:
        """Deal a match, unless one is being played."""
        if not self.people:
            raise KachufulError("Nobody has joined yet.")
        if self.match is None or (self.match.over and not self.showing_trick):
            self.match = Match(self.rules)
            self.record_names = [
                name if seat < len(self.people) else f"{name} ({self.level})"
                for seat, name in enumerate(self.names)
            ]
            self.matches += 1

    def open_lobby(self) -> None:
        self.match, self.showing_trick = None, False

    def move(self, seat: int, step: str, move: int | str) -> None:
        """Bid or play. A tap that is out of turn, late or repeated does nothing."""
        if self.match is not None and seat == self.turn and step == self.step:
            bidding = self.match.view().bidding
            self.match.move(move)
            self.showing_trick = not bidding and (self.match.over or not self.match.view().trick)

    def change_bid(self, seat: int, step: str, bid: int) -> None:
        if self.match is None or step != self.step or not self.match.can_change_bid(seat):
            raise KachufulError("It is too late to change your bid.")
        if bid != self.match.view().bids[seat]:
            self.match.change_bid(seat, bid)

    def _need_lobby(self, what: str) -> None:
        if self.match is not None:
            raise KachufulError(f"{what} can't change during a match.")
