"""Duplicate evaluation: one bot against one or several others, on the same deals in every seat."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from kachuful_agents.arena.hand_numbers import HandLog
from kachuful_agents.arena.line_up import MEASURED, is_pool, line_up
from kachuful_agents.arena.seating import Seating
from kachuful_agents.arena.tally import Evaluation, Tally
from kachuful_agents.bots import Bot, BotLike, OpponentsLike, StatefulBot, open_bots
from kachuful_env import BatchEnv, KachufulError, Record, Rules, load_rules
from kachuful_env.engine import Ints
from kachuful_env.matches import MAX_NAME_LENGTH
from kachuful_env.rules import RulesLike, read_seed
from kachuful_env.support import expand, new_file, warning_once, whole_between

MAX_DEALS = 10_000_000
_TABLES = 2048
"""Tables played at once, which bounds the memory that any number of deals takes."""
_STATEFUL_TABLES = 128
"""The same when seats hold copies of a bot, which may be large."""


def evaluate(
    bot: BotLike,
    opponent: OpponentsLike,
    rules: RulesLike = None,
    *,
    deals: int = 1000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    record: str | Path | None = None,
) -> Evaluation:
    """Play `deals` matches, each once with `bot` in every seat and `opponent` in the others.

    A list of opponents shares those seats, in an order that changes from deal to deal. One that
    is longer than that is a pool: for each deal, each seat draws from it, by `seed` alone.
    `progress` is told the fraction done as play goes on. `record` is a new file for the matches.
    """
    rules = load_rules(rules)
    seed = read_seed(seed)
    deals = whole_between("deals", deals, 2, MAX_DEALS)
    listed: Sequence[Any] = opponent if isinstance(opponent, list | tuple) else [opponent]
    if not listed:
        raise KachufulError("opponent: the list is empty")
    with contextlib.ExitStack() as stack, warning_once():
        bots = open_bots(stack, [bot, *listed])
        file = None if record is None else stack.enter_context(new_file(expand(record)))
        tally = play_deals(bots, rules, seed, range(deals), progress, file)
        itself = all(each is bots[MEASURED] for each in bots)
        return tally.result([each.name for each in bots], rules, seed, itself)


def play_deals(
    bots: Sequence[Bot],
    rules: Rules,
    seed: int,
    deals: range,
    progress: Callable[[float], None] | None = None,
    file: BinaryIO | None = None,
) -> Tally:
    """Play the numbered matches with the first bot in every seat, and record them in `file`."""
    players = rules.players
    has_memory = any(isinstance(bot, StatefulBot) for bot in bots)
    chunk = (_STATEFUL_TABLES if has_memory else _TABLES) // players
    tally = Tally(players)
    for start in range(0, len(deals), chunk):
        numbers = np.array(deals[start : start + chunk])
        places = _merged(bots, players)[line_up(numbers, players, len(bots) - 1, seed)]
        env = BatchEnv(rules, len(places), seed=seed, skip_forced=True, record=file is not None)
        env.reset(matches=np.repeat(numbers, players))
        for done in _play(bots, env, places, tally):
            if progress:
                progress((start + done * len(numbers)) / len(deals))
        if file is not None:
            for row, seated in enumerate(places):
                names = [bots[place].name[:MAX_NAME_LENGTH] for place in seated]
                file.write(Record(env.match(row), names).to_text().encode())
    return tally


def _merged(bots: Sequence[Bot], players: int) -> Ints:
    """The place that each bot plays under. In a pool a repeat is only a weight on the first."""
    if not is_pool(players, len(bots) - 1):
        return np.arange(len(bots))
    pool = [id(bot) for bot in bots[1:]]
    return np.array([MEASURED, *(1 + pool.index(each) for each in pool)])


def _play(bots: Sequence[Bot], env: BatchEnv, places: Ints, tally: Tally) -> Iterator[float]:
    """Play out every table into `tally`, with `bots` in `places`, yielding the fraction done."""
    (rules,) = env.rule_sets
    tables = np.arange(len(env))
    measured_seats = (places == MEASURED).argmax(axis=1)
    seating = Seating(env)
    seating.seat(bots, places, tables)
    log = HandLog(len(env), rules)

    all_tricks = len(env) * sum(rules.hand_sizes)
    played = 0
    while not env.done.all():
        for place, bot in enumerate(bots):
            rows = np.flatnonzero((places[tables, env.turn] == place) & ~env.done)
            if len(rows):
                dealers = env.dealer[rows]
                step = seating.take_turns(bot, rows)
                margins = tally.add_hands(step, measured_seats[rows], dealers)
                log.add(rows[step.hand_size > 0], margins)
                played += int(step.hand_size.sum())
        yield env.done.mean() if rules.target_score else played / all_tricks
    tally.add_matches(env, places, len(bots))
    tally.hand_sums.append(log.sums())
