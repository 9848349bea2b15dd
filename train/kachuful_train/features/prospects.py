"""The stakes, worked out in torch so that they can travel in a bot file.

`stakes` has the model, as the kernels that training uses, and a test keeps the two equal.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from kachuful_env.engine import NONE
from kachuful_train.features import stakes
from kachuful_train.features.columns import Column, every
from kachuful_train.features.facts import Bids, Seats, Table, largest
from kachuful_train.features.indexing import look_up
from kachuful_train.features.legality import Arrays
from kachuful_train.features.tokens import OUTCOMES, REACH, Stakes

_ROUNDING = 0.51
"""Rounds a half up, even where division is a little off."""


class Prospects:
    """Each seat's likely results. A pair of columns is for its making its bid, and missing it."""

    def __init__(self, seats: Seats, standings: bool) -> None:
        self.seats = seats
        bid = seats.bid + (seats.share + _ROUNDING).floor() * ~seats.has_bid
        need = bid - seats.taken
        miss = seats.taken + need.equals(0) + (need - 1).between(0, seats.held)
        chance = stakes.MAKES_NONE * need.equals(0)
        chance += stakes.MAKES * ((need > 0) - (need > seats.held))

        known = (seats.hands_left > NONE) * standings
        left = seats.hands_left + (seats.hands_left < 0)
        slope = abs(seats.stake_of_two - seats.stake_of_one) + stakes.UNSEEN_SLOPE * (
            seats.size < 2
        )
        noise = stakes.NOISE_BY_STAKE * abs(seats.stake_of_one)
        noise += stakes.NOISE_BY_SLOPE * slope / seats.players
        other = seats.real - seats.me
        self._columns = {
            "bid": [bid],
            "tricks": [bid, miss],
            "chances": [chance, 1 - chance],
            "chance": [chance],
            "hand_noise": [noise.at_least(stakes.LEAST_STAKE)],
            "hands": [left + ~seats.has_bid * 0.25, left],  # of noise
            "known": [known],
            "real": [seats.real],
            "rival": [every(other, known)],
            "in_margin": [other / (seats.players - 1)],
            "me": [seats.me],
            "time": [known, 1 / (1 + left)],
        }

    def stakes(
        self, arrays: Arrays, table: Table, bids: Bids, told: Mapping[str, Column], legal: Column
    ) -> Stakes:
        """`told` has the table's facts and `legal` the legal bids, on the sheet of the bids."""
        seat = self.seats.sheet.tensors(self._columns)
        bid = bids.sheet.tensors(_outcomes(bids.bid, told, legal))
        results = look_up(bids.payoff, seat["bid"]).gather(2, seat["tricks"].long())
        gains = bids.payoff.gather(2, bid["tricks"].long())
        mine, my_chances, time = (
            look_up(each, table.seat) for each in (results, seat["chances"], seat["time"])
        )

        # Subtracted as integers, since float32 would round large totals.
        scores = arrays["scores"][:, :, None]
        trail = (scores - look_up(scores, table.seat)).float() * seat["real"]
        noise = (seat["hand_noise"] ** 2 * seat["hands"] + stakes.LEAST_NOISE**2) ** 0.5
        tried = torch.cat([mine, gains.flatten(1)[:, None]], 2)
        stake = results @ torch.tensor([[1.0], [-1.0]])
        if_missed, change = _ahead(trail / bids.unit + results, noise, stake, tried)
        ahead = (if_missed + seat["chance"] * change).clamp(min=stakes.LEAST_CHANCE)
        wins = torch.div(torch.ones(1), seat["rival"].transpose(1, 2) @ ((1 - ahead) / ahead) + 1)

        # The first two that were tried are the mover's own likely results.
        my_wins, ahead, change = wins[:, :, :2], ahead[:, :, :2], change[:, :, :2]
        worth = (wins[:, :, 2:] - wins[:, :, 1:2]).reshape_as(gains) * bid["open"]
        by_point = worth.abs() / (gains - mine[:, :, 1:]).abs().clamp(min=1)
        cost = ((my_wins / ahead) ** 2 * change) @ my_chances.transpose(1, 2) * seat["rival"]
        threats = cost / stake.abs().clamp(min=stakes.LEAST_STAKE)
        at_stake = largest(by_point).maximum(threats.abs().sum(1, keepdim=True))
        total = at_stake + stakes.MARGIN_WEIGHT
        contested = at_stake / total

        extra, stake = threats / total + contested * seat["in_margin"], (stake / 2).tanh()
        behind = (largest(trail) - trail) / bids.unit / (2 + noise[:, :, 1:])
        rivals = {
            "extra_weight": extra,
            "extra_stake": 2 * extra * stake,
            "ahead": (ahead @ my_chances.transpose(1, 2) - 0.5) * seat["rival"],
            "behind": behind.tanh() * seat["known"],
            "stake": stake,
        }
        match = torch.cat(
            [time, my_wins, contested, _log_odds(my_wins @ my_chances.transpose(1, 2))], 2
        )
        outcomes = torch.cat([bid["possible"], gains, worth / total], 2)
        return Stakes(
            match=(match * time[:, :, :1])[:, 0],
            own=(bid["own"].transpose(1, 2) @ outcomes)[:, 0],
            rivals=torch.cat([rivals[name] for name in stakes.RIVAL_FEATURES], 2),
            weights=(extra - seat["in_margin"] + seat["me"] * (1 - contested))[:, :, 0],
            bids=outcomes,
        )


def _outcomes(bid: Column, told: Mapping[str, Column], legal: Column) -> dict[str, list[Column]]:
    """For each bid, the tricks that each outcome means, and whether the hand can still end so."""
    fewest, most = told["taken"], told["taken"] + told["held"]
    ends = [bid + at - REACH for at in range(OUTCOMES)]
    within = [(end >= fewest) - (end > most) for end in ends[1:-1]]
    own = bid.equals(told["own_bid"])
    return {
        "tricks": [
            ends[0].between(fewest, fewest + 1),
            *(end.between(fewest, most) for end in ends[1:]),
        ],
        "possible": [ends[0] >= fewest, *within, ends[-1] <= most],
        "own": [own],
        "open": [own + legal],
    }


def _ahead(ends: Tensor, noise: Tensor, stake: Tensor, gains: Tensor) -> tuple[Tensor, Tensor]:
    """`[views, seats, gains]`: the chance of passing a seat that misses; its change if not."""
    if_made, if_missed = (
        ((gains - end) / scale).sigmoid()
        for end, scale in zip(ends.split(1, 2), noise.split(1, 2), strict=True)
    )
    # A seat's making its bid can help only if missing would pay it more.
    return if_missed, (if_made - if_missed).minimum((stake * -1e9).relu())


def _log_odds(chance: Tensor) -> Tensor:
    odds = (chance + stakes.LEAST_CHANCE) / (1 + stakes.LEAST_CHANCE - chance)
    return odds.log().clamp(-stakes.MOST_LOG_ODDS, stakes.MOST_LOG_ODDS) / stakes.ODDS_UNIT
