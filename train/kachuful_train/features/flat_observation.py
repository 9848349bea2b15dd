"""The environment's flat observation, worked out in torch so that it can travel in a bot file."""

import torch
from torch import Tensor, nn

from kachuful_env import Rules
from kachuful_env.engine import NONE
from kachuful_env.views import SCORE_SCALE, SEGMENTS, encoding_of
from kachuful_train.features.tricks import Arrays, Tricks


class FlatObservation(nn.Module):
    """From the arrays of views, each of a seat that is to move, to `[views, size]`."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        encoding = encoding_of(rules)
        self.players = rules.players
        self.cards = encoding.cards
        self.counts = encoding.counts
        self.suits = len(rules.deck.suits)
        self.ranks = len(rules.deck.ranks)

    def forward(self, arrays: Arrays) -> Tensor:
        tricks = Tricks(arrays)
        parts = self._own_cards(arrays) | self._plays(arrays, tricks) | self._seats(arrays)
        parts["bidding"] = tricks.bidding[:, 0]
        return torch.cat([parts[name].float() for name in SEGMENTS], 1)

    def card_index(self, arrays: Arrays, cards: Tensor) -> Tensor:
        """From `[views, n, 2]` suits and strengths to `[views, n]`. Padding gets a valid index."""
        return self._suit_index(arrays, cards[:, :, 0]) * self.ranks + cards[:, :, 1].clamp(min=0)

    def _suit_index(self, arrays: Arrays, suits: Tensor) -> Tensor:
        return (suits + self.suits - arrays["trump"].clamp(min=0)[:, None]) % self.suits

    def _seat_index(self, arrays: Arrays, seats: Tensor) -> Tensor:
        return (seats + self.players - arrays["seat"][:, None]) % self.players

    def _own_cards(self, arrays: Arrays) -> dict[str, Tensor]:
        return {
            name: _count(self.card_index(arrays, cards), cards[:, :, 0] != NONE, self.cards)
            for name, cards in (
                ("hand", arrays["hand"]),
                ("turned_up", arrays["turned_up"][:, None]),
            )
        }

    def _plays(self, arrays: Arrays, tricks: Tricks) -> dict[str, Tensor]:
        players = self.players
        seat = self._seat_index(arrays, arrays["plays"][:, :, 0])
        card = self.card_index(arrays, arrays["plays"][:, :, 1:])
        led = self._suit_index(arrays, tricks.led[:, :, 0].long())
        lead = tricks.current * (tricks.position == 0)
        return {
            "trick": _count(card, tricks.current, self.cards),
            "best": _count(card, tricks.winning, self.cards),
            "played": _count(seat * self.cards + card, tricks.made, players * self.cards),
            "voids": _count(seat * self.suits + led, tricks.failed, players * self.suits) > 0,
            "led": _count(led, lead, self.suits),
            "leader": _count(seat, lead, players),
            "winner": _count(seat, tricks.winning, players),
        }

    def _seats(self, arrays: Arrays) -> dict[str, Tensor]:
        seat = arrays["seat"][:, None]
        left = arrays["hands_left"][:, None]
        seats = (seat + torch.arange(self.players, device=seat.device)) % self.players
        bids, tricks, scores = (
            arrays[name].gather(1, seats) for name in ("bids", "tricks", "scores")
        )
        return {
            "bids": _one_hot(bids, self.counts),
            "tricks": _one_hot(tricks, self.counts),
            "needed": _one_hot(bids - tricks, self.counts),
            "hand_size": _one_hot(arrays["hand_size"][:, None], self.counts),
            "dealer": seats == arrays["dealer"][:, None],
            "turn": seats == seat,
            "scores": scores.float() / (scores.float().abs() + SCORE_SCALE),
            "has_trump": arrays["trump"][:, None] != NONE,
            "lateness": (left != NONE).float() / (1 + left.clamp(min=0).float()),
        }


def _count(index: Tensor, chosen: Tensor, length: int) -> Tensor:
    """`[views, length]`: how often each index occurs among the chosen."""
    weights = chosen.float().flatten(1)
    return weights.new_zeros(weights.shape[0], length).scatter_add_(1, index, weights)


def _one_hot(indices: Tensor, length: int) -> Tensor:
    """`[views, n * length]`, with zeros for a negative value."""
    return (indices[:, :, None] == torch.arange(length, device=indices.device)).flatten(1)
