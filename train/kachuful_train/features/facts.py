"""What follows from the arrays of views: tricks, unseen cards, voids, and what each seat needs.

This code travels inside every bot file, under `describing`, which tells these facts to a network.
Plays, cards, bids and seats each have a sheet, padded as the arrays are.
"""

from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional

from kachuful_env.engine import MAX_HAND, MAX_PLAYERS, MAX_RANKS, MAX_SUITS, NONE, SUIT_SHIFT
from kachuful_train.features.columns import Column, Operand, Sheet, every
from kachuful_train.features.indexing import look_up
from kachuful_train.features.legality import Arrays

TIER = 64
"""Between the powers of a discard, a card of the led suit and a trump: over twice any strength."""

_TRICK_STEP = 4 * TIER
"""Above any power."""

_SUITS = torch.eye(MAX_SUITS + 1, MAX_SUITS)
"""A row for each suit, and one of zeros for -1."""

_GAPS = torch.arange(MAX_RANKS + 1)[:, None] - torch.arange(MAX_RANKS)
_AROUND = torch.stack([_GAPS < 0, _GAPS == 0, _GAPS > 0], 2).flatten(1).float()
"""For a card of each strength: whether it is below, equal to and above each strength."""

_SUIT_AROUND = _AROUND.cumsum(0) - _AROUND
"""The same, summed over a whole suit of so many ranks."""


def trick_power(strength: Column, follows: Column, is_trump: Column) -> Column:
    """Higher for the card that wins a trick."""
    return strength + 1 + TIER * (follows + 2 * is_trump)


def largest(values: Tensor) -> Tensor:
    """`[views, 1, 1]`, of each view's rows and columns."""
    return values.amax((1, 2), keepdim=True)


class Table:
    """The arrays that have one value for each view, as `[views, 1, 1]`."""

    def __init__(self, arrays: Arrays) -> None:
        names = ("players", "hand_size", "seat", "dealer", "trump", "hook", "hands_left")
        joined = torch.cat([arrays[name] for name in names]).view(len(names), -1).T
        self.all = torch.cat([joined, arrays["deck"], arrays["turned_up"]], 1)[:, None].float()
        self.players, self.size, self.seat, _, self.trump, *rest = self.all.split(1, 2)
        _, _, _, self.ranks, self.copies, _, _ = rest


class Count:
    """How many cards are held, and how many unseen, below, equal to and above any card."""

    def __init__(self, arrays: Arrays, table: Table) -> None:
        self.played = arrays["plays"][:, :, 1:]
        self.suits = _SUITS[arrays["hand"][:, :, 0]]
        """`[views, slots, suits]`."""
        shown = torch.cat([self.played, arrays["turned_up"][:, None]], 1)
        held = self.suits.transpose(1, 2) @ _AROUND[arrays["hand"][:, :, 1]]
        gone = _SUITS[shown[:, :, 0]].transpose(1, 2) @ _AROUND[shown[:, :, 1]]
        deck = _SUIT_AROUND[arrays["deck"][:, 1:2]] * table.copies
        self.held = held.view(-1, MAX_SUITS, MAX_RANKS, 3)
        self.unseen = (deck - held - gone).view(-1, MAX_SUITS, MAX_RANKS, 3)


