"""The facts of `kachuful_agents.features.facts`, found by tensors from the arrays of views.

This code travels inside every bot file. Each fact is `[views, rows, 1]`, with a row for every
slot, seat, play or bid of the arrays, padding too, or one row for the table.
"""

import torch
from torch import Tensor
from torch.nn import functional

from kachuful_env.engine import MAX_HAND, MAX_RANKS, MAX_SUITS, NONE
from kachuful_train.features.indexing import look_up
from kachuful_train.features.tricks import TIER, Arrays, Tricks, by_suit, numbered, per_view, total

Named = dict[str, Tensor]

_GAPS = torch.arange(MAX_RANKS + 1)[:, None] - torch.arange(MAX_RANKS)
_AROUND = torch.stack([_GAPS < 0, _GAPS == 0, _GAPS > 0], 2).flatten(1).float()
"""For a card of each strength: whether it is below, equal to and above each strength."""

_SUIT_AROUND = _AROUND.cumsum(0) - _AROUND
"""The same, summed over a whole suit of so many ranks."""


def named(block: Tensor, *names: str) -> Named:
    """The columns of `[views, rows, names]`."""
    return dict(zip(names, block.split(1, 2), strict=True))


def largest(numbers: Tensor) -> Tensor:
    """`[views, 1, 1]`, of each view's rows and columns."""
    return numbers.amax((1, 2), keepdim=True)


