"""From the arrays of views to tokens. This code travels inside every bot file.

Nothing here knows the deck, the table size or the scoring: each is described relative to the
position, so one network plays them all. `feature_list` names and explains the features.
"""

import torch
from torch import Tensor, nn

from kachuful_env.engine import MAX_SUITS, MOVES, NONE
from kachuful_train.features import feature_list
from kachuful_train.features.facts import (
    TRUMP_POWER,
    Count,
    Plays,
    Seats,
    Table,
    at,
    listed,
    trick_power,
)
from kachuful_train.features.feature_list import VOID_GROUPS, Scaler
from kachuful_train.features.legality import Arrays
from kachuful_train.features.tokens import Group, Tokens, pool

_Values = dict[str, Tensor]


def _table_values(table: Table, seats: Seats, count: Count, best: Tensor) -> _Values:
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
        "ruffed": (best > TRUMP_POWER) & ~trump_led,
        "players": table.players,
        "hand_size": table.size,
        "held": table.held,
        "position": table.before / (table.players - 1),
        "after": table.after,
        "need": at(seats.need, seats.own),
        "spare": at(seats.spare, seats.own),
        "stake": at(seats.stake, seats.own),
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


def _seat_values(table: Table, seats: Seats, plays: Plays) -> _Values:
    view, players, bid = seats.view, seats.seats.float(), seats.bid.float()
    order = (seats.seat + seats.seats - 1 - at(table.dealer, view)) % seats.seats
    winning = torch.zeros_like(bid).scatter_add(0, plays.seat_token, plays.winning.float())
    return {
        "me": seats.me,
        "next": seats.next,
        "previous": seats.previous,
        "dealer": order == seats.seats - 1,
        "has_bid": seats.has_bid,
        "can_make": seats.can_make,
        "bidding": at(table.bidding, view),
        "to_play": seats.to_play,
        "leader": seats.leader,
        "winning": winning > 0,
        "void_in_trump": seats.void_in_trump,
        "void_in_led": seats.void_in_led,
        "distance": seats.distance.float() / players,
        "bid_order": order.float() / (players - 1),
        "bid": bid,
        "bid_surplus": (bid - at(table.share, view)) * seats.has_bid,
        "need": seats.need,
        "spare": seats.spare,
        "stake": seats.stake,
        "weight": 1 / (players - 1),
        "voids": seats.voids.sum(1),
        "held": seats.left,
        "overbid": at(table.overbid, view),
    }


def _play_values(table: Table, seats: Seats, plays: Plays, count: Count) -> _Values:
    view, token = plays.view, plays.seat_token
    below, _, above = count.unseen_around(view, plays.suit, plays.rank)
    ranks, copies = at(table.ranks, view), at(table.copies, view)
    cell, won = token * MOVES + plays.trick, plays.won.float()
    wins = won.new_zeros(seats.view.shape[0] * MOVES).scatter_add_(0, cell, won)
    won_before = at(wins.view(-1, MOVES).cumsum(1).reshape(-1), cell) - won
    same_suit = (plays.power > 0) & (plays.is_trump == (plays.best_before > TRUMP_POWER))
    return {
        "mine": at(seats.me, token),
        "next": at(seats.next, token),
        "previous": at(seats.previous, token),
        "to_play": at(seats.to_play, token),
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
        "need_then": at(seats.bid, token).float() - won_before,
        "need_now": at(seats.need, token),
        "held_then": at(table.size, view) - plays.trick.float(),
    }


def _void_counts(table: Table, seats: Seats, count: Count) -> tuple[Tensor, ...]:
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
        at(members, seat), at(seats.view, seat) * MAX_SUITS + suit, table.rows, MAX_SUITS
    )
    *voids, void_cards, void_cards_after = at(by_suit, count.suit_row).unbind(1)
    cards = at(count.dealt * count.unseen, count.view) - void_cards
    waiting = (table.players - 1 - table.in_trick.float()) * table.held
    return *voids, cards, at(waiting, count.view) - void_cards_after


def _card_values(table: Table, seats: Seats, count: Count, best: Tensor) -> _Values:
    view, suit, strength = count.view, count.suit, count.rank.float()
    below, equal, above = count.unseen_around(view, suit, count.rank)
    own_below, own_above = count.own_around()
    *voids, cards, cards_after = _void_counts(table, seats, count)
    trump, led, copies = at(table.trump, view), at(table.led, view), at(table.copies, view)
    unseen, held, bidding = at(count.unseen, view), at(table.held, view), at(table.bidding, view)

    def log_none(holding: Tensor) -> Tensor:
        """Per card of a set, the log of the chance that it is not among `holding` unseen cards."""
        return (1 - holding / unseen).clamp(min=0.02).log()

    absent, in_one_hand = log_none(cards), log_none(held)
    void = ((below + equal + above) * in_one_hand).exp()
    ruffs = void * (1 - (at(count.trumps_unseen, view) * in_one_hand).exp()) * (suit != trump)
    return {
        "trump": suit == trump,
        "legal": at(table.legal.reshape(-1), view * MOVES + count.slot) & ~bidding,
        "follows": suit == led,
        "beats": (trick_power(suit, strength, led, trump) > at(best, view)) & (led != NONE),
        "bidding": bidding,
        "leading": at(table.leading, view),
        "last": at(table.last, view),
        "has_trump": trump != NONE,
        "strength": (strength + 1) / at(table.ranks, view),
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
        "need": at(at(seats.need, seats.own), view),
        "held": held,
        "after": at(table.after, view),
        "dealt": at(count.dealt, view),
        "pressure": at(seats.pressure, view),
        "trumps_held": at(count.trumps_held, view),
        **{f"void_{group}": value for group, value in zip(VOID_GROUPS, voids, strict=True)},
    }


def _bid_values(table: Table, count: Count, view: Tensor, number: Tensor) -> _Values:
    bid, size = number.float(), at(table.size, view)
    return {
        "dealer": at(table.is_dealer, view),
        "all": bid == size,
        "bid": bid,
        "share": bid / size,
        "surplus": bid - at(table.share, view),
        "over_trumps": bid - at(count.trumps_held, view),
        "left": size - at(table.bid_total, view) - bid,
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
        table = Table(arrays)
        plays = Plays(arrays, table)
        count, seats = Count(arrays, table, plays), Seats(arrays, table, plays)
        best = torch.zeros_like(table.size).scatter_add(0, plays.view, plays.power * plays.winning)
        _, bidder, bid = listed(table.legal & table.bidding[:, None])
        cards = self.card(**_card_values(table, seats, count, best))
        played = self.play(**_play_values(table, seats, plays, count))
        seated = self.seat(**_seat_values(table, seats, plays))
        return Tokens(
            table=self.table(**_table_values(table, seats, count, best)),
            legal=table.legal,
            bidding=table.bidding,
            players=table.seats,
            cards=Group(cards, count.view, count.slot, count.suit),
            seats=Group(seated, seats.view, seats.seat, seats.seat),
            plays=Group(played, plays.view, plays.seat, plays.led),
            bids=Group(self.bid(**_bid_values(table, count, bidder, bid)), bidder, bid, bid),
        )
