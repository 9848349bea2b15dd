"""Turning rules and seeds into the engine's records."""

import functools
import secrets
from typing import Any

import numpy as np

from kachuful_env.engine import NONE, TABLE, VIEW, Ints, Records, kernel, points
from kachuful_env.rules.options import Rules
from kachuful_env.support import KachufulError, quoted


def read_seed(seed: Any) -> int:
    """Fit a seed to the engine's 63 bits; None draws a fresh one."""
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise KachufulError(f"seed must be a whole number, 0 or more, not {quoted(seed)}")
    return int(seed) % 2**63


def new_view(rules: Rules) -> Records:
    """An array of one view that holds the rules and nothing else."""
    return np.frombuffer(bytearray(_blank_view(rules)), VIEW)


def new_table(rules: Rules) -> Records:
    """An array of one table that holds the rules, and is yet to be started."""
    return np.frombuffer(bytearray(_blank_table(rules)), TABLE)


def payoffs(rules: Rules, hand_size: int) -> Ints:
    """The points of a hand, as `[bid, tricks]`, each from 0 to `hand_size`."""
    table = np.empty((hand_size + 1, hand_size + 1), np.int64)
    _fill_payoffs(new_view(rules), table)
    return table


@kernel
def _fill_payoffs(views: Records, table: Ints) -> None:
    for bid, tricks in np.ndindex(table.shape):
        table[bid, tricks] = points(views[0], bid, tricks)


def _public_fields(rules: Rules) -> dict[str, int]:
    deck, scoring = rules.deck, rules.scoring_terms
    return scoring.to_dict() | {
        "zero_bid": scoring.made_zero,
        "players": rules.players,
        "suits": len(deck.suits),
        "ranks": len(deck.ranks),
        "copies": deck.copies,
        "hook": rules.hook,
    }


@functools.lru_cache(maxsize=256)
def _blank_view(rules: Rules) -> bytes:
    view = np.zeros(1, VIEW)
    for name, value in _public_fields(rules).items():
        view[name] = value
    return view.tobytes()


@functools.lru_cache(maxsize=4096)
def _blank_table(rules: Rules) -> bytes:
    table = np.zeros(1, TABLE)
    for name, value in _public_fields(rules).items():
        table[name] = value
    sizes = rules.hand_sizes
    trumps = [NONE if s == "none" else rules.deck.suits.index(s) for s in rules.trump_cycle]
    table["schedule"][0, : len(sizes)], table["schedule_length"] = sizes, len(sizes)
    table["trumps"][0, : len(trumps)], table["trumps_length"] = trumps, len(trumps)
    table["turn_up"] = rules.turn_up
    table["target_score"] = rules.target_score or NONE
    return table.tobytes()
