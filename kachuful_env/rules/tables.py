"""Turning rules and seeds into the engine's records."""

import functools
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from kachuful_env.engine import NONE, TABLE, VIEW, Ints, Records, kernel, points
from kachuful_env.rules.formulas import Formulas, work_out
from kachuful_env.rules.options import Rules
from kachuful_env.support import KachufulError, quoted


def read_seed(seed: Any) -> int:
    """Fit a seed to the engine's 63 bits; None draws a fresh one."""
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise KachufulError(f"seed must be a whole number, 0 or more, not {quoted(seed)}")
    return int(seed) % 2**63


def new_view(rules: Rules, hand_size: int) -> Records:
    """An array of one view that holds the rules for a hand of this size, and nothing else."""
    return np.frombuffer(bytearray(_blank_view(rules, hand_size)), VIEW)


def new_tables(rule_sets: Sequence[Rules]) -> tuple[Records, Ints]:
    """A table for each rule set, yet to be started, and the `payoffs` that dealing them takes."""
    tables = np.frombuffer(bytearray().join(map(_blank_table, rule_sets)), TABLE)
    worked_out: list[Ints] = [np.zeros(0, np.int32)]
    start = 0
    for index, rules in enumerate(rule_sets):
        tables["rules_index"][index] = index
        if isinstance(rules.scoring, Formulas):
            worked_out.append(work_out(rules.scoring, frozenset(rules.hand_sizes)))
            tables["payoffs_start"][index] = start
            start += len(worked_out[-1])
    return tables, np.concatenate(worked_out)


def set_payoff(view: Records, cells: Sequence[int] | Ints) -> None:
    """Have a view score its hand by these points, listed by bid and then by tricks."""
    view["has_payoff"] = True
    view["payoff"][0, : len(cells)] = cells


def payoffs(rules: Rules, hand_size: int) -> Ints:
    """The points of a hand, as `[bid, tricks]`, each from 0 to `hand_size`."""
    return payoffs_of(new_view(rules, hand_size))


def payoffs_of(view: Records) -> Ints:
    """The points of a view's hand, as `[bid, tricks]`."""
    counts = view["hand_size"][0] + 1
    table = np.empty((counts, counts), np.int64)
    _fill_payoffs(view, table)
    return table


@kernel
def _fill_payoffs(views: Records, table: Ints) -> None:
    for bid, tricks in np.ndindex(table.shape):
        table[bid, tricks] = points(views[0], bid, tricks)


def _public_fields(rules: Rules) -> dict[str, int]:
    deck = rules.deck
    scoring = {"has_payoff": 1}
    if not isinstance(rules.scoring, Formulas):
        scoring = rules.scoring_terms.to_dict() | {"zero_bid": rules.scoring_terms.made_zero}
    return scoring | {
        "players": rules.players,
        "suits": len(deck.suits),
        "ranks": len(deck.ranks),
        "copies": deck.copies,
        "must_trump": rules.must_trump,
        "highest_bid_leads": rules.first_lead == "highest_bid",
    }


@functools.lru_cache(maxsize=256)
def _blank_view(rules: Rules, hand_size: int) -> bytes:
    view = np.zeros(1, VIEW)
    for name, value in _public_fields(rules).items():
        view[name] = value
    view["hand_size"] = hand_size
    view["hook"] = rules.hook_applies(hand_size)
    if isinstance(rules.scoring, Formulas):
        set_payoff(view, work_out(rules.scoring, frozenset([hand_size]))[-((hand_size + 1) ** 2) :])
    return view.tobytes()


@functools.lru_cache(maxsize=2048)
def _blank_table(rules: Rules) -> bytes:
    table = np.zeros(1, TABLE)
    for name, value in _public_fields(rules).items():
        table[name] = value
    sizes = rules.hand_sizes
    trumps = [NONE if s == "none" else rules.deck.suits.index(s) for s in rules.trump_cycle]
    table["schedule"][0, : len(sizes)] = sizes
    table["schedule_length"] = len(sizes)
    table["trumps"][0, : len(trumps)] = trumps
    table["trumps_length"] = len(trumps)
    table["hook_from"] = rules.hook_from if rules.hook else NONE
    table["turn_up"] = rules.turn_up
    table["target_score"] = rules.target_score or NONE
    return table.tobytes()
