"""Measure a bot that plays to win against the bot file that it is to replace."""

import argparse
import functools
import logging
import math
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from kachuful_agents import Evaluation, evaluate, load_bot
from kachuful_env import BatchEnv, KachufulError, Rules, load_rules
from kachuful_env.engine import MAX_PLAYERS, Bools
from kachuful_env.rules import SCORINGS
from kachuful_env.support import cores

# Played for a cell at `--size 1`: at the standard table, 10,000 deals and 250.
CARDS_FOR_WINS = 4_480_000
CARDS_FOR_POINTS = 112_000
MATCHES_FOR_BIDS = 500
DECISIONS = 5e6
EXPLOIT_DEALS = 20_000

TABLES = {
    "standard": load_rules(),
    **{f"{players} players": load_rules(players=players) for players in (2, 3, 5, 7)},
    "traditional": load_rules("traditional"),
}
_FORMULAS = {
    "penalties": ("5 + bid", "-12 * off"),
    "squares": ("10 + bid^2", "-5 * off * (off + 1) / 2"),
    "over unlike under": ("10 * bid", "tricks if tricks > bid else -10 * bid"),
    "bonuses by hand size": ("5 * size if bid == 0 else 10 + bid * size", "0"),
}
"""Formulas for a made and a missed bid, which `random_scoring` can't draw at any scale."""
HELD_OUT = {
    label: load_rules(scoring={"if_made": if_made, "if_missed": if_missed})
    for label, (if_made, if_missed) in _FORMULAS.items()
}


class Cell(NamedTuple):
    bot: str
    opponent: str
    rules: Rules
    cards: int = CARDS_FOR_POINTS


Play = Callable[[list[Cell]], Iterator[Evaluation]]


def play_cell(cell: Cell, size: float, seed: int) -> Evaluation:
    logging.getLogger("kachuful").setLevel(logging.ERROR)  # untrained rules are the point here
    deals = max(round(size * cell.cards / cell.rules.players**2 / sum(cell.rules.hand_sizes)), 2)
    return evaluate(cell.bot, cell.opponent, cell.rules, deals=deals, seed=seed)


def line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def heading(*names: str) -> str:
    return f"\n{line(*names)}\n|---|{'--:|' * (len(names) - 1)}"


def margin(result: Evaluation) -> str:
    """In bold if the bot is clearly behind."""
    text = f"{result.margin:+.2f} ± {result.margin_ci95:.2f}"
    return f"**{text}**" if result.margin < -result.margin_ci95 else text


def wins(bot: str, old: str, play: Play) -> Iterator[str]:
    yield heading("among copies of the old bot", "matches won", "an even share", "margin", "deals")
    results = play([Cell(bot, old, rules, cards=CARDS_FOR_WINS) for rules in TABLES.values()])
    for (label, rules), result in zip(TABLES.items(), results, strict=True):
        share = f"{result.win_share:.2%} ± {100 * result.win_share_ci95:.2f}"
        yield line(label, share, f"{1 / rules.players:.2%}", margin(result), result.deals)


def points(bot: str, old: str, play: Play) -> Iterator[str]:
    cards = {"standard": CARDS_FOR_WINS, "2 players": CARDS_FOR_WINS // 4}
    cells = [Cell(f"{bot}:points", f"{old}:points", TABLES[t], cards=cards[t]) for t in cards]
    yield heading("for points, among copies of the old bot", "margin", "deals")
    for label, result in zip(cards, play(cells), strict=True):
        yield line(label, margin(result), result.deals)


def named(bot: str, old: str, play: Play) -> Iterator[str]:
    yield heading("for points, by players", *SCORINGS, "deals")
    for players in range(2, MAX_PLAYERS + 1):
        rule_sets = [load_rules(players=players, scoring=scoring) for scoring in SCORINGS]
        results = list(play([Cell(f"{bot}:points", f"{old}:points", rules) for rules in rule_sets]))
        yield line(players, *map(margin, results), results[0].deals)


def held_out(bot: str, old: str, play: Play) -> Iterator[str]:
    yield heading("for points, against", "heuristic", "the old bot", "deals")
    for label, rules in HELD_OUT.items():
        opponents = ("heuristic", f"{old}:points")
        cells = [Cell(f"{bot}:points", each, rules, 6 * CARDS_FOR_POINTS) for each in opponents]
        results = list(play(cells))
        yield line(label, *map(margin, results), results[0].deals)


def hopeless(bot: str, old: str, play: Play) -> Iterator[str]:
    yield heading("hopeless last bids in self-play", "the bot", "the old bot", "bids")
    for label, rules in {"standard": load_rules(), **HELD_OUT}.items():
        found = [hopeless_last_bids(each, rules) for each in (bot, old)]
        yield line(label, *(f"{each.mean():.1%}" for each in found), len(found[0]))


def hopeless_last_bids(name: str, rules: Rules) -> Bools:
    """For each last bid: whether the bot gave it under 2% of being made, and another over 20%."""
    bot = load_bot(name)
    env = BatchEnv(rules, MATCHES_FOR_BIDS, seed=0)
    found = []
    while len(rows := np.flatnonzero(~env.done)):
        views = env.views(rows)
        last = views[views.bidding & (views.arrays()["hands_left"] == 0)]
        if len(last):
            bids, _, values = bot.act_with_values(last)
            if values is None:
                raise KachufulError(f"{name}: has no values, by which a bid is judged hopeless")
            chosen = values.makes[np.arange(len(last)), bids]
            found.append((chosen < 0.02) & (values.makes.max(axis=1) > 0.2))
        env.play(bot.act(views), rows)
    return np.concatenate(found)


def best_response(bot: str, size: float, seed: int, init: str | None) -> Iterator[str]:
    from kachuful_train import exploit

    deals = max(round(size * EXPLOIT_DEALS), 2)
    budget = f"decisions={math.ceil(size * DECISIONS)}"
    found = exploit(bot, by="win", init=init, deals=deals, seed=seed, overrides=[budget])
    yield heading("a best response for wins", "matches won", "gain", "decisions", "deals")
    share = f"{found.final_win_share:.2%} ± {100 * found.final_win_share_ci95:.2f}"
    gain = f"{100 * found.win_gain:+.2f} ± {100 * found.win_gain_ci95:.2f}"
    yield line(f"from {found.init}", share, gain, f"{found.decisions:,}", deals)


def main() -> None:
    parts = {
        "wins": wins,
        "points": points,
        "named": named,
        "held-out": held_out,
        "hopeless": hopeless,
    }
    names = [*parts, "exploit"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="champion")
    parser.add_argument("--old", default="reference", help="the bot to compare it with")
    parser.add_argument("--size", type=float, default=1, help="times the usual deals and training")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--init", help="the best response's first weights, as `exploit` takes them")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    if not 0 < options.size <= 100:
        parser.error("--size must be above 0 and at most 100")

    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        sized = functools.partial(play_cell, size=options.size, seed=options.seed)
        play = functools.partial(pool.map, sized)
        for name in (name for name in options.only if name in parts):
            for text in parts[name](options.bot, options.old, play):
                print(text, flush=True)
    if "exploit" in options.only:
        print(*best_response(options.bot, options.size, options.seed, options.init), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except KachufulError as error:
        sys.exit(f"error: {error}")
