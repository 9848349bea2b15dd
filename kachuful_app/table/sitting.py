"""One match in a room: whose turn it is, and who made each move."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from kachuful_app.table.people import without_level
from kachuful_env import Match, Record

Place = tuple[int, int]
"""A hand, and a move among its bids and then its cards."""


@dataclass
class Sitting:
    match: Match
    number: int
    """Among the room's matches, from 1."""
    names: Sequence[str]
    """What the table calls each seat now."""
    record_names: Sequence[str]
    """Who sat down to the match, each bot with the level that it had then."""
    stand_ins: dict[Place, str] = field(default_factory=dict)
    ended_early: bool = False
    showing_trick: bool = False
    """Whether play is held while a finished trick is left up."""

    @property
    def over(self) -> bool:
        return self.ended_early or (self.match.over and not self.showing_trick)

    @property
    def turn(self) -> int | None:
        """The seat that may move now."""
        return None if self.ended_early or self.showing_trick else self.match.turn

    @property
    def place(self) -> Place:
        """The move that is awaited."""
        view = self.match.view()
        return len(self.match.sheet), sum(bid is not None for bid in view.bids) + len(view.plays)

    @property
    def step(self) -> str:
        """Names the move that is awaited. A changed bid leaves it as it is."""
        return ".".join(map(str, (self.number, *self.place)))

    @property
    def record(self) -> Record:
        return Record(self.match, self.record_names, self.stand_ins)

    def mover(self, seat: int, place: Place) -> str:
        """Who made a seat's move."""
        return self.stand_ins.get(place, self.record_names[seat])

    @property
    def movers(self) -> dict[Place, tuple[int, str]]:
        """The seat and the maker of every move."""
        match = self.match
        movers = {}
        for hand in match.sheet if match.over else [*match.sheet, match.hand]:
            bidders = [seat for seat in hand.bidding_order if hand.bids[seat] is not None]
            for move, seat in enumerate([*bidders, *(seat for seat, _ in hand.plays)]):
                movers[hand.number, move] = seat, self.mover(seat, (hand.number, move))
        return movers

    def take_over(self, seat: int, name: str) -> None:
        """Put a latecomer on the sheet. A name that another row has had gets a number."""
        rows = [
            *enumerate(self.names),
            *enumerate(map(without_level, self.record_names)),
            *self.movers.values(),
        ]
        taken = {used.casefold() for row, used in rows if row != seat}
        choices = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        free = next(choice for choice in choices if choice.casefold() not in taken)
        self.names = [free if row == seat else old for row, old in enumerate(self.names)]

    def bot_name(self, seat: int, level: str) -> str:
        """What the record calls a bot of this level in this seat."""
        own = self.record_names[seat] == f"{self.names[seat]} ({level})"
        return self.record_names[seat] if own else f"{level} bot"

    def move(self, seat: int, step: str, move: int | str, mover: str) -> None:
        """Bid or play. A tap that is out of turn, late or repeated does nothing."""
        if seat == self.turn and step == self.step:
            place = self.place
            bidding = self.match.view().bidding
            self.match.move(move)
            if mover != self.record_names[seat]:
                self.stand_ins[place] = mover
            self.showing_trick = not bidding and (self.match.over or not self.match.view().trick)

    def can_change_bid(self, seat: int, mover: str) -> bool:
        """Only whoever made a bid may change it, so that each move has one name on it."""
        if self.ended_early or not self.match.can_change_bid(seat):
            return False
        hand, moves = self.place
        return self.mover(seat, (hand, moves - 1)) == mover