class Plays:
    """The cards played so far, and what each did to its trick."""

    def __init__(self, arrays: Arrays, table: Table, count: Count) -> None:
        self.seats, suits, _ = arrays["plays"].long().split(1, 2)
        sheet = self.sheet = Sheet(self.seats)
        order = sheet.numbers()
        # The half keeps a division that is a little off from crossing a whole number.
        tricks = ((order + 0.5) / table.players).floor()
        lead = tricks * table.players
        self.leds = suits.gather(1, lead.long())
        made = self.seats > NONE
        self.made = made.float()

        _, suit, self.strength = sheet.add(arrays["plays"])
        self.below, _, self.above = sheet.add(look_up(count.unseen, count.played.float().relu()))
        number, first, self.trick, led, is_made = (
            sheet.add(block)[0] for block in (order, lead, tricks, self.leds, made)
        )
        self.position = number - first
        self.played = self.made.sum(1, keepdim=True)
        self.players, self.size, trump, self.ranks, self.copies, played = sheet.share(
            table.players, table.size, table.trump, table.ranks, table.copies, self.played
        )
        self.is_trump, self.follows = suit.equals(trump), suit.equals(led)
        self.current = first + self.players > played
        self.power = trick_power(self.strength, self.follows, self.is_trump)
        self.best_before, best_from_here = self._best(self.power - _TRICK_STEP * ~is_made)
        self.took_lead = self.power > self.best_before
        gap = self.best_before - self.power
        self.under = gap.at_least(0) * (gap < TIER // 2)
        holds = (is_made, self.took_lead, self.power >= best_from_here)
        self.won, winning = every(*holds, ~self.current), every(*holds, self.current)
        self.led_suits = _SUITS[self.leds[:, :, 0]] * self.made
        """`[views, plays, suits]`."""
        self.failures = (self.led_suits - _SUITS[suits[:, :, 0]]).relu()
        """The led suit, if the card did not follow it."""
        self.wins, self.winners = sheet.tensor(self.won, winning).split(1, 2)
        trick = self.winners.transpose(1, 2) @ sheet.tensor(led + 1, self.power, played - first)
        led_plus_one, self.best, self.in_trick = trick.split(1, 2)
        self.led = led_plus_one - 1
        """Like `best` and `in_trick`, `[views, 1, 1]` and of the unfinished trick."""

    def _best(self, power: Column) -> tuple[Column, Column]:
        """The highest power in each card's trick before it (below 0 for a lead), and from it on."""
        # The offsets put the cards of the neighbouring tricks below all of its own.
        rising, falling = _TRICK_STEP * self.trick, _TRICK_STEP * (MAX_HAND - self.trick)
        both = self.sheet.tensor(power + rising, power + falling).transpose(1, 2)
        padded = functional.pad(both, (MAX_PLAYERS, MAX_PLAYERS - 1))
        best = functional.max_pool1d(padded, MAX_PLAYERS, 1).transpose(1, 2)
        before, _ = self.sheet.add(best[:, :-MAX_PLAYERS])
        _, after = self.sheet.add(best[:, MAX_PLAYERS:])
        return before - rising, after - falling


class Cards:
    """The cards held."""

    def __init__(self, arrays: Arrays, table: Table, count: Count, plays: Plays) -> None:
        hand = arrays["hand"].float()
        sheet = self.sheet = Sheet(hand[:, :, :1])
        self.suit, self.strength = suit, _ = sheet.add(hand)
        # The hand is sorted, so a card's twins and the rest of its suit are its neighbours.
        last_suit, last_strength = sheet.add(functional.pad(hand, (0, 0, 1, 0), value=NONE)[:, :-1])
        self.own_below, _, self.own_above = sheet.add(look_up(count.held, hand.relu()))
        self.below, self.equal, self.above = sheet.add(look_up(count.unseen, hand.relu()))
        trump, led, self.best = sheet.share(table.trump, plays.led, plays.best)
        self.held, self.was_led = suit > NONE, led > NONE
        self.is_first = (suit - last_suit) * (1 << SUIT_SHIFT) + self.strength > last_strength
        self.is_trump, self.follows = suit.equals(trump), suit.equals(led)
        self.totals = count.suits.sum(2)[:, None] @ sheet.tensor(
            suit > last_suit, self.is_trump, self.follows
        )
        """`[views, 1, 3]`: the suits, the trumps and the cards of the led suit that are held."""


class Bids:
    """Every bid, and what it pays on the scale of `units.point_scale`."""

    def __init__(self, arrays: Arrays, table: Table, relative: bool) -> None:
        payoff = arrays["payoff"].float()
        self.sheet = Sheet(payoff[:, :, :1])
        numbers = self.sheet.numbers()
        self.origin = payoff[:, 1:2, :1] * float(relative)
        if relative:
            real = (numbers < table.size + 1).float()
            payoff = (payoff - self.origin) * (real @ real.transpose(1, 2))
        unit = largest(payoff[:, :2, :2].abs())
        if relative:
            spread = largest(payoff) + largest(payoff * -1)
            unit = unit.maximum(spread / table.size)
        self.unit = unit + (unit == 0)
        self.payoff = payoff / self.unit
        # A miss that can't happen, below 0 or above the hand size, is reflected into the other.
        tricks = (numbers + torch.tensor([0.0, 1.0, -1.0])).abs()
        tricks = (table.size - (table.size - tricks).abs()).abs()
        self.points = self.payoff.gather(2, tricks.long())
        """`[views, counts, 3]`: if it is made, missed by one over, and by one under."""
        (self.bid,) = self.sheet.add(numbers)


class Seats:
    """Where each seat stands in the hand. Every row also has the facts of the whole table."""

    def __init__(
        self, arrays: Arrays, table: Table, count: Count, plays: Plays, cards: Cards, bids: Bids
    ) -> None:
        bid_of, taken_by = (arrays[name][:, :, None].float() for name in ("bids", "tricks"))
        sheet = self.sheet = Sheet(bid_of)
        numbers = sheet.numbers()
        (self.seat,), (bid,), (taken,) = map(sheet.add, (numbers, bid_of, taken_by))
        self.has_bid, self.bid = bid > NONE, bid.at_least(0)
        self.real, self.taken, self.need = taken > NONE, taken.at_least(0), self.bid - taken
        sums = sheet.total(self.has_bid, self.bid, (bid - taken).at_least(0), self.taken)
        bid_count, self.bid_total, wanted, tricks = sheet.share(sums)
        self._read_table(table, count, plays, cards, bids)
        players = self.players

        self.held, self.share = self.size - tricks, self.size / players
        self.bidding = bid_count < players
        self.before = self.in_trick + bid_count - players * ~self.bidding
        self.after = players - 1 - self.before
        self.leading = self.in_trick + players - bid_count < 1
        self.overbid = self.bid_total - bid_count * self.share
        self.pressure = wanted + (players - bid_count) * self.share - self.held
        self.others_hold = (players - 1) * self.held - self.in_trick
        self.unseen = (self._unshown - self.held).at_least(1)
        self.dealt = self.others_hold / self.unseen
        self.waiting_hold = (players - 1 - self.in_trick) * self.held

        self.me, self.next, self.previous = (self.is_at(self.mover, n) for n in (0, 1, -1))
        self.leader = self.is_at(self.mover, 0 - self.in_trick)
        ahead = self.seat - self.mover
        self.to_play = (ahead >= 0) - (ahead >= players - self.in_trick)
        self.to_play += ahead + self.in_trick < 0
        self.spare = self.held - self.need
        self.can_make = every(self.has_bid, bid >= taken, self.held >= bid - taken)
        made, _, missed = sheet.add(look_up(bids.points, bid_of.relu()))
        self.stake = (made - missed) * self.can_make

        self.of_plays = (plays.seats.float() == numbers.transpose(1, 2)).float()
        """`[views, plays, seats]`: who made each play."""
        (self.winning,) = sheet.add(self.of_plays.transpose(1, 2) @ plays.winners)
        self.voids = (self.of_plays.transpose(1, 2) @ plays.failures).clamp(0, 1)
        """`[views, seats, suits]`."""
        (self.void_count,) = sheet.add(self.voids @ torch.ones(MAX_SUITS, 1))
        special = _SUITS[torch.cat([table.trump, plays.led], 2)[:, 0].long()]
        self.void_in_trump, self.void_in_led = sheet.add(self.voids @ special.transpose(1, 2))

    def _read_table(
        self, table: Table, count: Count, plays: Plays, cards: Cards, bids: Bids
    ) -> None:
        trumps = look_up(count.unseen, functional.pad(table.trump.relu(), (0, 1)))
        telling = torch.tensor([[0.0], [1.0], [2.0], [MAX_HAND]]).minimum(table.size)
        points = look_up(bids.points, telling).reshape(-1, 1, 12)
        trick = (plays.played, plays.led, plays.best, plays.in_trick)
        shared = iter(self.sheet.share(table.all, *trick, cards.totals, trumps, points))
        self.players, self.size, self.mover, self.dealer, self.trump, self.hook = islice(shared, 6)
        self.hands_left, self.suits, self.ranks, self.copies, turned_up, _ = islice(shared, 6)
        played, self.led, self.best, self.in_trick = islice(shared, 4)
        self.suits_held, self.trumps_held, self.led_held = islice(shared, 3)
        _, lowest_trumps, higher_trumps = islice(shared, 3)
        zero_made, self.per_trick, _, one_made, _, one_under = islice(shared, 6)
        two_made, _, two_under, all_made, _, _ = shared

        self.has_trump = self.trump > NONE
        self.trumps_unseen = (lowest_trumps + higher_trumps) * self.has_trump
        self._unshown = self.suits * self.ranks * self.copies - played - (turned_up > NONE)
        self.stake_of_one, self.stake_of_two = one_made - one_under, two_made - two_under
        self.per_bid = (all_made - zero_made) / self.size

    def is_at(self, seat: Column, steps: Operand) -> Column:
        """Whether each seat is so many steps on from `seat`, for less than a round either way."""
        gap = self.seat - seat - steps
        return gap.equals(0) + gap.equals(self.players) + gap.equals(0 - self.players)
