"""Features as ragged lists: a row for each card, seat, play and bid, and no padding."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

REACH = 3
OUTCOMES = 2 * REACH + 1
"""How a bid can end: `REACH` or more tricks under, and so on to made, and on to as many over."""


class Group(NamedTuple):
    """The tokens of one kind in a batch of views, ordered by view."""

    features: Tensor
    """`[tokens, features]`."""
    view: Tensor
    """`[tokens]`: the view that each belongs to."""
    place: Tensor
    """`[tokens]`: a card's slot, a bid's number, or the seat of a seat or a play."""
    suit: Tensor
    """`[tokens]`: a card's suit, or the suit led to a play; unused for seats and bids."""


class Stakes(NamedTuple):
    """What the hand's outcomes are worth to the seat that moves, in units of a small made bid."""

    match: Tensor
    """`[views, features]`: its standing."""
    own: Tensor
    """`[views, 3, OUTCOMES]`, of the bid that it has made: whether the outcome is possible, its
    points, and the reward for what it does to the chance of winning. Zeros while it is to bid."""
    rivals: Tensor
    """`[seat tokens, features]`."""
    weights: Tensor
    """`[seat tokens]`: what the seat's points count in the reward."""
    bids: Tensor
    """`[bid tokens, 3, OUTCOMES]`: as `own`, for each legal bid."""


class Tokens(NamedTuple):
    """What a network is told about a batch of views."""

    table: Tensor
    """`[views, features]`."""
    legal: Tensor
    """`[views, MOVES]`: the legal bids while bidding, else the legal slots."""
    bidding: Tensor
    """`[views]`."""
    players: Tensor
    """`[views]`."""
    cards: Group
    """The cards held."""
    seats: Group
    """Every seat, this one too."""
    plays: Group
    """The cards played so far."""
    bids: Group
    """The legal bids."""
    stakes: Stakes | None = None
    """Given under `network.stakes`."""


def pool(values: Tensor, index: Tensor, like: Tensor, each: int = 1) -> Tensor:
    """Sum rows of `values` by `index`, into `each` rows for every row of `like`."""
    sums = values.new_zeros(like.shape[0] * each, values.shape[1])
    return sums.scatter_add_(0, index[:, None].expand_as(values), values)


def starts(counts: Tensor) -> Tensor:
    """Where each of a run of spans with these lengths begins."""
    return counts.cumsum(0) - counts


def spans(first: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Every index of the spans that begin at `first`, and which span it is in."""
    span = torch.repeat_interleave(counts)
    offsets = (first - starts(counts)).index_select(0, span)
    return offsets + torch.arange(len(span), device=span.device), span


class TokenStore:
    """Many batches of tokens joined, to draw minibatches from."""

    def __init__(self, batches: Sequence[Tokens]) -> None:
        self._dense = [torch.cat(column) for column in zip(*(b[:4] for b in batches), strict=True)]
        self._groups = []
        for kind in zip(*(batch[4:8] for batch in batches), strict=True):
            counts = torch.cat(
                [
                    torch.bincount(group.view, minlength=len(batch.table))
                    for group, batch in zip(kind, batches, strict=True)
                ]
            )
            joined = Group(*map(torch.cat, zip(*kind, strict=True)))
            self._groups.append((joined, starts(counts), counts))
        stakes = [batch.stakes for batch in batches if batch.stakes]
        self._stakes = list(map(torch.cat, zip(*stakes, strict=True)))

    def select(self, views: Tensor) -> Tokens:
        """The tokens of some views."""
        groups, picked = [], []
        for group, first, counts in self._groups:
            rows, view = spans(first[views], counts[views])
            features, place, suit = (
                column.index_select(0, rows) for column in (group.features, group.place, group.suit)
            )
            groups.append(Group(features, view, place, suit))
            picked.append(rows)
        table, legal, bidding, players = (column.index_select(0, views) for column in self._dense)
        cards, seats, plays, bids = groups
        by_field = (views, views, picked[1], picked[1], picked[3])
        stakes = [
            each.index_select(0, rows) for each, rows in zip(self._stakes, by_field, strict=False)
        ]
        return Tokens(
            table,
            legal,
            bidding,
            players,
            cards,
            seats,
            plays,
            bids,
            Stakes(*stakes) if stakes else None,
        )
