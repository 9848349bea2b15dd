"""Duplicate evaluation: one bot against copies of another, on the same deals in every seat."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from kachuful_agents.arena.tally import Evaluation, Tally
from kachuful_agents.bots import Bot, BotError, BotLike, load_bot
from kachuful_env import BatchEnv, KachufulError, Record, Rules, Step, load_rules
from kachuful_env.engine import Ints
from kachuful_env.matches import MAX_NAME_LENGTH
from kachuful_env.rules import RulesLike, read_seed
from kachuful_env.support import expand, new_file, whole_between

MAX_DEALS = 10_000_000
_TABLES = 2048
"""Tables played at once, which bounds the memory that any number of deals takes."""


def evaluate(
    bot: BotLike,
    opponent: BotLike,
    rules: RulesLike = None,
    *,
    deals: int = 1000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    record: str | Path | None = None,
) -> Evaluation:
    """Play `deals` matches, each once with `bot` in every seat and `opponent` in the others.

    `progress` is told the fraction done as play goes on. `record` is a new file for the matches.
    """
    rules, seed = load_rules(rules), read_seed(seed)
    deals = whole_between("deals", deals, 2, MAX_DEALS)
    with contextlib.ExitStack() as stack:
        first, second = (
            each if isinstance(each, Bot) else stack.enter_context(load_bot(each))
            for each in (bot, opponent)
        )
        file = None if record is None else stack.enter_context(new_file(expand(record)))
        tally = play_deals(first, second, rules, seed, range(deals), progress, file)
        return tally.result(first.name, second.name, rules, seed)


def play_deals(
    bot: Bot,
    opponent: Bot,
    rules: Rules,
    seed: int,
    deals: range,
    progress: Callable[[float], None] | None = None,
    file: BinaryIO | None = None,
) -> Tally:
    """Play the numbered matches from every seat, and write their records to `file`."""
    players = rules.players
    tally, chunk = Tally(players), _TABLES // players
    for start in range(0, len(deals), chunk):
        numbers = np.array(deals[start : start + chunk])
        seats = np.tile(np.arange(players), len(numbers))
        env = BatchEnv(rules, len(seats), seed=seed, skip_forced=True, record=file is not None)
        env.reset(matches=np.repeat(numbers, players))
        for done in _play(bot, opponent, env, seats, tally):
            if progress:
                progress((start + done * len(numbers)) / len(deals))
        if file is not None:
            for row, seat in enumerate(seats):
                names = [opponent.name[:MAX_NAME_LENGTH]] * players
                names[seat] = bot.name[:MAX_NAME_LENGTH]
                file.write(Record(env.match(row), names).to_text().encode())
    return tally


def _play(bot: Bot, opponent: Bot, env: BatchEnv, seats: Ints, tally: Tally) -> Iterator[float]:
    """Play every table out into `tally`, with `bot` in `seats`, yielding the fraction done."""
    (rules,) = env.rule_sets
    cards, played = len(env) * sum(rules.hand_sizes), 0
    while not env.done.all():
        for player, is_its_seat in ((bot, np.equal), (opponent, np.not_equal)):
            rows = np.flatnonzero(is_its_seat(env.turn, seats) & ~env.done)
            if len(rows):
                dealers = env.dealer[rows]
                step = take_turns(player, env, rows)
                tally.add_hands(step, seats[rows], dealers)
                played += int(step.hand_size.sum())
        yield env.done.mean() if rules.target_score else played / cards
    tally.add_matches(env, seats)


def take_turns(bot: Bot, env: BatchEnv, rows: Ints) -> Step:
    """Have a bot move at some tables, and blame it by name for an illegal move."""
    try:
        return env.play(bot.act(env.views(rows)), rows)
    except BotError:
        raise
    except KachufulError as error:
        raise BotError(f"{bot.name}: played illegally: {error}") from None
