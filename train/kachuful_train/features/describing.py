"""From the arrays of views to padded tokens. This code travels inside every bot file.

Nothing here knows the deck, the table size or the scoring: each is described relative to the
position, so one network plays them all. `feature_list` names and explains the features.
"""

import math

import torch
from torch import Tensor, nn

from kachuful_train.features.columns import Column, every
from kachuful_train.features.facts import TIER, Bids, Cards, Count, Plays, Seats, Table, trick_power
from kachuful_train.features.feature_list import (
    BID,
    CARD,
    PLAY,
    SEAT,
    TABLE,
    VOID_GROUPS,
    FeatureList,
)
from kachuful_train.features.indexing import look_up
from kachuful_train.features.legality import Arrays
from kachuful_train.features.padded import Padded, Rows
from kachuful_train.features.prospects import Prospects

_Values = dict[str, Column]


def _table_values(seats: Seats) -> _Values:
    """In the row of the seat to move."""
    trump_led = seats.best > 3 * TIER
    return {
        "bidding": seats.bidding,
        "leading": seats.leading,
        "last": seats.after < 1,
        "dealer": seats.mover.equals(seats.dealer),
        "hook": seats.hook,
        "has_trump": seats.has_trump,
        "trump_led": trump_led,
        "ruffed": (seats.best > 2 * TIER) - trump_led,
        "players": seats.players,
        "hand_size": seats.size,
        "held": seats.held,
        "position": seats.before / (seats.players - 1),
        "after": seats.after,
        "need": seats.need,
        "spare": seats.spare,
        "stake": seats.stake,
        "overbid": seats.overbid,
        "pressure": seats.pressure,
        "dealt": seats.dealt,
        "trumps_held": seats.trumps_held,
        "trumps_unseen": seats.trumps_unseen / seats.copies,
        "trumps_out": seats.trumps_unseen * seats.others_hold / seats.unseen,
        "suits_held": seats.suits_held,
        "suits": seats.suits,
        "copies": seats.copies,
        "per_trick": seats.per_trick,
        "per_bid": seats.per_bid,
    }


def _seat_values(seats: Seats) -> _Values:
    seat, players = seats.seat, seats.players
    bid_order = seat - seats.dealer - 1 + players * (seat <= seats.dealer)
    return {
        "me": seats.me,
        "next": seats.next,
        "previous": seats.previous,
        "dealer": seat.equals(seats.dealer),
        "has_bid": seats.has_bid,
        "can_make": seats.can_make,
        "bidding": seats.bidding,
        "to_play": seats.to_play,
        "leader": seats.leader,
        "winning": seats.winning,
        "void_in_trump": seats.void_in_trump,
        "void_in_led": seats.void_in_led,
        "distance": (seat - seats.mover) / players + (seat < seats.mover),
        "bid_order": bid_order / (players - 1),
        "bid": seats.bid,
        "bid_surplus": seats.bid - seats.share * seats.has_bid,
        "need": seats.need,
        "spare": seats.spare,
        "stake": seats.stake,
        "weight": 1 / (players - 1),
        "voids": seats.void_count,
        "held": seats.held,
        "overbid": seats.overbid,
    }


def _play_values(plays: Plays, seats: Seats) -> _Values:
    of_seat = (seats.me, seats.next, seats.previous, seats.to_play, seats.bid, seats.need)
    mine, by_next, by_previous, to_play, bid, need = plays.sheet.add(
        seats.of_plays @ seats.sheet.tensor(*of_seat)
    )
    wins_by_seat = (seats.of_plays * plays.wins).cumsum(1)
    (wins,) = plays.sheet.add(wins_by_seat.gather(2, plays.seats.abs()))
    return {
        "mine": mine,
        "next": by_next,
        "previous": by_previous,
        "to_play": to_play,
        "current": plays.current,
        "trump": plays.is_trump,
        "lead": plays.position < 1,
        "last": plays.position >= plays.players - 1,
        "ruff": plays.is_trump & ~plays.follows,
        "discard": plays.power < TIER,
        "took_lead": plays.took_lead,
        "won": plays.won,
        "strength": (plays.strength + 1) / plays.ranks,
        "above": plays.above / plays.copies,
        "below": plays.below / plays.copies,
        "under": plays.under / plays.ranks,
        "need_then": bid - wins + plays.won,
        "need_now": need,
        "held_then": plays.size - plays.trick,
    }


def _void_groups(seats: Seats) -> list[Column]:
    """Whether each seat is in each of `VOID_GROUPS`, then its cards if it is an opponent, and if
    it is yet to play."""
    other, wants, after = ~seats.me, seats.need > 0, seats.to_play - seats.me
    groups = [other & wants, other & ~wants, after & wants, after & ~wants]
    groups += [after & ~seats.void_in_trump, seats.next]
    return [*groups, seats.held * other - ~seats.to_play, seats.held * after]


