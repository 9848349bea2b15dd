"""The two ways that tokens are laid out, ragged and padded, as the network needs to know them."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

from torch import Tensor

from kachuful_agents.features import Stakes
from kachuful_env.engine import MAX_SUITS
from kachuful_train.features import Padded, Tokens, pool, starts

Link: TypeAlias = Callable[[Tensor], Tensor]
"""From a row for each token of one kind to a row for each of another."""


class Layout(NamedTuple):
    """A batch's features, and the links between their rows. Features are on the last axis."""

    table: Tensor
    cards: Tensor
    seats: Tensor
    plays: Tensor
    bids: Tensor
    stakes: Stakes | None
    """With `3 * OUTCOMES` on one axis."""
    sum_by_seat: Link
    """Of the plays."""
    sum_by_suit: Link
    """Of the plays, for each card of the suit that was led to them."""
    sum_seats: Link
    sum_cards: Link
    playable: Link
    """From the cards to those that are scored as moves."""
    for_cards: Link
    """From the views to those cards."""
    for_bids: Link

    @classmethod
    def ragged(cls, tokens: Tokens, playable: Tensor) -> Self:
        """`playable` lists the card tokens that are legal moves."""
        table = tokens.table
        cards = tokens.cards
        seats = tokens.seats
        plays = tokens.plays
        players = starts(tokens.players).index_select(0, plays.view) + plays.place
        led = plays.view * MAX_SUITS + plays.suit
        suits = cards.view * MAX_SUITS + cards.suit
        holders = cards.view.index_select(0, playable)
        if stakes := tokens.stakes:
            stakes = stakes._replace(own=stakes.own.flatten(1), bids=stakes.bids.flatten(1))
        return cls(
            table=table,
            cards=cards.features,
            seats=seats.features,
            plays=plays.features,
            bids=tokens.bids.features,
            stakes=stakes,
            sum_by_seat=lambda rows: pool(rows, players, seats.view),
            sum_by_suit=lambda rows: pool(rows, led, table, MAX_SUITS).index_select(0, suits),
            sum_seats=lambda rows: pool(rows, seats.view, table),
            sum_cards=lambda rows: pool(rows, cards.view, table),
            playable=lambda rows: rows.index_select(0, playable),
            for_cards=lambda rows: rows.index_select(0, holders),
            for_bids=lambda rows: rows.index_select(0, tokens.bids.view),
        )

    @classmethod
    def padded(cls, tokens: Padded) -> Self:
        """Every slot and every bid is scored, legal or not."""
        return cls(
            table=tokens.table,
            cards=tokens.cards.features,
            seats=tokens.seats.features,
            plays=tokens.plays.features,
            bids=tokens.bids.features,
            stakes=tokens.stakes,
            sum_by_seat=tokens.seat_plays.matmul,
            sum_by_suit=tokens.suit_plays.matmul,
            sum_seats=lambda rows: (tokens.seats.real.transpose(1, 2) @ rows)[:, 0],
            sum_cards=lambda rows: (tokens.cards.real.transpose(1, 2) @ rows)[:, 0],
            playable=lambda rows: rows,
            for_cards=lambda rows: rows[:, None],
            for_bids=lambda rows: rows[:, None],
        )
