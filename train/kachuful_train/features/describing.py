"""From the arrays of views to padded tokens, by the formulas that training compiles.

This code travels inside every bot file.
"""

import torch
from torch import Tensor, nn

from kachuful_agents.features import (
    BID,
    CARD,
    PLAY,
    SEAT,
    TABLE,
    FeatureList,
    bid_features,
    card_features,
    distance_to,
    is_to_play,
    play_features,
    seat_features,
    table_features,
)
from kachuful_env.engine import NONE
from kachuful_train.features.columns import Column, Sheet
from kachuful_train.features.facts import Position
from kachuful_train.features.padded import Padded, Rows
from kachuful_train.features.prospects import stakes_of
from kachuful_train.features.tricks import Arrays, numbered
from kachuful_train.features.words import traced, traced_features


class Features(nn.Module):
    """Describes views whose seats are to move as `tokens_of` does, on the CPU."""

    def __init__(self, reads_stakes: bool = False, standings: bool = False) -> None:
        super().__init__()
        self.reads_stakes = reads_stakes
        self.standings = standings

    def forward(self, arrays: Arrays) -> Padded:
        position = Position(arrays, relative=self.reads_stakes)
        tricks = position.tricks
        table = position.table()
        seats = Sheet(table, position.seats())
        plays = Sheet(table, position.plays())
        bids = Sheet(table, position.bids())

        # All that a sheet is to work out is stated before it is first asked, to share operations.
        of_table = traced_features(table_features, seats.shared)
        of_seats = traced_features(seat_features, seats.shared, seats.own)
        of_plays = traced_features(play_features, plays.shared, plays.own)
        of_bids = traced_features(bid_features, bids.shared, bids.own)
        groups = _void_groups(seats)
        stakes = None
        if self.reads_stakes:
            stakes = stakes_of(position, table, seats, bids, self.standings)
        cards = Sheet(table, position.cards(seats.tensor(*groups.values()), *groups))
        of_cards = traced_features(card_features, cards.shared, cards.own)

        held = position.held_suits.sum(2, keepdim=True)
        seated = (position.taken > NONE).float()
        offered = tricks.legal_bids()
        return Padded(
            table=_inputs(TABLE, of_table)[:, 0],
            cards=Rows(_inputs(CARD, of_cards), held, numbered(held), position.hand["suit"]),
            seats=Rows(_inputs(SEAT, of_seats), seated, position.seat, position.seat),
            plays=Rows(_inputs(PLAY, of_plays), tricks.made, tricks.seat, tricks.led),
            bids=Rows(_inputs(BID, of_bids), offered, position.bid, position.bid),
            playable=tricks.legal_cards(),
            seat_plays=position.made_by.transpose(1, 2),
            suit_plays=position.held_suits @ position.led_suits.transpose(1, 2),
            position=position,
            stakes=stakes,
        )


def _void_groups(seats: Sheet) -> dict[str, Column]:
    """The sets of opponents whose voids a card is told of."""
    seat = seats.own
    distance = traced(distance_to, seats.shared, seat)
    is_other = distance > 0
    wants = seat.bid > seat.taken
    after = traced(is_to_play, seats.shared, seat) + is_other - 1
    return {
        "void_wanting": is_other * wants,
        "void_ducking": is_other * (1 - wants),
        "void_wanting_after": after * wants,
        "void_ducking_after": after * (1 - wants),
        "void_ruffers_after": after * (1 - seat.void_in_trump),
        "void_next": distance == 1,
    }


def _inputs(features: FeatureList, written: dict[str, Column]) -> Tensor:
    """`[views, rows, width]`: what a formula wrote, scaled for the network."""
    unscaled = [written[name] for name in features.names]
    columns = [
        unscaled[source] * slope + offset for source, slope, offset, _, _ in features.columns
    ]
    low = torch.tensor([low for *_, low, _ in features.columns])
    high = torch.tensor([high for *_, high in features.columns])
    return unscaled[0].sheet.tensor(*columns).maximum(low).minimum(high)
