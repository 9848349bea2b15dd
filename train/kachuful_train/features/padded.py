"""Features with a row for every slot, seat, play and bid of the arrays, padding too.

A bot file works on these, since their shapes follow from those of its inputs and not from the data.
"""

from typing import NamedTuple

from torch import Tensor

from kachuful_train.features.legality import widened
from kachuful_train.features.tokens import OUTCOMES, Group, Stakes, Tokens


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
    origin: Tensor
    """`[views, 1, 1]`: the points that count as 0."""
    unit: Tensor
    """`[views, 1, 1]`: the points that count as 1."""
    stakes: Stakes | None
    """With `[views, rows]` in place of `[tokens]`, and `3 * OUTCOMES` on one axis."""

    def ragged(self) -> Tokens:
        """Without the padding, as a network of the user's own takes them."""
        bids, cards = (widened(flags[:, :, 0]) for flags in (self.bids.real, self.playable))
        players = self.seats.real.sum((1, 2)).long()
        groups = (rows.ragged() for rows in (self.cards, self.seats, self.plays, self.bids))
        tokens = Tokens(self.table, bids + cards > 0, bids.sum(1) > 0, players, *groups)  # type: ignore[arg-type]
        if self.stakes is None:
            return tokens
        match, own, rivals, weights, of_bids = self.stakes
        seats, offered = self.seats.tokens(), self.bids.tokens()
        own, of_bids = (each.reshape(-1, 3, OUTCOMES) for each in (own, of_bids[offered]))
        stakes = Stakes(match, own, rivals[seats], weights[seats], of_bids)
        return tokens._replace(stakes=stakes)