def _card_values(cards: Cards, table: _Values, voids: list[Column]) -> _Values:
    *by_group, void_hold, void_waiting_hold = voids
    unseen, held, copies = table["unseen"], table["held"], table["copies"]
    above, below, waiting = cards.above, cards.below, table["waiting_hold"] - void_waiting_hold

    def absent(holding: Column) -> Column:
        """The chance that a given unseen card is not among `holding` of them."""
        return (1 - holding / unseen).at_least(0.02)

    from_all, from_one = absent(table["others_hold"] - void_hold), absent(held)
    in_suit = below + cards.equal + above
    void = from_one**in_suit
    ruffs = void - from_one ** (in_suit + table["trumps"] * ~cards.is_trump)
    power = trick_power(cards.strength, cards.follows, cards.is_trump)
    may_play = cards.follows + (table["led_held"] < 1) > 0
    shared = ("bidding", "leading", "last", "has_trump", "need", "held", "after", "dealt")
    return {
        **{name: table[name] for name in (*shared, "pressure", "trumps_held")},
        "trump": cards.is_trump,
        "legal": every(cards.held, cards.is_first, may_play, ~table["bidding"]),
        "follows": cards.follows,
        "beats": (power > cards.best) & cards.was_led,
        "strength": (cards.strength + 1) / table["ranks"],
        "above": above / copies,
        "below": below / copies,
        "equal": cards.equal,
        "own_above": cards.own_above,
        "own_below": cards.own_below,
        "none_above": from_all**above,
        "none_below": from_all**below,
        "none_above_after": absent(waiting) ** above,
        "void": void,
        "unruffed": (1 / math.e) ** (ruffs * (waiting / held)),
        **{f"void_{group}": value for group, value in zip(VOID_GROUPS, by_group, strict=True)},
    }


def _bid_values(bids: Bids, table: _Values) -> _Values:
    bid, size = bids.bid, table["hand_size"]
    made, one_over, one_under = bids.sheet.add(bids.points)
    return {
        "legal": (bid <= table["highest"]) - bid.equals(table["barred"]),
        "dealer": table["dealer"],
        "all": bid >= size,
        "bid": bid,
        "share": bid / size,
        "surplus": bid - table["share"],
        "over_trumps": bid - table["trumps_held"],
        "left": table["unbid"] - bid,
        "made": made,
        "one_over": one_over,
        "one_under": one_under,
    }


def _further_values(seats: Seats) -> _Values:
    """Of the table, for the cards and the bids. The last three are bids, or -1."""
    unbid = seats.size - seats.bid_total
    hooked = every(seats.bidding, seats.hook, seats.mover.equals(seats.dealer))
    names = ("unseen", "others_hold", "waiting_hold", "led_held", "ranks", "share", "taken")
    return {
        **{name: getattr(seats, name) for name in names},
        "trumps": seats.trumps_unseen,
        "unbid": unbid,
        "highest": (seats.size + 1) * seats.bidding - 1,
        "barred": (unbid + 1) * hooked - 1,
        "own_bid": seats.bid - ~seats.has_bid,
    }


def _scaled(features: FeatureList, values: _Values) -> Tensor:
    """`[views, rows, width]`, not yet bounded."""
    columns = [values[name] for name in (*features.flags, *features.numbers)]
    scaled = (columns[source] * slope + offset for source, slope, offset, _, _ in features.columns)
    return columns[0].sheet.tensor(*scaled)


def _bounded(features: FeatureList, scaled: Tensor) -> Tensor:
    low, high = (torch.tensor([column[end] for column in features.columns]) for end in (3, 4))
    return torch.minimum(torch.maximum(scaled, low), high)


def _rows(features: FeatureList, values: _Values, real: Column, suit: Column | None = None) -> Rows:
    sheet = real.sheet
    inputs, place = _bounded(features, _scaled(features, values)), sheet.numbers()
    return Rows(inputs, sheet.tensor(real), place, place if suit is None else sheet.tensor(suit))


class Features(nn.Module):
    """Describes views whose seats are to move as `tokens_of` does, on the CPU."""

    def __init__(self, stakes: bool = False, standings: bool = False) -> None:
        super().__init__()
        self.stakes, self.standings = stakes, standings

    def forward(self, arrays: Arrays) -> Padded:
        table = Table(arrays)
        count, bids = Count(arrays, table), Bids(arrays, table, relative=self.stakes)
        plays = Plays(arrays, table, count)
        cards = Cards(arrays, table, count, plays)
        seats = Seats(arrays, table, count, plays, cards, bids)
        prospects = Prospects(seats, self.standings) if self.stakes else None

        of_table, of_seats = _table_values(seats), _seat_values(seats)
        shared, groups = of_table | _further_values(seats), _void_groups(seats)
        own_row = look_up(seats.sheet.tensor(*shared.values()), table.seat)
        told_cards, told_bids = (
            dict(zip(shared, each.sheet.share(own_row), strict=True)) for each in (cards, bids)
        )
        voids = count.suits @ (seats.voids.transpose(1, 2) @ seats.sheet.tensor(*groups))
        of_cards = _card_values(cards, told_cards, cards.sheet.add(voids))
        of_bids, of_plays = _bid_values(bids, told_bids), _play_values(plays, seats)
        legal = of_bids["legal"]
        stakes = prospects.stakes(arrays, table, bids, told_bids, legal) if prospects else None
        played = _bounded(PLAY, _scaled(PLAY, of_plays))
        return Padded(
            table=_bounded(TABLE, look_up(_scaled(TABLE, of_table), table.seat)[:, 0]),
            cards=_rows(CARD, of_cards, cards.held, cards.suit),
            seats=_rows(SEAT, of_seats, seats.real),
            plays=Rows(played, plays.made, plays.seats, plays.leds),
            bids=_rows(BID, of_bids, legal),
            playable=cards.sheet.tensor(of_cards["legal"]),
            seat_plays=seats.of_plays.transpose(1, 2),
            suit_plays=count.suits @ plays.led_suits.transpose(1, 2),
            origin=bids.origin,
            unit=bids.unit,
            stakes=stakes,
        )
