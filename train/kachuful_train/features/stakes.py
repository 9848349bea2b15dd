"""What each outcome of the hand is worth to the seat that moves, given the standings.

docs/method.md, "Playing to win", has the model. All points here are on the relative scale.
"""

import math
from typing import Any, TypeAlias

from kachuful_env.engine import (
    MAX_PLAYERS,
    NONE,
    Floats,
    Ints,
    PublicRecord,
    Records,
    ViewRecord,
    each,
    is_bidding,
    legal_bids,
    parallel_kernel,
    scratch,
    subkernel,
)
from kachuful_train.features.arrays import as_array, as_records, float_record
from kachuful_train.features.tokens import OUTCOMES, REACH, Stakes, Tokens, starts
from kachuful_train.features.units import Scale, payoff, point_scale

MATCH_FEATURES = (
    "known",  # whether the view gives the standings; if not, all of these are 0
    "lateness",
    "if_made",  # the chance of winning the match
    "if_missed",
    "contested",  # the share of the reward that is for winning, and not for the margin
    "log_odds",  # of winning, over `ODDS_UNIT`
)
RIVAL_FEATURES = (
    "extra_weight",  # of the seat's points in the reward, over their weight in the margin
    "extra_stake",  # the same, times the points between its making and missing
    "ahead",  # the chance that the seat to move ends above it, less a half
    "behind",  # how far it trails the leader, from 0 to 1
    "stake",  # those points, which unlike the rest need no standings
)

MARGIN_WEIGHT = 0.001
"""What a unit of margin is worth beside winning, so that a settled match is still played well."""
ODDS_UNIT, MOST_LOG_ODDS = 4.0, 8.0
LEAST_NOISE, LEAST_STAKE, LEAST_CHANCE = 0.01, 0.1, 1e-6
MAKES, MAKES_NONE = 0.5, 0.8
"""The chance of making a bid that still can be, and if it needs no more tricks."""
NOISE_BY_STAKE, NOISE_BY_SLOPE, UNSEEN_SLOPE = 0.5, 2.3, 0.5
"""Fitted to matches between champions under the standard rules."""

_MATCH = float_record(MATCH_FEATURES)
_RIVAL = float_record(RIVAL_FEATURES)
_PROSPECT = float_record(("made", "missed", "chance", "lead", "blur"), "f8")
"""A seat's likely results, the mover's lead over it, and the noise in `made` if it has no bid."""
_Row: TypeAlias = Any


def stakes_of(records: Records, tokens: Tokens, standings: bool) -> Stakes:
    """Without `standings`, or for a view that gives none, the reward is the margin."""
    views, seats, bids = len(tokens.table), len(tokens.seats.view), len(tokens.bids.view)
    new = tokens.table.new_zeros
    match, rivals = new(views, len(_MATCH.names or ())), new(seats, len(_RIVAL.names or ()))
    outcomes, weights = new(views + bids, 3, OUTCOMES), new(seats)
    first_bid = starts((tokens.legal & tokens.bidding[:, None]).sum(1)) + views
    arrays = map(as_array, (starts(tokens.players), first_bid, weights, outcomes))
    _fill(records, standings, as_records(match, _MATCH), as_records(rivals, _RIVAL), *arrays)
    return Stakes(match, outcomes[:views], rivals, weights, outcomes[views:])


@subkernel
def hand_noise(table: PublicRecord, scale: Scale) -> float:
    """How far one more hand moves the gap between two seats, as the scale of a logistic."""
    stake = payoff(table, 1, 1, scale) - payoff(table, 1, 0, scale)
    slope = UNSEEN_SLOPE
    if table.hand_size > 1:
        slope = payoff(table, 2, 2, scale) - payoff(table, 2, 1, scale) - stake
    noise: float = NOISE_BY_STAKE * abs(stake) + NOISE_BY_SLOPE * abs(slope) / table.players
    return max(noise, LEAST_STAKE)


@subkernel
def match_noise(table: PublicRecord, scale: Scale) -> float:
    """The same, of all the hands after this one."""
    return math.sqrt(table.hands_left * hand_noise(table, scale) ** 2 + LEAST_NOISE**2)


