"""The chance of winning the match, and what that puts at stake in this hand, as formulas.

docs/method.md, "Playing to win", has the model. All points here are on the relative scale.
"""

import math
from typing import Any

from kachuful_agents.features.facts import TABLE_FACTS
from kachuful_agents.features.notation import Facts, features_of, float_record, sigmoid, where
from kachuful_env.engine import NONE, subkernel

REACH = 3
OUTCOMES = 2 * REACH + 1
"""How a bid can end: `REACH` or more tricks under, and so on to made, and on to as many over."""

MARGIN_WEIGHT = 0.001
"""What a unit of margin is worth beside winning, so that a settled match is still played well."""

ODDS_UNIT = 4.0
_MOST_LOG_ODDS = 8.0
_LEAST_NOISE = 0.01
_LEAST_STAKE = 0.1
_LEAST_CHANCE = 1e-6

_MAKES = 0.5
"""The chance of making a bid that still can be made."""
_MAKES_NONE = 0.8
"""The same, if it needs no more tricks."""

# Fitted to matches between champions under the standard rules.
_NOISE_BY_STAKE = 0.5
_NOISE_BY_SLOPE = 2.3
_UNSEEN_SLOPE = 0.5

_ROUNDING = 0.51
"""Rounds a half up, even where division is a little off."""

PROSPECT = float_record(
    (
        *("is_mover", "margin_weight"),  # of its points, in the mover's margin
        *("bid", "miss"),  # its likely bid, and its likely tricks if it misses that
        *("made", "missed", "chance"),  # the payoff of each, and its chance of making the bid
        *("noise_if_made", "noise"),  # in its gap to the mover, from here to the match's end
        "lead",  # the mover's total, less its own
        "behind",  # the highest total, less its own
        "threat",  # as that formula gives it; 0 for the mover, and with no standings
    ),
    "f8",
)
"""How one seat's hand is likely to end."""

STANDING = float_record(
    (
        "known",  # whether the view gives the standings; if not, the rest are 0
        *("if_made", "if_missed"),  # the mover's chance of winning the match
        "at_stake",  # the most that a unit of points does to that chance
    ),
    "f8",
)


@subkernel
def hand_noise(table: Facts) -> Any:
    """How far one more hand moves the gap between two seats, as the scale of a logistic."""
    slope = where(table.size > 1, abs(table.stake_of_two - table.stake_of_one), _UNSEEN_SLOPE)
    noise = _NOISE_BY_STAKE * abs(table.stake_of_one) + _NOISE_BY_SLOPE * slope / table.players
    return max(noise, _LEAST_STAKE)


@subkernel
def match_noise(table: Facts, more_hands: Any) -> Any:
    """The same, of the hands after this one and so many more."""
    hands = max(table.hands_left, 0) + more_hands
    return math.sqrt(hands * (hand_noise(table) * hand_noise(table)) + _LEAST_NOISE**2)


@subkernel
def prospect(table: Facts, seat: Facts, out: Facts) -> None:
    """All of a `PROSPECT` that needs no look-up. A seat yet to bid will bid its fair share."""
    has_bid = seat.bid > NONE
    bid = where(has_bid, seat.bid, math.floor(table.size / table.players + _ROUNDING))
    need = bid - seat.taken
    out.is_mover = seat.seat == table.seat
    out.margin_weight = where(seat.seat == table.seat, 1, -1 / (table.players - 1))
    out.bid = bid
    out.miss = seat.taken + (need == 0) + min(max(need - 1, 0), table.held)
    out.chance = _MAKES_NONE * (need == 0) + _MAKES * ((need > 0) - (need > table.held))
    out.noise_if_made = match_noise(table, (1 - has_bid) / 4)
    out.noise = match_noise(table, 0)


@subkernel
def is_possible(table: Facts, bid: Any, off: int) -> Any:
    """Whether the mover's bid can still end `off` tricks over, or at the two ends further."""
    lowest = min(table.taken - bid, REACH)
    highest = max(table.taken + table.held - bid, -REACH)
    return (lowest <= off) * (highest >= off)


@subkernel
def tricks_paid(table: Facts, bid: Any, off: int) -> Any:
    """The lowest outcome counts on one more trick at most, or a wild bid would seem to pay."""
    most = table.taken + where(off > -REACH, table.held, 1)
    return min(max(bid + off, table.taken), most)


