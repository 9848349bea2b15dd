"""The rules of play on tensors, so that a bot file needs to be told only plain facts.

This code travels inside every bot file. Its flags are floats, as a portable file needs. A file
is not told of `must_trump`, so its readers narrow its moves to those that the engine allows.
"""

from collections.abc import Mapping
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from kachuful_env import ViewBatch
from kachuful_env.engine import MAX_HAND, MAX_PLAYERS, MAX_SUITS, MOVES, NONE, SUIT_SHIFT

Arrays: TypeAlias = Mapping[str, Tensor]
"""The arrays of a batch of views, by the names of `ARRAY_AXES`."""

TIER = 64
"""Between the powers of a discard, a card of the led suit and a trump: over twice any strength."""

_TRICK_STEP = 4 * TIER
"""Above any power."""


def as_arrays(views: ViewBatch, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.from_numpy(a).to(device, torch.int64) for name, a in views.arrays().items()}


def widened(by_slot: Tensor) -> Tensor:
    """Pad `[views, slots]` with zeros to `[views, MOVES]`."""
    padding = by_slot.new_zeros(by_slot.shape[0], MOVES)
    return torch.cat([by_slot, padding], 1)[:, :MOVES]


def per_view(array: Tensor) -> Tensor:
    """`[views]` as `[views, 1, 1]` floats."""
    return array.float().reshape(-1, 1, 1)


def numbered(rows: Tensor) -> Tensor:
    """0, 1, 2 and so on, down `[views, rows, 1]` floats."""
    return torch.ones_like(rows).cumsum(1) - 1


def total(rows: Tensor) -> Tensor:
    return rows.sum(1, keepdim=True)


def by_suit(suits: Tensor) -> Tensor:
    """From `[views, rows, 1]` to `[views, rows, MAX_SUITS]` flags, none of them set for -1."""
    return (suits == torch.arange(float(MAX_SUITS))).float()


class Tricks:
    """What the plays so far add up to, and so what the seat to move may do.

    What is said of each play is `[views, plays, 1]`, and of the whole view `[views, 1, 1]`.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.players = per_view(arrays["players"])
        self.trump = per_view(arrays["trump"])
        self.bids = arrays["bids"].float()[:, :, None]
        self.bid_count = total((self.bids > NONE).float())
        self.bid_total = total(self.bids.relu())
        self.bidding = (self.bid_count < self.players).float()

        self.seat, self.suit, self.strength = arrays["plays"].float().split(1, 2)
        self.made = (self.seat > NONE).float()
        order = numbered(self.seat)
        # The half keeps a division that is a little off from crossing a whole number.
        self.number = ((order + 0.5) / self.players).floor()
        lead = self.number * self.players
        self.position = order - lead
        self.led = self.suit.gather(1, lead.long())
        self.failed = self.made - self.made * (self.suit == self.led).float()
        """Whether the card did not follow suit."""

        self.power = self.power_of(self.suit, self.strength, self.led) * self.made
        self.best_before, best_from_here = self._best()
        self.took_lead = (self.power > self.best_before).float() * self.made
        holds = self.took_lead - self.took_lead * (self.power < best_from_here).float()
        self.played = total(self.made)
        self.current = (lead + self.players > self.played).float() * self.made
        self.winning = holds * self.current
        self.won = holds - self.winning

        self.in_trick = total(self.current)
        facts = torch.cat([self.led + 1, self.suit + 1, self.power], 2)
        of_winner = self.winning.transpose(1, 2) @ facts - torch.tensor([1.0, 1.0, 0.0])
        self.led_now, self.best_suit, self.best = of_winner.split(1, 2)
        """Of the unfinished trick, and of the card that is winning it; -1, -1 and 0 for none."""

    def power_of(self, suit: Tensor, strength: Tensor, led: Tensor) -> Tensor:
        """Higher for the card that wins a trick, and at least 1."""
        tier = (suit == led).float() + 2 * (suit == self.trump).float()
        return strength + 1 + TIER * tier

    def takes_lead(self) -> Tensor:
        """`[views, slots, 1]`: whether each card held would be winning the trick."""
        suit, strength = self._arrays["hand"].float().split(1, 2)
        wins: Tensor = self.power_of(suit, strength, self.led_now) > self.best
        return wins.float()

    def legal_cards(self) -> Tensor:
        """`[views, slots, 1]`. By following suit; of identical cards, the first."""
        suit, strength = self._arrays["hand"].float().split(1, 2)
        card = suit * (1 << SUIT_SHIFT) + strength
        distinct = (card > functional.pad(card, (0, 0, 1, 0), value=NONE)[:, :-1]).float()
        following = distinct * (suit == self.led_now).float()
        is_void = (total(following) < 1).float()
        playable: Tensor = following + distinct * is_void
        return playable * (1 - self.bidding)

    def legal_bids(self) -> Tensor:
        """`[views, counts, 1]`."""
        arrays = self._arrays
        bid = numbered(arrays["payoff"].float()[:, :, :1])
        size = per_view(arrays["hand_size"])
        hooked = per_view(arrays["hook"]) * (self.bid_count + 1 == self.players).float()
        barred = hooked * (bid + self.bid_total == size).float()
        return ((bid < size + 1).float() - barred) * self.bidding

    def _best(self) -> tuple[Tensor, Tensor]:
        """The highest power in each card's trick before it, and from it on."""
        # The offsets put the cards of the neighbouring tricks below all of its own.
        offsets = torch.cat([self.number, MAX_HAND - self.number], 2) * _TRICK_STEP
        both = (self.power + offsets).transpose(1, 2)
        padded = functional.pad(both, (MAX_PLAYERS, MAX_PLAYERS - 1))
        rising, falling = functional.max_pool1d(padded, MAX_PLAYERS, 1).transpose(1, 2).split(1, 2)
        best = torch.cat([rising[:, :-MAX_PLAYERS], falling[:, MAX_PLAYERS:]], 2) - offsets
        before, from_here = best.split(1, 2)
        return before, from_here