@parallel_kernel
def _fill(
    views: Records,
    standings: bool,
    matches: Records,
    rivals: Records,
    first_seat: Ints,
    first_bid: Ints,
    weights: Floats,
    outcomes: Floats,
) -> None:
    seats = scratch(MAX_PLAYERS, _PROSPECT)
    for row in each(len(views)):
        view, first, known = (
            views[row],
            first_seat[row],
            standings and views[row].hands_left != NONE,
        )
        scale, me, players = point_scale(view, True), seats[view.seat], view.players
        for seat in range(players):
            _prospect(view, seat, scale, seats[seat])
        noise = match_noise(view, scale) if known else 1.0
        base = _win_chance(view, seats, noise, me.missed) if known else 0.0

        # One row of outcomes for each legal bid, or for the bid that was made.
        bids = legal_bids(view) if is_bidding(view) else 1 << view.bids[view.seat]
        start = end = first_bid[row] if is_bidding(view) else row
        at_stake = 0.0
        for bid in range(view.hand_size + 1):
            if bids >> bid & 1:
                _fill_outcomes(view, bid, scale, outcomes[end])
                for at in range(OUTCOMES if known else 0):
                    gain, worth = outcomes[end, 1, at], outcomes[end, 2, at - 1]
                    if at == 0 or gain != outcomes[end, 1, at - 1]:
                        worth = _win_chance(view, seats, noise, gain) - base
                    outcomes[end, 2, at] = worth
                    at_stake = max(at_stake, abs(worth) / max(abs(gain - me.missed), 1.0))
                end += 1
        if known:
            threats = _fill_threats(
                view, seats, noise, matches[row], rivals[first:], weights[first:]
            )
            at_stake = max(at_stake, threats)

        total = at_stake + MARGIN_WEIGHT
        matches[row].contested = at_stake / total
        for index in range(start, end):
            for at in range(OUTCOMES):
                outcomes[index, 2, at] /= total
        for seat in range(players):
            rival, in_margin = rivals[first + seat], 1 if seat == view.seat else -1 / (players - 1)
            weights[first + seat] = (weights[first + seat] + MARGIN_WEIGHT * in_margin) / total
            rival.stake = math.tanh((seats[seat].made - seats[seat].missed) / 2)
            rival.extra_weight = (weights[first + seat] - in_margin) * (seat != view.seat)
            rival.extra_stake = 2 * rival.extra_weight * rival.stake


@subkernel
def _prospect(view: ViewRecord, seat: int, scale: Scale, out: _Row) -> None:
    """A seat that has yet to bid is taken to bid its fair share."""
    bid, taken, left = view.bids[seat], view.tricks[seat], view.held[view.seat]
    out.blur = hand_noise(view, scale) / 2 if bid == NONE else 0.0
    if bid == NONE:
        bid = (2 * view.hand_size + view.players) // (2 * view.players)
    miss = min(max(bid - 1 if bid > taken else bid + 1, taken), taken + left)
    out.made, out.missed = payoff(view, bid, bid, scale), payoff(view, bid, miss, scale)
    out.chance = MAKES_NONE if bid == taken else MAKES * (taken < bid <= taken + left)
    out.lead = (view.scores[view.seat] - view.scores[seat]) / scale[1]


@subkernel
def _fill_outcomes(view: ViewRecord, bid: int, scale: Scale, out: Floats) -> None:
    """The lowest outcome counts on one more trick at most, or a wild bid would seem to pay."""
    fewest = view.tricks[view.seat]
    most = fewest + view.held[view.seat]
    for at in range(OUTCOMES):
        off = at - REACH
        out[0, at] = min(fewest - bid, REACH) <= off <= max(most - bid, -REACH)
        tricks = min(max(bid + off, fewest), most if at else fewest + 1)
        out[1, at] = payoff(view, bid, tricks, scale)


@subkernel
def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-min(max(x, -30.0), 30.0)))


@subkernel
def _ahead(rival: _Row, noise: float, gain: float) -> tuple[float, float]:
    """The chance of ending above a rival with this `gain`, and its change if the rival makes."""
    lead = rival.lead + gain
    if_made = _sigmoid((lead - rival.made) / math.sqrt(noise**2 + rival.blur**2))
    if_missed = _sigmoid((lead - rival.missed) / noise)
    if rival.made >= rival.missed:  # the blur must give no hope of passing a seat out of reach
        if_made = min(if_made, if_missed)
    return max(if_missed + rival.chance * (if_made - if_missed), LEAST_CHANCE), if_made - if_missed


@subkernel
def _win_chance(view: ViewRecord, seats: Records, noise: float, gain: float) -> float:
    """The odds against winning are the sum of the odds against ending above each rival."""
    odds = 0.0
    for seat in range(view.players):
        if seat != view.seat:
            odds += 1 / _ahead(seats[seat], noise, gain)[0] - 1
    return 1 / (1 + odds)


@subkernel
def _fill_threats(
    view: ViewRecord, seats: Records, noise: float, match: _Row, rivals: Records, weights: Floats
) -> float:
    """Weigh each rival's points by what they cost in the chance of winning; return the sum."""
    me, least, threats = seats[view.seat], 0.0, 0.0
    if_made = _win_chance(view, seats, noise, me.made)
    if_missed = _win_chance(view, seats, noise, me.missed)
    chance = if_missed + me.chance * (if_made - if_missed)
    log_odds = math.log((chance + LEAST_CHANCE) / (1 - chance + LEAST_CHANCE))
    match.known, match.lateness = 1, 1 / (1 + view.hands_left)
    match.if_made, match.if_missed = if_made, if_missed
    match.log_odds = min(max(log_odds, -MOST_LOG_ODDS), MOST_LOG_ODDS) / ODDS_UNIT
    for seat in range(view.players):
        least = min(least, seats[seat].lead)
    for seat in range(view.players):
        rival = seats[seat]
        rivals[seat].behind = math.tanh((rival.lead - least) / (2 + noise))
        if seat != view.seat:
            made, made_change = _ahead(rival, noise, me.made)
            missed, missed_change = _ahead(rival, noise, me.missed)
            cost = me.chance * made_change * (if_made / made) ** 2
            cost += (1 - me.chance) * missed_change * (if_missed / missed) ** 2
            weights[seat] = cost / max(abs(rival.made - rival.missed), LEAST_STAKE)
            rivals[seat].ahead = missed + me.chance * (made - missed) - 0.5
            threats += abs(weights[seat])
    return threats
