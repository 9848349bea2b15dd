"""From a batch of views to `Tokens`, by the kernels, on any device."""

import torch

from kachuful_agents.features import BIDS, SEATS, describe, describe_stakes
from kachuful_env import ViewBatch
from kachuful_train.features.arrays import as_view_records, tensors_on
from kachuful_train.features.tokens import Group, Tokens


def tokens_of(
    views: ViewBatch, device: torch.device, stakes: bool = False, standings: bool = False
) -> Tokens:
    """Describe views whose seats are to move; with `stakes`, on the relative scale of points."""
    records = as_view_records(views, device)
    tensors = tensors_on(device)
    found = describe(records, stakes, tensors)
    cards, seats, plays, bids = (
        Group(features, *places)
        for features, places in zip(found.features, found.places, strict=True)
    )
    return Tokens(
        table=found.table,
        legal=found.legal,
        bidding=found.counts[BIDS] > 0,
        players=found.counts[SEATS],
        cards=cards,
        seats=seats,
        plays=plays,
        bids=bids,
        stakes=describe_stakes(records, found, standings, tensors) if stakes else None,
    )
