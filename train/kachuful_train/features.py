"""From the arrays of views to tokens. This code travels inside every bot file.

Nothing here knows the deck, the table size or the scoring: each is described relative to the
position, so one network plays them all. `feature_list` names and explains the features.
"""

import torch
from torch import Tensor, nn

from kachuful_env.layout import MAX_RANKS, MAX_SUITS, MOVES, NONE
from kachuful_train import feature_list
from kachuful_train.feature_list import VOID_GROUPS, Scaler
from kachuful_train.legality import Arrays, is_bidding, led_suit, legal_moves
from kachuful_train.tokens import Group, Tokens, pool, starts

_LEVELS = MAX_RANKS + 1
_Values = dict[str, Tensor]


def _at(values: Tensor, index: Tensor) -> Tensor:
    return values.index_select(0, index)


def _listed(mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The flat positions, rows and columns of a matrix's true entries."""
    flat = mask.flatten().nonzero()[:, 0]
    columns = flat % mask.shape[1]
    return flat, (flat - columns) // mask.shape[1], columns


def _power(suit: Tensor, strength: Tensor, led: Tensor, trump: Tensor) -> Tensor:
    """Higher for the card that wins a trick; 0 for one that can't."""
    return (strength + 1) * ((suit == led) | (suit == trump)) + (suit == trump) * 32.0


def payoff_unit(payoff: Tensor) -> Tensor:
    """`[views]`: the size of a small bid's points, in which all points are measured."""
    return payoff[:, :2, :2].abs().flatten(1).amax(1).clamp(min=1)


class _Table:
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
        self._payoff, self._unit = payoff.flatten(), payoff_unit(payoff)

    def payoff(self, view: Tensor, bid: Tensor, tricks: Tensor) -> Tensor:
        flat = (view * self._counts + bid) * self._counts + tricks
        return _at(self._payoff, flat) / _at(self._unit, view)


class _Plays:
    """The cards played so far, and what each did to its trick."""

    def __init__(self, arrays: Arrays, table: _Table) -> None:
        flat, self.view, order = _listed(arrays["plays"][:, :, 0] != NONE)
        view = self.view
        self.seat, self.suit, self.level = _at(arrays["plays"].flatten(0, 1), flat).unbind(1)
        self.strength, players = self.level.float(), _at(table.seats, view)
        self.position, self.trick = order % players, order // players
        self.seat_token = _at(table.first_seat, view) + self.seat
        lead = torch.arange(view.shape[0], device=view.device) - self.position
        self.led, trump = _at(self.suit, lead), _at(table.trump, view)
        self.is_trump, self.follows = self.suit == trump, self.suit == self.led
        self.is_last = self.position == players - 1
        self.power = _power(self.suit, self.strength, self.led, trump)

        length = torch.minimum(players, _at(table.played, view) - order + self.position)
        self.current = length < players
        places = torch.arange(arrays["bids"].shape[1], device=view.device)
        padded = torch.cat([self.power, places.float()])
        powers = torch.take(padded, lead[:, None] + places)
        self.best_before = (powers * (places < self.position[:, None])).amax(1)
        self.took_lead = self.power > self.best_before
        holds = self.took_lead & (self.power == (powers * (places < length[:, None])).amax(1))
        self.won, self.winning = holds & ~self.current, holds & self.current


class _Count:
    """The cards held, and those unseen, in running totals by suit and strength."""

    def __init__(self, arrays: Arrays, table: _Table, plays: _Plays) -> None:
        flat, self.view, self.slot = _listed(arrays["hand"][:, :, 0] != NONE)
        self.suit, self.level = _at(arrays["hand"].flatten(0, 1), flat).unbind(1)
        self._table = table
        self.suit_row = self.view * MAX_SUITS + self.suit
        own = self.suit_row * _LEVELS + self.level + 1
        gone = (plays.view * MAX_SUITS + plays.suit) * _LEVELS + plays.level + 1
        shown_suit, shown_level = arrays["turned_up"].clamp(min=0).unbind(1)
        shown = (table.rows * MAX_SUITS + shown_suit) * _LEVELS + shown_level + 1
        is_shown = (arrays["turned_up"][:, 0] != NONE).float()

        blank = table.size.new_zeros(table.rows.shape[0] * (MAX_SUITS * _LEVELS))
        held = blank.scatter_add(0, own, torch.ones_like(own, dtype=torch.float32))
        seen = held.scatter_add(0, gone, torch.ones_like(plays.strength))
        seen = seen.scatter_add_(0, shown, is_shown)
        self._own_below = held.view(-1, _LEVELS).cumsum(1).flatten()
        self._seen_below = seen.view(-1, _LEVELS).cumsum(1).flatten()

        cards = table.suits * table.ranks * table.copies
        self.unseen = (cards - table.held - table.played.float() - is_shown).clamp(min=1)
        self.dealt = (table.players * table.size - table.played.float() - table.held) / self.unseen
        trump_end = (table.rows * MAX_SUITS + table.trump.clamp(min=0)) * _LEVELS + MAX_RANKS
        self.trumps_held = _at(self._own_below, trump_end) * table.has_trump
        trumps = table.ranks * table.copies - _at(self._seen_below, trump_end)
        self.trumps_unseen = trumps * table.has_trump
        lengths = self._own_below.view(-1, MAX_SUITS, _LEVELS)[:, :, MAX_RANKS]
        self.suits_held = lengths.clamp(max=1).sum(1)

    def own_around(self) -> tuple[Tensor, Tensor]:
        """For each held card, how many others held in its suit are below it and above it."""
        below, through, total = self._totals(self._own_below, self.suit_row, self.level)
        return below, total - through

    def unseen_around(self, view: Tensor, suit: Tensor, level: Tensor) -> tuple[Tensor, ...]:
        """How many unseen cards of its suit are below each card, equal to it and above it."""
        below, through, total = self._totals(self._seen_below, view * MAX_SUITS + suit, level)
        copies, strength = _at(self._table.copies, view), level.float()
        higher_ranks = _at(self._table.ranks, view) - 1 - strength
        return (
            strength * copies - below,
            copies - (through - below),
            higher_ranks * copies - (total - through),
        )

    @staticmethod
    def _totals(below: Tensor, suit_row: Tensor, level: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        start = suit_row * _LEVELS
        at = start + level
        return _at(below, at), _at(below, at + 1), _at(below, start + MAX_RANKS)


class _Seats:
    """Each seat's standing in the hand."""

    def __init__(self, arrays: Arrays, table: _Table, plays: _Plays) -> None:
        numbers = torch.arange(arrays["bids"].shape[1], device=table.seat.device)
        flat, self.view, self.seat = _listed(numbers < table.seats[:, None])
        view = self.view
        bid, taken = _at(arrays["bids"].flatten(), flat), _at(arrays["tricks"].flatten(), flat)
        self.has_bid, self.bid = bid != NONE, bid.clamp(min=0)
        self.need = (self.bid - taken).float()
        self.seats = _at(table.seats, view)
        self.distance = (self.seat + self.seats - _at(table.seat, view)) % self.seats
        self.me, self.next = self.distance == 0, self.distance == 1
        self.previous = self.distance == self.seats - 1
        waiting = self.seats - _at(table.in_trick, view)
        self.to_play, self.leader = self.distance < waiting, self.distance == waiting % self.seats
        self.left = _at(table.held, view)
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
        self.void_in_trump = self._void_in(_at(table.trump, view))
        self.void_in_led = self._void_in(_at(table.led, view))
        fair = torch.where(self.has_bid, self.need.clamp(min=0), _at(table.share, view))
        self.pressure = torch.zeros_like(table.held).scatter_add(0, view, fair) - table.held
        self.own = table.first_seat + table.seat

    def _void_in(self, suit: Tensor) -> Tensor:
        return (self.voids.gather(1, suit.clamp(min=0)[:, None])[:, 0] > 0) & (suit != NONE)


def _table_values(table: _Table, seats: _Seats, count: _Count, best: Tensor) -> _Values:
    zero, one = torch.zeros_like(table.rows), torch.ones_like(table.rows)
    top = table.size.long()
    trump_led = table.has_trump & (table.led == table.trump)
    return {
        "bidding": table.bidding,
        "leading": table.leading,
        "last": table.last,
        "dealer": table.is_dealer,
        "hook": table.hook,
        "has_trump": table.has_trump,
        "trump_led": trump_led,
        "ruffed": (best > 32) & ~trump_led,
        "players": table.players,
        "hand_size": table.size,
        "held": table.held,
        "position": table.before / (table.players - 1),
        "after": table.after,
        "need": _at(seats.need, seats.own),
        "spare": _at(seats.spare, seats.own),
        "stake": _at(seats.stake, seats.own),
        "overbid": table.overbid,
        "pressure": seats.pressure,
        "dealt": count.dealt,
        "trumps_held": count.trumps_held,
        "trumps_unseen": count.trumps_unseen / table.copies,
        "trumps_out": count.trumps_unseen * count.dealt,
        "suits_held": count.suits_held,
        "suits": table.suits,
        "copies": table.copies,
        "per_trick": table.payoff(table.rows, zero, one),
        "per_bid": (table.payoff(table.rows, top, top) - table.payoff(table.rows, zero, zero))
        / table.size,
    }


def _seat_values(table: _Table, seats: _Seats, plays: _Plays) -> _Values:
    view, players, bid = seats.view, seats.seats.float(), seats.bid.float()
    order = (seats.seat + seats.seats - 1 - _at(table.dealer, view)) % seats.seats
    winning = torch.zeros_like(bid).scatter_add(0, plays.seat_token, plays.winning.float())
    return {
        "me": seats.me,
        "next": seats.next,
        "previous": seats.previous,
        "dealer": order == seats.seats - 1,
        "has_bid": seats.has_bid,
        "can_make": seats.can_make,
        "bidding": _at(table.bidding, view),
        "to_play": seats.to_play,
        "leader": seats.leader,
        "winning": winning > 0,
        "void_in_trump": seats.void_in_trump,
        "void_in_led": seats.void_in_led,
        "distance": seats.distance.float() / players,
        "bid_order": order.float() / (players - 1),
        "bid": bid,
        "bid_surplus": (bid - _at(table.share, view)) * seats.has_bid,
        "need": seats.need,
        "spare": seats.spare,
        "stake": seats.stake,
        "weight": 1 / (players - 1),
        "voids": seats.voids.sum(1),
        "held": seats.left,
        "overbid": _at(table.overbid, view),
    }


def _play_values(table: _Table, seats: _Seats, plays: _Plays, count: _Count) -> _Values:
    view, token = plays.view, plays.seat_token
    below, _, above = count.unseen_around(view, plays.suit, plays.level)
    ranks, copies = _at(table.ranks, view), _at(table.copies, view)
    cell, won = token * MOVES + plays.trick, plays.won.float()
    wins = won.new_zeros(seats.view.shape[0] * MOVES).scatter_add_(0, cell, won)
    won_before = _at(wins.view(-1, MOVES).cumsum(1).flatten(), cell) - won
    same_suit = (plays.power > 0) & (plays.is_trump == (plays.best_before > 32))
    return {
        "mine": _at(seats.me, token),
        "next": _at(seats.next, token),
        "previous": _at(seats.previous, token),
        "to_play": _at(seats.to_play, token),
        "current": plays.current,
        "trump": plays.is_trump,
        "lead": plays.position == 0,
        "last": plays.is_last,
        "ruff": plays.is_trump & ~plays.follows,
        "discard": plays.power == 0,
        "took_lead": plays.took_lead,
        "won": plays.won,
        "strength": (plays.strength + 1) / ranks,
        "above": above / copies,
        "below": below / copies,
        "under": (plays.best_before - plays.power).clamp(min=0) * same_suit / ranks,
        "need_then": _at(seats.bid, token).float() - won_before,
        "need_now": _at(seats.need, token),
        "held_then": _at(table.size, view) - plays.trick.float(),
    }


def _void_counts(table: _Table, seats: _Seats, count: _Count) -> tuple[Tensor, ...]:
    """For each card: its suit's voids in each of `VOID_GROUPS`, then the cards that opponents
    not void in it hold, in all and of the seats yet to play."""
    other, wants = ~seats.me, seats.need > 0
    after = other & seats.to_play
    ruffer = after & ~seats.void_in_trump
    groups = [other & wants, other & ~wants, after & wants, after & ~wants, ruffer, seats.next]
    members = torch.cat([torch.cat(groups).float(), seats.held * other, seats.held * after])
    members = members.view(len(VOID_GROUPS) + 2, -1).T
    seat, suit = seats.voids.nonzero().unbind(1)
    by_suit = pool(
        _at(members, seat), _at(seats.view, seat) * MAX_SUITS + suit, table.rows, MAX_SUITS
    )
    *voids, void_cards, void_cards_after = _at(by_suit, count.suit_row).unbind(1)
    cards = _at(count.dealt * count.unseen, count.view) - void_cards
    waiting = (table.players - 1 - table.in_trick.float()) * table.held
    return *voids, cards, _at(waiting, count.view) - void_cards_after


def _card_values(table: _Table, seats: _Seats, count: _Count, best: Tensor) -> _Values:
    view, suit, strength = count.view, count.suit, count.level.float()
    below, equal, above = count.unseen_around(view, suit, count.level)
    own_below, own_above = count.own_around()
    *voids, cards, cards_after = _void_counts(table, seats, count)
    trump, led, copies = _at(table.trump, view), _at(table.led, view), _at(table.copies, view)
    unseen, held, bidding = _at(count.unseen, view), _at(table.held, view), _at(table.bidding, view)

    def log_none(holding: Tensor) -> Tensor:
        """Per card of a set, the log of the chance that it is not among `holding` unseen cards."""
        return (1 - holding / unseen).clamp(min=0.02).log()

    absent, in_one_hand = log_none(cards), log_none(held)
    void = ((below + equal + above) * in_one_hand).exp()
    ruffs = void * (1 - (_at(count.trumps_unseen, view) * in_one_hand).exp()) * (suit != trump)
    return {
        "trump": suit == trump,
        "legal": _at(table.legal.flatten(), view * MOVES + count.slot) & ~bidding,
        "follows": suit == led,
        "beats": (_power(suit, strength, led, trump) > _at(best, view)) & (led != NONE),
        "bidding": bidding,
        "leading": _at(table.leading, view),
        "last": _at(table.last, view),
        "has_trump": trump != NONE,
        "strength": (strength + 1) / _at(table.ranks, view),
        "above": above / copies,
        "below": below / copies,
        "equal": equal,
        "own_above": own_above,
        "own_below": own_below,
        "none_above": (above * absent).exp(),
        "none_below": (below * absent).exp(),
        "none_above_after": (above * log_none(cards_after)).exp(),
        "void": void,
        "unruffed": (-ruffs * cards_after / held).exp(),
        "need": _at(_at(seats.need, seats.own), view),
        "held": held,
        "after": _at(table.after, view),
        "dealt": _at(count.dealt, view),
        "pressure": _at(seats.pressure, view),
        "trumps_held": _at(count.trumps_held, view),
        **{f"void_{group}": value for group, value in zip(VOID_GROUPS, voids, strict=True)},
    }


def _bid_values(table: _Table, count: _Count, view: Tensor, number: Tensor) -> _Values:
    bid, size = number.float(), _at(table.size, view)
    return {
        "dealer": _at(table.is_dealer, view),
        "all": bid == size,
        "bid": bid,
        "share": bid / size,
        "surplus": bid - _at(table.share, view),
        "over_trumps": bid - _at(count.trumps_held, view),
        "left": size - _at(table.bid_total, view) - bid,
        "made": table.payoff(view, number, number),
        "one_over": table.payoff(view, number, torch.where(bid < size, number + 1, number - 1)),
        "one_under": table.payoff(view, number, (number - 1).abs()),
    }


class Features(nn.Module):
    """Describes a batch of views whose seats are to move. It has no weights."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.seat = Scaler(feature_list.TABLE), Scaler(feature_list.SEAT)
        self.play, self.card = Scaler(feature_list.PLAY), Scaler(feature_list.CARD)
        self.bid = Scaler(feature_list.BID)

    def forward(self, arrays: Arrays) -> Tokens:
        table = _Table(arrays)
        plays = _Plays(arrays, table)
        count, seats = _Count(arrays, table, plays), _Seats(arrays, table, plays)
        best = torch.zeros_like(table.size).scatter_add(0, plays.view, plays.power * plays.winning)
        _, bidder, bid = _listed(table.legal & table.bidding[:, None])
        cards = self.card(**_card_values(table, seats, count, best))
        played = self.play(**_play_values(table, seats, plays, count))
        standing = self.seat(**_seat_values(table, seats, plays))
        return Tokens(
            table=self.table(**_table_values(table, seats, count, best)),
            legal=table.legal,
            bidding=table.bidding,
            players=table.seats,
            cards=Group(cards, count.view, count.slot, count.suit),
            seats=Group(standing, seats.view, seats.seat, seats.seat),
            plays=Group(played, plays.view, plays.seat, plays.led),
            bids=Group(self.bid(**_bid_values(table, count, bidder, bid)), bidder, bid, bid),
        )
