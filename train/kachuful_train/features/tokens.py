"""Features as ragged lists: a row for each card, seat, play and bid, and no padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from kachuful_agents.features import Stakes

_BY_VIEW = ("table", "legal", "bidding", "players")
_GROUPS = ("cards", "seats", "plays", "bids")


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


def pool(embeddings: Tensor, index: Tensor, like: Tensor, each: int = 1) -> Tensor:
    """Sum rows of `embeddings` by `index`, into `each` rows for every row of `like`."""
    sums = embeddings.new_zeros(like.shape[0] * each, embeddings.shape[1])
    return sums.scatter_add_(0, index[:, None].expand_as(embeddings), embeddings)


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
        self._by_view = {
            name: torch.cat([getattr(batch, name) for batch in batches]) for name in _BY_VIEW
        }
        self._groups = {name: _joined(batches, name) for name in _GROUPS}
        stakes = [batch.stakes for batch in batches if batch.stakes]
        self._stakes = Stakes(*map(torch.cat, zip(*stakes, strict=True))) if stakes else None

    def select(self, views: Tensor) -> Tokens:
        """The tokens of some views."""
        fields: dict[str, Any] = {
            name: column.index_select(0, views) for name, column in self._by_view.items()
        }
        rows = {}
        for name, (group, first, counts) in self._groups.items():
            rows[name], view = spans(first[views], counts[views])
            fields[name] = Group(
                features=group.features.index_select(0, rows[name]),
                view=view,
                place=group.place.index_select(0, rows[name]),
                suit=group.suit.index_select(0, rows[name]),
            )
        if stakes := self._stakes:
            fields["stakes"] = Stakes(
                match=stakes.match.index_select(0, views),
                own=stakes.own.index_select(0, views),
                rivals=stakes.rivals.index_select(0, rows["seats"]),
                weights=stakes.weights.index_select(0, rows["seats"]),
                bids=stakes.bids.index_select(0, rows["bids"]),
            )
        return Tokens(**fields)


def _joined(batches: Sequence[Tokens], name: str) -> tuple[Group, Tensor, Tensor]:
    """All the batches' tokens of one kind, where each view's begin, and how many it has."""
    groups: list[Group] = [getattr(batch, name) for batch in batches]
    by_batch = zip(groups, batches, strict=True)
    counts = torch.cat([group.view.bincount(minlength=len(b.table)) for group, b in by_batch])
    return Group(*map(torch.cat, zip(*groups, strict=True))), starts(counts), counts
