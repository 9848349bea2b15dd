"""The formulas for winning the match, run over all seats and bids at once, for a bot file."""

from types import SimpleNamespace

import torch
from torch import Tensor

from kachuful_agents.features import (
    REACH,
    Stakes,
    in_reward,
    is_possible,
    match_features,
    odds_against,
    prospect,
    reward_weight,
    rival_features,
    threat,
    tricks_paid,
    win_chance,
    worth_per_unit,
)
from kachuful_env.engine import NONE
from kachuful_train.features.columns import Sheet
from kachuful_train.features.facts import Named, Position, largest, named
from kachuful_train.features.indexing import look_up
from kachuful_train.features.tricks import total
from kachuful_train.features.words import traced, traced_features

_OFFS = range(-REACH, REACH + 1)


def stakes_of(position: Position, table: Named, seats: Sheet, bids: Sheet, heeds: bool) -> Stakes:
    """With `[views, rows]` in place of `[tokens]`. It `heeds` the standings, or takes none."""
    rival = _prospects(position, seats)
    of_mover = torch.cat([rival.made, rival.missed, rival.chance], 2)
    mover = SimpleNamespace(**named(look_up(of_mover, position.mover), "made", "missed", "chance"))
    known = (table["hands_left"] > NONE).float() * float(heeds)
    is_rival = known * rival.is_seated * (1 - rival.is_mover)

    def chance_with(gains: Tensor) -> Tensor:
        odds = total(traced(odds_against, rival, gains) * is_rival)
        chances: Tensor = traced(win_chance, odds) * known
        return chances

    standing = SimpleNamespace(known=known)
    standing.if_made = chance_with(mover.made)
    standing.if_missed = chance_with(mover.missed)
    rival.threat = traced(threat, mover, standing, rival) * is_rival

    possible, gains, is_own = _outcomes(position, bids)
    is_open = is_own + position.tricks.legal_bids()
    worth = (
        chance_with(gains.flatten(1)[:, None]).reshape_as(gains) - standing.if_missed
    ) * is_open
    per_unit = traced(worth_per_unit, mover, gains, worth)
    standing.at_stake = largest(per_unit).maximum(total(rival.threat.abs()))

    outcomes = torch.cat([possible, gains, traced(in_reward, standing, worth, 0)], 2)
    match = traced_features(match_features, SimpleNamespace(**table), mover, standing)
    rivals = traced_features(rival_features, mover, standing, rival)
    return Stakes(
        match=torch.cat(list(match.values()), 2)[:, 0],
        own=(is_own.transpose(1, 2) @ outcomes)[:, 0],
        rivals=torch.cat(list(rivals.values()), 2),
        weights=traced(reward_weight, standing, rival)[:, :, 0],
        bids=outcomes,
    )


def _prospects(position: Position, seats: Sheet) -> SimpleNamespace:
    columns = traced_features(prospect, seats.shared, seats.own)
    columns["is_seated"] = seats.own.taken > NONE
    found = SimpleNamespace(**named(seats.tensor(*columns.values()), *columns))
    tricks = torch.cat([found.bid, found.miss], 2).relu().long()
    found.made, found.missed = look_up(position.payoff, found.bid).gather(2, tricks).split(1, 2)

    # Subtracted as integers, since float32 would round large totals.
    scores = position.arrays["scores"][:, :, None]
    lead = (look_up(scores, position.mover) - scores).float() * found.is_seated
    found.lead = lead / position.unit
    found.behind = (largest(lead * -1) + lead) / position.unit
    return found


def _outcomes(position: Position, bids: Sheet) -> tuple[Tensor, Tensor, Tensor]:
    """By bid and outcome, whether it is possible and its payoff; and which bid is the mover's."""
    table = bids.shared
    bid = bids.own.bid
    possible = [traced(is_possible, table, bid, off) for off in _OFFS]
    tricks = [traced(tricks_paid, table, bid, off) for off in _OFFS]
    is_own = bid == table.bid
    gains = position.payoff.gather(2, bids.tensor(*tricks).long())
    return bids.tensor(*possible), gains, bids.tensor(is_own)
