"""What follows from the arrays of views: tricks, unseen cards, voids, and what each seat needs.

This code travels inside every bot file, under `features`, which describes these facts to a network.
Each operation there costs a single move about a microsecond, and `flatten` exports as four of them.
"""

import torch
from torch import Tensor

from kachuful_env.engine import MAX_RANKS, MAX_SUITS, NONE, SUIT_SHIFT
from kachuful_train.features.legality import Arrays, is_bidding, led_suit, legal_moves
from kachuful_train.features.tokens import starts

TRUMP_POWER = 1 << SUIT_SHIFT
"""Added to a trump's strength, so that it is above any other card's."""

_RANK_EDGES = MAX_RANKS + 1


def at(values: Tensor, index: Tensor) -> Tensor:
    return values.index_select(0, index)


def listed(mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The flat positions, rows and columns of a matrix's true entries."""
    flat = mask.reshape(-1).nonzero()[:, 0]
    columns = flat % mask.shape[1]
    return flat, (flat - columns) // mask.shape[1], columns


def trick_power(suit: Tensor, strength: Tensor, led: Tensor, trump: Tensor) -> Tensor:
    """Higher for the card that wins a trick; 0 for one that can't."""
    return (strength + 1) * ((suit == led) | (suit == trump)) + (suit == trump) * float(TRUMP_POWER)


def _payoff_unit(payoff: Tensor) -> Tensor:
    """`[views]`: the size of a small bid's points, in which all points are measured."""
    return payoff[:, :2, :2].abs().flatten(1).amax(1).clamp(min=1)


class Table:
    """Facts with one value for each view."""

    def __init__(self, arrays: Arrays) -> None:
        self.seat, self.dealer, self.trump = arrays["seat"], arrays["dealer"], arrays["trump"]
        self.seats, self.hook = arrays["players"], arrays["hook"] == 1
        self.players, self.size = self.seats.float(), arrays["hand_size"].float()
        self.suits, self.ranks, self.copies = arrays["deck"].float().unbind(1)
        self.bidding, self.led = is_bidding(arrays), led_suit(arrays)
        self.legal = legal_moves(arrays, self.bidding, self.led)
        self.rows = torch.arange(self.seat.shape[0], device=self.seat.device)
        self.first_seat = starts(self.seats)
        self.played = (arrays["plays"][:, :, 0] != NONE).sum(1)
        self.in_trick = self.played % self.seats
        self.held = self.size - (self.played - self.in_trick).float() / self.players

        bid_count = (arrays["bids"] != NONE).sum(1)
        self.before = torch.where(self.bidding, bid_count, self.in_trick).float()
        self.after = self.players - 1 - self.before
        self.leading, self.last = ~self.bidding & (self.in_trick == 0), self.after == 0
        self.has_trump, self.is_dealer = self.trump != NONE, self.seat == self.dealer
        self.share = self.size / self.players
        self.bid_total = arrays["bids"].clamp(min=0).sum(1).float()
        self.overbid = self.bid_total - bid_count.float() * self.share

        self._counts = arrays["payoff"].shape[1]
        payoff = arrays["payoff"].float()
        self._payoff, self._unit = payoff.reshape(-1), _payoff_unit(payoff)

    def payoff(self, view: Tensor, bid: Tensor, tricks: Tensor) -> Tensor:
        flat = (view * self._counts + bid) * self._counts + tricks
        return at(self._payoff, flat) / at(self._unit, view)


class Plays:
    """The cards played so far, and what each did to its trick."""

    def __init__(self, arrays: Arrays, table: Table) -> None:
        flat, self.view, order = listed(arrays["plays"][:, :, 0] != NONE)
        view = self.view
        self.seat, self.suit, self.rank = at(arrays["plays"].reshape(-1, 3), flat).unbind(1)
        self.strength, players = self.rank.float(), at(table.seats, view)
        self.position, self.trick = order % players, order // players
        self.seat_token = at(table.first_seat, view) + self.seat
        lead = torch.arange(view.shape[0], device=view.device) - self.position
        self.led, trump = at(self.suit, lead), at(table.trump, view)
        self.is_trump, self.follows = self.suit == trump, self.suit == self.led
        self.is_last = self.position == players - 1
        self.power = trick_power(self.suit, self.strength, self.led, trump)

        length = torch.minimum(players, at(table.played, view) - order + self.position)
        self.current = length < players
        places = torch.arange(arrays["bids"].shape[1], device=view.device)
        padded = torch.cat([self.power, places.float()])
        powers = torch.take(padded, lead[:, None] + places)
        self.best_before = (powers * (places < self.position[:, None])).amax(1)
        self.took_lead = self.power > self.best_before
        holds = self.took_lead & (self.power == (powers * (places < length[:, None])).amax(1))
        self.won, self.winning = holds & ~self.current, holds & self.current


class Count:
    """The cards held, and those unseen, in running totals by suit and strength."""

    def __init__(self, arrays: Arrays, table: Table, plays: Plays) -> None:
        flat, self.view, self.slot = listed(arrays["hand"][:, :, 0] != NONE)
        self.suit, self.rank = at(arrays["hand"].reshape(-1, 2), flat).unbind(1)
        self._table = table
        self.suit_row = self.view * MAX_SUITS + self.suit
        own = self.suit_row * _RANK_EDGES + self.rank + 1
        gone = (plays.view * MAX_SUITS + plays.suit) * _RANK_EDGES + plays.rank + 1
        shown_suit, shown_rank = arrays["turned_up"].clamp(min=0).unbind(1)
        shown = (table.rows * MAX_SUITS + shown_suit) * _RANK_EDGES + shown_rank + 1
        is_shown = (arrays["turned_up"][:, 0] != NONE).float()

        blank = table.size.new_zeros(table.rows.shape[0] * (MAX_SUITS * _RANK_EDGES))
        held = blank.scatter_add(0, own, torch.ones_like(own, dtype=torch.float32))
        seen = held.scatter_add(0, gone, torch.ones_like(plays.strength))
        seen = seen.scatter_add_(0, shown, is_shown)
        self._own_below = held.view(-1, _RANK_EDGES).cumsum(1).reshape(-1)
        self._seen_below = seen.view(-1, _RANK_EDGES).cumsum(1).reshape(-1)

        cards = table.suits * table.ranks * table.copies
        self.unseen = (cards - table.held - table.played.float() - is_shown).clamp(min=1)
        self.dealt = (table.players * table.size - table.played.float() - table.held) / self.unseen
        trump_end = (table.rows * MAX_SUITS + table.trump.clamp(min=0)) * _RANK_EDGES + MAX_RANKS
        self.trumps_held = at(self._own_below, trump_end) * table.has_trump
        trumps = table.ranks * table.copies - at(self._seen_below, trump_end)
        self.trumps_unseen = trumps * table.has_trump
        lengths = self._own_below.view(-1, MAX_SUITS, _RANK_EDGES)[:, :, MAX_RANKS]
        self.suits_held = lengths.clamp(max=1).sum(1)

    def own_around(self) -> tuple[Tensor, Tensor]:
        """For each held card, how many others held in its suit are below it and above it."""
        below, through, total = self._totals(self._own_below, self.suit_row, self.rank)
        return below, total - through

    def unseen_around(self, view: Tensor, suit: Tensor, rank: Tensor) -> tuple[Tensor, ...]:
        """How many unseen cards of its suit are below each card, equal to it and above it."""
        below, through, total = self._totals(self._seen_below, view * MAX_SUITS + suit, rank)
        copies, strength = at(self._table.copies, view), rank.float()
        higher_ranks = at(self._table.ranks, view) - 1 - strength
        return (
            strength * copies - below,
            copies - (through - below),
            higher_ranks * copies - (total - through),
        )

    @staticmethod
    def _totals(below: Tensor, suit_row: Tensor, rank: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        start = suit_row * _RANK_EDGES
        own = start + rank
        return at(below, own), at(below, own + 1), at(below, start + MAX_RANKS)


class Seats:
    """Where each seat stands in the hand."""

    def __init__(self, arrays: Arrays, table: Table, plays: Plays) -> None:
        numbers = torch.arange(arrays["bids"].shape[1], device=table.seat.device)
        flat, self.view, self.seat = listed(numbers < table.seats[:, None])
        view = self.view
        bid, taken = at(arrays["bids"].reshape(-1), flat), at(arrays["tricks"].reshape(-1), flat)
        self.has_bid, self.bid = bid != NONE, bid.clamp(min=0)
        self.need = (self.bid - taken).float()
        self.seats = at(table.seats, view)
        self.distance = (self.seat + self.seats - at(table.seat, view)) % self.seats
        self.me, self.next = self.distance == 0, self.distance == 1
        self.previous = self.distance == self.seats - 1
        waiting = self.seats - at(table.in_trick, view)
        self.to_play, self.leader = self.distance < waiting, self.distance == waiting % self.seats
        self.left = at(table.held, view)
        self.held = self.left - (~self.to_play).float()

        self.spare = self.left - self.need
        self.can_make = self.has_bid & (self.need >= 0) & (self.spare >= 0)
        missed = table.payoff(view, self.bid, (self.bid - 1).abs())
        self.stake = (table.payoff(view, self.bid, self.bid) - missed) * self.can_make

        blank = self.need.new_zeros(view.shape[0] * MAX_SUITS)
        shown = blank.scatter_add(
            0, plays.seat_token * MAX_SUITS + plays.led, (~plays.follows).float()
        )
        self.voids = shown.clamp(max=1).view(-1, MAX_SUITS)
        self.void_in_trump = self._void_in(at(table.trump, view))
        self.void_in_led = self._void_in(at(table.led, view))
        fair = torch.where(self.has_bid, self.need.clamp(min=0), at(table.share, view))
        self.pressure = torch.zeros_like(table.held).scatter_add(0, view, fair) - table.held
        self.own = table.first_seat + table.seat

    def _void_in(self, suit: Tensor) -> Tensor:
        return (self.voids.gather(1, suit.clamp(min=0)[:, None])[:, 0] > 0) & (suit != NONE)