@subkernel
def passing(rival: Facts, gain: Any) -> tuple[Any, Any]:
    """The chance of ending above a rival with this `gain`, and its change if the rival makes."""
    if_made = sigmoid((rival.lead + gain - rival.made) / rival.noise_if_made)
    if_missed = sigmoid((rival.lead + gain - rival.missed) / rival.noise)
    # The greater noise must give no hope of passing a seat that is out of reach.
    change = where(rival.made < rival.missed, if_made - if_missed, min(if_made - if_missed, 0.0))
    return max(if_missed + rival.chance * change, _LEAST_CHANCE), change


@subkernel
def odds_against(rival: Facts, gain: Any) -> Any:
    chance, _ = passing(rival, gain)
    return (1 - chance) / chance


@subkernel
def win_chance(odds: Any) -> Any:
    """From the odds against winning, which are the sum of the odds against passing each rival."""
    return (1 + odds) ** -1


@subkernel
def worth_per_unit(mover: Facts, gain: Any, worth: Any) -> Any:
    """`worth` is what an outcome that pays `gain` adds to the chance of winning."""
    return abs(worth) / max(abs(gain - mover.missed), 1.0)


@subkernel
def threat(mover: Facts, standing: Facts, rival: Facts) -> Any:
    """What a unit of a rival's points does to the mover's chance of winning."""
    ahead_if_made, change_if_made = passing(rival, mover.made)
    ahead_if_missed, change_if_missed = passing(rival, mover.missed)
    cost = mover.chance * change_if_made * (standing.if_made / ahead_if_made) ** 2
    cost += (1 - mover.chance) * change_if_missed * (standing.if_missed / ahead_if_missed) ** 2
    return cost / max(abs(rival.made - rival.missed), _LEAST_STAKE)


@subkernel
def in_reward(standing: Facts, winning: Any, margin: Any) -> Any:
    """The reward for so much chance of winning and so much margin."""
    return (winning + MARGIN_WEIGHT * margin) / (standing.at_stake + MARGIN_WEIGHT)


@subkernel
def reward_weight(standing: Facts, seat: Facts) -> Any:
    """What a seat's points count in the mover's reward."""
    return in_reward(standing, seat.threat, seat.margin_weight)


@subkernel
def match_features(table: Facts, mover: Facts, standing: Facts, out: Facts) -> None:
    chance = standing.if_missed + mover.chance * (standing.if_made - standing.if_missed)
    log_odds = math.log((chance + _LEAST_CHANCE) / (1 - chance + _LEAST_CHANCE))
    out.known = standing.known
    out.lateness = standing.known / (1 + max(table.hands_left, 0))
    out.if_made = standing.if_made
    out.if_missed = standing.if_missed
    out.contested = in_reward(standing, standing.at_stake, 0)  # the share that is for winning
    out.log_odds = standing.known * min(max(log_odds, -_MOST_LOG_ODDS), _MOST_LOG_ODDS) / ODDS_UNIT


@subkernel
def rival_features(mover: Facts, standing: Facts, rival: Facts, out: Facts) -> None:
    is_rival = standing.known * (1 - rival.is_mover)
    extra_weight = is_rival * (reward_weight(standing, rival) - rival.margin_weight)
    stake = math.tanh((rival.made - rival.missed) / 2)
    ahead_if_made, _ = passing(rival, mover.made)
    ahead_if_missed, _ = passing(rival, mover.missed)
    ahead = ahead_if_missed + mover.chance * (ahead_if_made - ahead_if_missed)
    out.extra_weight = extra_weight
    out.extra_stake = 2 * extra_weight * stake
    out.ahead = is_rival * (ahead - 0.5)
    out.behind = standing.known * math.tanh(rival.behind / (2 + rival.noise))
    out.stake = stake


MATCH_FEATURES = features_of(match_features, TABLE_FACTS, PROSPECT, STANDING).names
KNOWN = MATCH_FEATURES.index("known")
CONTESTED = MATCH_FEATURES.index("contested")
RIVAL_FEATURES = features_of(rival_features, PROSPECT, STANDING, PROSPECT).names