class Position:
    """Finds each kind of fact, from the few sums that they share."""

    def __init__(self, arrays: Arrays, relative: bool) -> None:
        self.arrays = arrays
        self.tricks = tricks = Tricks(arrays)
        self.mover = per_view(arrays["seat"])
        self.size = per_view(arrays["hand_size"])
        self.deck = named(arrays["deck"].float()[:, None], "suits", "ranks", "copies")
        self.hand = named(arrays["hand"].float(), "suit", "strength")
        self.taken = arrays["tricks"].float()[:, :, None]
        self.seat = numbered(self.taken)

        self.made_by = (tricks.seat == self.seat.transpose(1, 2)).float()
        """`[views, plays, seats]`."""
        self.led_suits = by_suit(tricks.led) * tricks.made
        self.held_suits = by_suit(self.hand["suit"])
        self.voids = (self.made_by.transpose(1, 2) @ (self.led_suits * tricks.failed)).clamp(0, 1)
        """`[views, seats, suits]`: whether the seat has failed to follow the suit."""
        self._count_cards()
        cards = arrays["hand"].float().relu()
        self.unseen_around = named(look_up(self._unseen, cards), "below", "equal", "above")
        """For each card held, the unseen ones of its suit."""
        trumps = look_up(self._unseen, functional.pad(tricks.trump.relu(), (0, 1)))
        self.trumps_unseen = trumps.sum(2, keepdim=True) * (tricks.trump > NONE).float()
        self._scale_payoffs(relative)

    def table(self) -> Named:
        arrays = self.arrays
        tricks = self.tricks
        own = look_up(torch.cat(list(self._bid_of_seat().values()), 2), self.mover)
        in_suits = total(self.held_suits)
        trump = by_suit(tricks.trump).transpose(1, 2)
        return {
            **named(own, *self._bid_of_seat()),
            **self.deck,
            **self._telling_payoffs(),
            **{name: per_view(arrays[name]) for name in ("dealer", "hook", "hands_left")},
            "players": tricks.players,
            "size": self.size,
            "trump": tricks.trump,
            "has_turn_up": (arrays["turned_up"].float()[:, None, :1] > NONE).float(),
            "bid_count": tricks.bid_count,
            "bid_total": tricks.bid_total,
            "wanted": total((tricks.bids - self.taken).relu()),
            "played": tricks.played,
            "in_trick": tricks.in_trick,
            "led": tricks.led_now,
            "best_suit": tricks.best_suit,
            "held": in_suits.sum(2, keepdim=True),
            "suits_held": in_suits.clamp(0, 1).sum(2, keepdim=True),
            "trumps_held": in_suits @ trump,
            "trumps_unseen": self.trumps_unseen,
        }

    def seats(self) -> Named:
        tricks = self.tricks
        special = by_suit(torch.cat([tricks.trump, tricks.led_now], 1)).transpose(1, 2)
        return {
            **self._bid_of_seat(),
            **named(self.voids @ special, "void_in_trump", "void_in_led"),
            "winning": self.made_by.transpose(1, 2) @ tricks.winning,
            "voids": self.voids.sum(2, keepdim=True),
        }

    def plays(self) -> Named:
        tricks = self.tricks
        cards = self.arrays["plays"].float()[:, :, 1:].relu()
        won_so_far = (self.made_by * tricks.won).cumsum(1).gather(2, tricks.seat.relu().long())
        gap = (tricks.best_before - tricks.power).relu()
        return {
            **named(self.made_by @ torch.cat([tricks.bids, self.taken], 2), "bid", "taken"),
            **named(look_up(self._unseen, cards), "below", "equal", "above"),
            "seat": tricks.seat,
            "taken_before": won_so_far - tricks.won,
            "suit": tricks.suit,
            "strength": tricks.strength,
            "led": tricks.led,
            "trick": tricks.number,
            "position": tricks.position,
            "took_lead": tricks.took_lead,
            "won": tricks.won,
            "under": gap * (gap < TIER // 2).float(),
        }

    def cards(self, groups: Tensor, *names: str) -> Named:
        """`groups` is `[views, seats, names]`: sets of seats whose voids are to be counted."""
        cards = self.arrays["hand"].float().relu()
        return {
            **self.hand,
            **self.unseen_around,
            **named(look_up(self._held, cards), "own_below", "own_equal", "own_above"),
            **named(self.held_suits @ (self.voids.transpose(1, 2) @ groups), *names),
            "takes_lead": self.tricks.takes_lead(),
            "legal": self.tricks.legal_cards(),
        }

    def bids(self) -> Named:
        return {"bid": self.bid, **named(self._points, "made", "one_over", "one_under")}

    def _bid_of_seat(self) -> Named:
        points = named(
            look_up(self._points, self.tricks.bids.relu()), "made", "one_over", "one_under"
        )
        return {"seat": self.seat, "bid": self.tricks.bids, "taken": self.taken, **points}

    def _telling_payoffs(self) -> Named:
        bids = torch.tensor([[0.0], [1.0], [2.0], [MAX_HAND]]).minimum(self.size)
        made, one_over, one_under = look_up(self._points, bids).split(1, 2)
        zero_made, _, _, all_made = made.split(1, 1)
        _, stake_of_one, stake_of_two, _ = (made - one_under).split(1, 1)
        return {
            "zero_made": zero_made,
            "zero_over": one_over[:, :1],
            "all_made": all_made,
            "stake_of_one": stake_of_one,
            "stake_of_two": stake_of_two,
        }

    def _count_cards(self) -> None:
        """`[views, suits, strengths, 3]`: the cards held, and unseen, below, equal and above."""
        arrays = self.arrays
        shown = torch.cat([arrays["plays"][:, :, 1:], arrays["turned_up"][:, None]], 1)
        held = self.held_suits.transpose(1, 2) @ _AROUND[arrays["hand"][:, :, 1]]
        gone = by_suit(shown[:, :, :1].float()).transpose(1, 2) @ _AROUND[shown[:, :, 1]]
        deck = _SUIT_AROUND[arrays["deck"][:, 1:2]] * self.deck["copies"]
        self._held = held.view(-1, MAX_SUITS, MAX_RANKS, 3)
        self._unseen = (deck - held - gone).view(-1, MAX_SUITS, MAX_RANKS, 3)

    def _scale_payoffs(self, relative: bool) -> None:
        """On the scale of `point_scale`."""
        payoff = self.arrays["payoff"].float()
        self.bid = numbered(payoff[:, :, :1])
        if relative:
            real = (self.bid < self.size + 1).float()
            payoff = (payoff - payoff[:, 1:2, :1]) * (real @ real.transpose(1, 2))
        unit = largest(payoff[:, :2, :2].abs())
        if relative:
            spread = largest(payoff) + largest(payoff * -1)
            unit = unit.maximum(spread / self.size)
        self.unit = unit + (unit == 0)
        self.payoff = payoff / self.unit

        # A miss that can't happen, below 0 or above the hand size, is reflected into the other.
        tricks = (self.bid + torch.tensor([0.0, 1.0, -1.0])).abs()
        tricks = (self.size - (self.size - tricks).abs()).abs()
        self._points = self.payoff.gather(2, tricks.long())
        """`[views, counts, 3]`: if each bid is made, missed by one over, and by one under."""
