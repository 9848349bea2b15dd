"""One room: its people, its options and its match. Nothing here waits, sends or stores."""

import time
from dataclasses import dataclass, field

from kachuful_app.table.bots import DEFAULT_LEVEL
from kachuful_app.table.options import Options
from kachuful_app.table.people import Person, Wish, read_name, seat_names
from kachuful_app.table.sitting import Sitting
from kachuful_env import KachufulError, Match, Rules
from kachuful_env.engine import MAX_PLAYERS


@dataclass
class Room:
    """People sit down in the order in which they joined, and bots fill the seats after them."""

    code: str
    host_key: str
    people: list[Person] = field(default_factory=list)
    options: Options = field(default_factory=Options)
    level: str = DEFAULT_LEVEL
    hints: bool = True
    sitting: Sitting | None = None
    """None in the lobby."""
    matches: int = 0
    """How many have been started here."""
    active: float = field(default_factory=time.time)
    """When a person last did something."""
    put_off: set[str] = field(default_factory=set)
    """The keys of the latecomers to whom the host said "Not now", so that they can be told."""
    _previous: Sitting | None = None

    @property
    def rules(self) -> Rules:
        return self.options.rules

    @property
    def solo(self) -> bool:
        """Whether the host plays alone, on the same screen."""
        return self.person(self.host_key) is not None

    @property
    def names(self) -> list[str]:
        if self.sitting:
            return list(self.sitting.names)
        return seat_names(self.people, self.rules.players)

    @property
    def playing(self) -> bool:
        return self.sitting is not None and not self.sitting.over

    @property
    def finished(self) -> Sitting | None:
        """The latest match that is over, and so has no secrets."""
        return self.sitting if self.sitting and self.sitting.over else self._previous

    @property
    def vacancies(self) -> list[int]:
        """The seats of the match in play that belong to nobody."""
        seats = range(self.rules.players) if self.playing else ()
        return [seat for seat in seats if self.person_at(seat) is None]

    def person(self, key: str) -> Person | None:
        return next((person for person in self.people if person.key == key), None)

    def person_at(self, seat: int) -> Person | None:
        return next((person for person in self.people if person.seat == seat), None)

    def named(self, name: str) -> Person | None:
        return next((person for person in self.people if person.name == name), None)

    def admits(self, key: str) -> bool:
        return key == self.host_key or self.person(key) is not None

    def is_bot(self, seat: int) -> bool:
        person = self.person_at(seat)
        return person is None or person.replaced

    def join(self, name: str, key: str) -> None:
        """Seat a person, adding a seat if all are taken. During a match, they must ask the host."""
        if self.solo:
            raise KachufulError("That room is for one player.")
        name = read_name(name)
        if any(person.name.casefold() == name.casefold() for person in self.people):
            raise KachufulError("Somebody at this table has that name. Choose another.")
        if len(self.people) == MAX_PLAYERS:
            raise KachufulError(f"That room is full: all {MAX_PLAYERS} seats are taken.")
        self.options.seating(len(self.people) + 1)
        wish: Wish | None = "next" if self.playing and not self.vacancies else None
        self.people.append(Person(name, key, admitted=not self.playing, wish=wish))
        if self.sitting is None:
            self._seat_everyone()

    def ask(self, latecomer: Person, wish: Wish) -> None:
        if wish != "next" and wish not in self.vacancies:
            raise KachufulError("That seat is no longer free.")
        latecomer.wish = None if wish == "next" and latecomer.admitted else wish

    def answer(self, name: str, wish: Wish, granted: bool) -> None:
        """Grant or refuse what a latecomer asks, unless they have since asked something else."""
        person = self.named(name)
        if person is None or person.wish != wish:
            return
        person.wish = None
        if granted:
            person.admitted = True
            if wish != "next" and wish in self.vacancies and self.sitting:
                person.seat = wish
                self.sitting.take_over(wish, person.name)
            for other in self.people:
                if other.wish == wish != "next":
                    other.wish = None
        elif not person.admitted:
            self.put_off.add(person.key)
            self.remove(person)

    def remove(self, person: Person) -> None:
        """During a match, a bot plays the seat on under the same name."""
        if not self.solo:
            self.people.remove(person)
        if self.sitting is None:
            self._seat_everyone()

    def start(self) -> None:
        """Deal a match, unless one is being played."""
        if not self.people:
            raise KachufulError("Nobody has joined yet.")
        for refusal in self.options.refusals.values():
            raise KachufulError(f"The match can't start yet. {refusal.reason}")
        if self.playing:
            return
        self._put_away()
        names = self.names
        in_record = [
            name if self.person_at(seat) else f"{name} ({self.level})"
            for seat, name in enumerate(names)
        ]
        self.matches += 1
        self.sitting = Sitting(Match(self.rules), self.matches, names, in_record)

    def end(self) -> None:
        """Stop the match where it stands, and show the scores."""
        if self.sitting:
            self.sitting.ended_early = not self.sitting.match.over
            self.sitting.showing_trick = False

    def open_lobby(self) -> None:
        self.end()
        self._put_away()

    def _put_away(self) -> None:
        self._previous = self.finished
        self.sitting = None
        self._seat_everyone()

    def _seat_everyone(self) -> None:
        """Between matches anyone with the code may sit down, so those who were waiting do too."""
        self.options.rules = self.options.seating(len(self.people))
        for seat, person in enumerate(self.people):
            person.seat = seat
            person.admitted = True
            person.wish = None
