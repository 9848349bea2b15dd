"""The legal moves, worked out in torch so that a bot file needs to be told none."""

from collections.abc import Mapping
from typing import TypeAlias

import torch
from torch import Tensor

from kachuful_env import ViewBatch
from kachuful_env.engine import MOVES, NONE, SUIT_SHIFT

Arrays: TypeAlias = Mapping[str, Tensor]
"""The arrays of a batch of views, by the names of `ARRAY_AXES`. The rules here need int64."""


def as_arrays(views: ViewBatch, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.from_numpy(a).to(device, torch.int64) for name, a in views.arrays().items()}


def is_bidding(arrays: Arrays) -> Tensor:
    """`[views]`. The seat to move has no bid exactly while the bidding goes on."""
    return arrays["bids"].gather(1, arrays["seat"][:, None])[:, 0] == NONE


def led_suit(arrays: Arrays) -> Tensor:
    """`[views]`: the suit led to the unfinished trick, or -1."""
    suits = arrays["plays"][:, :, 1]
    played = (suits != NONE).sum(1)
    in_trick = played % arrays["players"]
    lead = (played - in_trick) * (in_trick > 0)
    return torch.where(in_trick > 0, suits.gather(1, lead[:, None])[:, 0], NONE)


def widened(by_slot: Tensor) -> Tensor:
    """Pad `[views, slots]` with zeros to `[views, MOVES]`."""
    padding = by_slot.new_zeros(by_slot.shape[0], MOVES)
    return torch.cat([by_slot, padding], 1)[:, :MOVES]


def legal_moves(arrays: Arrays, bidding: Tensor, led: Tensor) -> Tensor:
    """`[views, MOVES]`, true for each legal bid while bidding, else for each legal slot."""
    size, suits = arrays["hand_size"][:, None], arrays["hand"][:, :, 0]
    moves = torch.arange(MOVES, device=size.device)

    hooked = ((arrays["hook"] == 1) & (arrays["seat"] == arrays["dealer"]))[:, None]
    barred = size - arrays["bids"].clamp(min=0).sum(1, keepdim=True)
    bids = (moves <= size) & ~(hooked & (moves == barred))

    held = suits != NONE
    follows = held & (suits == led[:, None])
    cards = suits * (1 << SUIT_SHIFT) + arrays["hand"][:, :, 1]
    slots = moves[: cards.shape[1]]
    repeats = ((cards[:, :, None] == cards[:, None, :]) & (slots[:, None] > slots)).any(2)
    playable = (follows | (held & ~follows.any(1, keepdim=True))) & ~repeats

    return (bidding[:, None] & bids) | (~bidding[:, None] & widened(playable))
