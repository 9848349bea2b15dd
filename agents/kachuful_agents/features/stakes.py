"""The formulas of `winning` run over one view's seats and bids, as subkernels."""

from kachuful_agents.features.facts import find_bid_of_seat
from kachuful_agents.features.notation import Facts
from kachuful_agents.features.units import Scale, payoff
from kachuful_agents.features.winning import (
    OUTCOMES,
    REACH,
    in_reward,
    is_possible,
    odds_against,
    prospect,
    threat,
    tricks_paid,
    win_chance,
    worth_per_unit,
)
from kachuful_env.engine import Floats, Records, ViewRecord, subkernel

POSSIBLE, POINTS, WORTH = range(3)
"""The rows of a bid's outcomes: whether each is possible, its payoff, and its reward for what it
does to the chance of winning."""


@subkernel
def find_prospects(
    view: ViewRecord, table: Facts, scale: Scale, seat_facts: Facts, prospects: Records
) -> None:
    """Each seat's, with no threat yet. `seat_facts` is scratch."""
    highest = view.scores[0]
    for seat in range(view.players):
        highest = max(highest, view.scores[seat])
    for seat in range(view.players):
        out = prospects[seat]
        find_bid_of_seat(view, seat, scale, seat_facts)
        prospect(table, seat_facts, out)
        out.made = payoff(view, int(out.bid), int(out.bid), scale)
        out.missed = payoff(view, int(out.bid), int(out.miss), scale)
        out.lead = (view.scores[view.seat] - view.scores[seat]) / scale.unit
        out.behind = (highest - view.scores[seat]) / scale.unit
        out.threat = 0


@subkernel
def find_outcomes(view: ViewRecord, table: Facts, bid: int, scale: Scale, out: Floats) -> None:
    for outcome in range(OUTCOMES):
        tricks = int(tricks_paid(table, bid, outcome - REACH))
        out[POSSIBLE, outcome] = is_possible(table, bid, outcome - REACH)
        out[POINTS, outcome] = payoff(view, bid, tricks, scale)
        out[WORTH, outcome] = 0


@subkernel
def weigh_standings(view: ViewRecord, prospects: Records, bids: Floats, standing: Facts) -> None:
    """Fill in `standing`, each rival's threat, and the worth of the outcomes of each of `bids`."""
    mover = prospects[view.seat]
    standing.known = 1
    standing.if_made = _chance_with(view, prospects, mover.made)
    standing.if_missed = _chance_with(view, prospects, mover.missed)
    standing.at_stake = 0
    for seat in range(view.players):
        if seat != view.seat:
            prospects[seat].threat = threat(mover, standing, prospects[seat])
            standing.at_stake += abs(prospects[seat].threat)

    gain = mover.missed
    worth = 0.0
    for bid in range(len(bids)):
        for outcome in range(OUTCOMES):
            if bids[bid, POINTS, outcome] != gain:  # under most scorings, all misses pay alike
                gain = bids[bid, POINTS, outcome]
                worth = _chance_with(view, prospects, gain) - standing.if_missed
                standing.at_stake = max(standing.at_stake, worth_per_unit(mover, gain, worth))
            bids[bid, WORTH, outcome] = worth
    for bid in range(len(bids)):
        for outcome in range(OUTCOMES):
            bids[bid, WORTH, outcome] = in_reward(standing, bids[bid, WORTH, outcome], 0)


@subkernel
def _chance_with(view: ViewRecord, prospects: Records, gain: float) -> float:
    odds = 0.0
    for seat in range(view.players):
        if seat != view.seat:
            odds += odds_against(prospects[seat], gain)
    chance: float = win_chance(odds)
    return chance
