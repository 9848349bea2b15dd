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

from kachuful_agents import Bot, Evaluation, evaluate, load_bot
from kachuful_env import KachufulError, Rules, ViewBatch, load_rules
from kachuful_env.engine import MAX_PLAYERS, Ints
from kachuful_env.rules import SCORINGS
from kachuful_env.support import cores
from kachuful_env.views import view_records

# Played for a cell at `--size 1`: at the standard table, 10,000 deals and 250.
CARDS_FOR_WINS = 4_480_000
CARDS_FOR_POINTS = 112_000
DECISIONS = 5e6
EXPLOIT_DEALS = 20_000

TABLES = {
    "standard": load_rules(),
    **{f"{players} players": load_rules(players=players) for players in (3, 5, 7)},
    "traditional": load_rules("traditional"),
}
HELD_OUT = {
    "penalties": ("5 + bid", "-12 * off"),
    "squares": ("10 + bid^2", "-5 * off * (off + 1) / 2"),
    "over unlike under": ("10 * bid", "tricks if tricks > bid else -10 * bid"),
    "bonuses by hand size": ("5 * size if bid == 0 else 10 + bid * size", "0"),
}
"""Formulas for a made and a missed bid, which `random_scoring` can't draw at any scale."""


class AssumingScoring(Bot):
    """A bot that plays as if under a named scoring, whatever the real one is."""

    def __init__(self, bot: Bot, scoring: str) -> None:
        self.bot = bot
        self.terms = SCORINGS[scoring]

    def act(self, views: ViewBatch) -> Ints:
        copies = views.take(np.arange(len(views)))
        fields = self.terms.to_dict() | {"zero_bid": self.terms.made_zero, "has_payoff": 0}
        for name, value in fields.items():
            view_records(copies)[name] = value
        return self.bot.act(copies)


class Cell(NamedTuple):
    bot: str
    opponent: str
    rules: Rules
    assumed: str | None = None
    """The scoring that the opponent assumes, if not the real one."""
    cards: int = CARDS_FOR_POINTS


Play = Callable[[list[Cell]], Iterator[Evaluation]]


def play_cell(cell: Cell, size: float, seed: int) -> Evaluation:
    logging.getLogger("kachuful").setLevel(logging.ERROR)  # untrained rules are the point here
    deals = max(round(size * cell.cards / cell.rules.players**2 / sum(cell.rules.hand_sizes)), 2)
    with load_bot(cell.opponent) as opponent:
        seated = AssumingScoring(opponent, cell.assumed) if cell.assumed else opponent
        return evaluate(cell.bot, seated, cell.rules, deals=deals, seed=seed)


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
    (result,) = play([Cell(f"{bot}:points", old, load_rules(), cards=CARDS_FOR_WINS // 2)])
    yield heading("for points, among copies of the old bot", "margin", "deals")
    yield line("standard", margin(result), result.deals)


def named(bot: str, old: str, play: Play) -> Iterator[str]:
    yield heading("for points, by players", *SCORINGS, "deals")
    for players in range(2, MAX_PLAYERS + 1):
        rule_sets = [load_rules(players=players, scoring=scoring) for scoring in SCORINGS]
        results = list(play([Cell(f"{bot}:points", old, rules) for rules in rule_sets]))
        yield line(players, *map(margin, results), results[0].deals)


def held_out(bot: str, old: str, play: Play) -> Iterator[str]:
    """Of the four named scorings that an opponent may assume, each cell shows its best."""
    bot = f"{bot}:points"
    assuming = [f"{who}, assuming a named scoring" for who in ("the old bot", "the same bot")]
    yield heading("for points, against", "heuristic", "montecarlo", *assuming, "deals")
    for label, (if_made, if_missed) in HELD_OUT.items():
        rules = load_rules(scoring={"if_made": if_made, "if_missed": if_missed})
        cells = [*map(margin, play([Cell(bot, o, rules) for o in ("heuristic", "montecarlo")]))]
        for opponent in old, bot:
            results = play([Cell(bot, opponent, rules, scoring) for scoring in SCORINGS])
            by_scoring = dict(zip(SCORINGS, results, strict=True))
            best = min(by_scoring, key=lambda scoring: by_scoring[scoring].margin)
            cells.append(f"{margin(by_scoring[best])} (`{best}`)")
        yield line(label, *cells, by_scoring[best].deals)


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
    parts = {"wins": wins, "points": points, "named": named, "held-out": held_out}
    names = [*parts, "exploit"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="champion")
    parser.add_argument("--old", required=True, help="the bot to compare it with")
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
