"""Standings for training hands: totals to begin from, and the chance of winning at their end."""

import math

import torch
from torch import Tensor

from kachuful_agents.features import (
    TABLE_FACTS,
    find_match_facts,
    match_noise,
    point_scale,
    win_chance,
)
from kachuful_env import BatchEnv
from kachuful_env.engine import (
    NONE,
    Floats,
    Ints,
    Records,
    each,
    fraction,
    mix,
    parallel_kernel,
    points,
    scratch,
    subkernel,
)
from kachuful_env.envs import table_records
from kachuful_train.features.arrays import as_array, as_tensor
from kachuful_train.features.tokens import starts

HIDDEN_SHARE = 0.25
"""Of the hands, played for the margin with no standings, as a front end may ask of the bot."""

_MADE_SHARE = 0.6


def draw_standings(env: BatchEnv) -> None:
    """Give each table, which is at one hand of a match, totals such as earlier hands might."""
    _draw_standings(table_records(env))


def final_chances(env: BatchEnv) -> Tensor:
    """For every seat of finished hands, its chance of winning the match; 0 with no standings."""
    players = as_tensor(env.players)
    chances = torch.zeros(int(players.sum()), device=players.device)
    _fill_chances(table_records(env), as_array(starts(players)), as_array(chances))
    return chances


@parallel_kernel
def _draw_standings(tables: Records) -> None:
    for row in each(len(tables)):
        table = tables[row]
        key = mix(table.key, -3)
        if fraction(key) < HIDDEN_SHARE:
            table.hands_left = NONE
        if table.hands_left == NONE:
            continue
        for number in range(table.hand_number):
            # This hand's payoffs stand for the earlier ones', and so bound their size.
            size = min(table.schedule[number], table.hand_size)
            for seat in range(table.players):
                bid = 0
                for _ in range(size):
                    key = mix(key, 0)
                    bid += fraction(key) * table.players < 1
                key = mix(key, 0)
                table.scores[seat] += points(table, bid, _draw_tricks(bid, size, key))


@subkernel
def _draw_tricks(bid: int, size: int, key: int) -> int:
    """The bid is made, or else missed by one trick."""
    if fraction(key) <= _MADE_SHARE:
        return bid
    goes_over = bid == 0 or (bid < size and key & 1 == 1)
    return bid + 1 if goes_over else bid - 1


@parallel_kernel
def _fill_chances(tables: Records, first: Ints, chances: Floats) -> None:
    facts = scratch(1, TABLE_FACTS)
    for row in each(len(tables)):
        table = tables[row]
        if table.hands_left != NONE:
            scale = point_scale(table, True)
            find_match_facts(table, scale, facts[0])
            noise = match_noise(facts[0], 0) * scale.unit
            for seat in range(table.players):
                odds = 0.0
                for other in range(table.players):
                    if other != seat:
                        gap = table.scores[other] - table.scores[seat]
                        odds += math.exp(min(gap / noise, 30.0))
                chances[first[row] + seat] = win_chance(odds)
