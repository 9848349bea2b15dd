"""Features with a row for every slot, seat, play and bid of the arrays, padding too.

A bot file works on these, since their shapes follow from those of its inputs and not from the data.
"""

from typing import NamedTuple

from torch import Tensor

from kachuful_agents.features import OUTCOMES, Stakes
from kachuful_train.features.facts import Position
from kachuful_train.features.tokens import Group, Tokens
from kachuful_train.features.tricks import widened


class Rows(NamedTuple):
    """As a `Group`, but `[views, rows, n]`. The features of padding are finite but idle."""

    features: Tensor
    real: Tensor
    """1 for a row that is a token, else 0."""
    place: Tensor
    suit: Tensor

    def ragged(self) -> Group:
        view, row = self.tokens()
        place, suit = (column[view, row][:, 0].long() for column in (self.place, self.suit))
        return Group(self.features[view, row], view, place, suit)

    def tokens(self) -> tuple[Tensor, Tensor]:
        """The view and the row of each."""
        found = self.real[:, :, 0].nonzero()
        return found[:, 0], found[:, 1]


class Padded(NamedTuple):
    """What `Tokens` holds. Flags and links are 0 or 1, as floats."""

    table: Tensor
    """`[views, features]`."""
    cards: Rows
    seats: Rows
    plays: Rows
    bids: Rows
    playable: Tensor
    """`[views, slots, 1]`."""
    seat_plays: Tensor
    """`[views, seats, plays]`: whether the seat made the play."""
    suit_plays: Tensor
    """`[views, slots, plays]`: whether the card's suit was led to the play."""
    position: Position
    """The facts that they were made of."""
    stakes: Stakes | None
    """With `[views, rows]` in place of `[tokens]`, and `3 * OUTCOMES` on one axis."""

    def ragged(self) -> Tokens:
        """Without the padding, as a network of the user's own takes them."""
        offered = widened(self.bids.real[:, :, 0])
        tokens = Tokens(
            table=self.table,
            legal=offered + widened(self.playable[:, :, 0]) > 0,
            bidding=offered.sum(1) > 0,
            players=self.seats.real.sum((1, 2)).long(),
            cards=self.cards.ragged(),
            seats=self.seats.ragged(),
            plays=self.plays.ragged(),
            bids=self.bids.ragged(),
        )
        if self.stakes is None:
            return tokens
        stakes = Stakes(
            match=self.stakes.match,
            own=self.stakes.own.reshape(-1, 3, OUTCOMES),
            rivals=self.stakes.rivals[self.seats.tokens()],
            weights=self.stakes.weights[self.seats.tokens()],
            bids=self.stakes.bids[self.bids.tokens()].reshape(-1, 3, OUTCOMES),
        )
        return tokens._replace(stakes=stakes)
