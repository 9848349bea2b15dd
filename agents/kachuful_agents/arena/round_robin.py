"""Playing a tournament: each bot against each in duplicate, in one process or several."""

import atexit
import contextlib
import functools
import itertools
import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple

from kachuful_agents.arena.duplicate import MAX_DEALS, play_deals
from kachuful_agents.arena.standings import RoundRobin, Tournament
from kachuful_agents.arena.tally import Tally, read_measure
from kachuful_agents.bots import DEFAULT_TIMEOUT, Bot, BotError, BotLike, load_bot, open_bots
from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.rules import RulesLike, read_seed
from kachuful_env.support import quoted, whole_between

MAX_BOTS = 32
MAX_RULE_SETS = 32
MAX_WORKERS = 1024

# How one pair's deals are split into jobs; not by the workers, so that they change no result.
_FEWEST_DEALS = 64
_MOST_JOBS = 64


class _Job(NamedTuple):
    bot: str
    opponent: str
    rules: Rules
    seed: int
    deals: range


def tournament(
    bots: Sequence[BotLike],
    rules: RulesLike | Sequence[RulesLike] = None,
    *,
    deals: int = 1000,
    seed: int = 0,
    workers: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[float], None] | None = None,
    by: str = "margin",
) -> Tournament:
    """Evaluate each bot against each other one, on the same deals, under each rule set.

    Args:
        bots: Two or more, as `load_bot` takes them.
        rules: One rule set, or a list.
        deals: Matches to deal for each pair and rule set.
        seed: Decides the deals.
        workers: Processes to play in. Each loads the bots itself, so none may be a `Bot` object.
        timeout: The seconds that an outside program may take over a reply.
        progress: Is told the fraction done as play goes on.
        by: What to rank by: `margin`, or `win` for the share of wins.
    """
    entrants = _entrants(bots)
    rule_sets = _rule_sets(rules)
    by = read_measure(by)
    deals = whole_between("deals", deals, 2, MAX_DEALS)
    seed = read_seed(seed)
    workers = whole_between("workers", workers, 1, MAX_WORKERS)
    if workers > 1 and any(isinstance(bot, Bot) for bot in bots):
        raise KachufulError("a Bot object lives in this process, so it needs workers=1")

    pairs = list(itertools.permutations(entrants, 2))
    size = max(_FEWEST_DEALS, math.ceil(deals / _MOST_JOBS))
    # Every pair's first deals come first, so that a bot that can't play some rules fails early.
    jobs = [
        _Job(*pair, each, seed, range(deals)[start : start + size])
        for start, each, pair in itertools.product(range(0, deals, size), rule_sets, pairs)
    ]
    tallies = {each: {pair: Tally(each.players) for pair in pairs} for each in rule_sets}
    with contextlib.closing(_play_all(jobs, entrants, workers, timeout)) as played:
        for done, (job, tally) in enumerate(zip(jobs, played, strict=True), 1):
            tallies[job.rules][job.bot, job.opponent] += tally
            if progress:
                progress(done / len(jobs))
    names = tuple(entrants)
    rounds = tuple(RoundRobin._of(names, each, seed, tallies[each], by) for each in rule_sets)
    return Tournament(names, deals, seed, rounds, by)


def _entrants(bots: Sequence[BotLike]) -> dict[str, BotLike]:
    if isinstance(bots, str) or not 2 <= len(bots) <= MAX_BOTS:
        raise KachufulError(f"a tournament needs a list of 2 to {MAX_BOTS} bots")
    entrants: dict[str, BotLike] = {}
    for bot in bots:
        name = bot.name if isinstance(bot, Bot) else str(bot).strip()
        if name in entrants:
            raise KachufulError(f"{quoted(name)} is listed twice")
        entrants[name] = bot
    return entrants


def _rule_sets(rules: RulesLike | Sequence[RulesLike]) -> list[Rules]:
    listed: Sequence[Any] = rules if isinstance(rules, list | tuple) else [rules]
    if not 1 <= len(listed) <= MAX_RULE_SETS:
        raise KachufulError(f"a tournament needs 1 to {MAX_RULE_SETS} rule sets")
    rule_sets = list(map(load_rules, listed))
    if len(set(rule_sets)) < len(rule_sets):
        raise KachufulError("two of the rule sets are the same")
    return rule_sets


def _play_all(
    jobs: Sequence[_Job], entrants: Mapping[str, BotLike], workers: int, timeout: float
) -> Generator[Tally, None, None]:
    # Loaded here even when workers will play, so that a mistyped name fails at once.
    with contextlib.ExitStack() as stack:
        opened = open_bots(stack, list(entrants.values()), timeout)
        loaded = dict(zip(entrants, opened, strict=True))
        if workers == 1:
            for bot, opponent, rules, seed, deals in jobs:
                yield play_deals([loaded[bot], loaded[opponent]], rules, seed, deals)
            return
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker)
    try:
        yield from pool.map(functools.partial(_play_job, entrants, timeout), jobs)
    except BrokenProcessPool:
        raise BotError("a worker process died, perhaps out of memory; try fewer workers") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Let Ctrl-C end a worker at once, with no traceback, and so the end of its parent."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@functools.cache
def _workers_bot(bot: BotLike, timeout: float) -> Bot:
    loaded = load_bot(bot, timeout=timeout)
    atexit.register(loaded.close)
    return loaded


def _play_job(entrants: Mapping[str, BotLike], timeout: float, job: _Job) -> Tally:
    bot, opponent = (_workers_bot(entrants[name], timeout) for name in (job.bot, job.opponent))
    return play_deals([bot, opponent], job.rules, job.seed, job.deals)
