"""Measure what search gains over the bot that it is built on, and its time for a move."""

import argparse
import itertools
import time

import numpy as np

from kachuful_agents import Bot, evaluate, load_bot
from kachuful_agents.arena import half_width
from kachuful_env import Match

ROUND = 2
"""Deals for each seed. Rounds go on until the time is spent, whatever they have shown."""


def move_times(search: Bot) -> list[float]:
    """The CPU milliseconds of each move with a choice in one match, asked one view at a time."""
    match, times = Match(seed=0), []
    while not match.over:
        view, start = match.view(), time.process_time()
        match.move(search.move(view).value)
        if len(view.legal_moves) > 1:
            times.append(1000 * (time.process_time() - start))
    return times


def row(name: str, samples: int, seconds: float) -> str:
    with load_bot(name) as bot, load_bot(f"search:{name}:{samples}") as search:
        evaluate(search, bot, {"schedule": [2]}, deals=2)  # so that compiling is not timed
        end, times, rounds = time.process_time() + seconds, move_times(search), []
        for seed in itertools.count(1000):
            rounds.append(evaluate(search, bot, deals=ROUND, seed=seed))
            if time.process_time() > end:
                break
    margins = np.concatenate([each.deal_margins for each in rounds])
    wins = np.concatenate([each.deal_wins for each in rounds])
    return (
        f"| `{name}` | {margins.mean():+.1f} ± {half_width(margins):.1f} "
        f"| {np.mean(wins):.1%} ± {half_width(wins):.1%} | {len(margins):,} "
        f"| {np.mean(times):.0f} ms | {max(times):.0f} ms |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="*", default=["champion", "medium"])
    parser.add_argument("--samples", type=int, default=64, help="the N of search:BOT:N")
    parser.add_argument("--seconds", type=float, default=85, help="of one core, for each bot")
    options = parser.parse_args()
    print("| BOT | Margin among copies of BOT | Win share | Deals | Mean move | Slowest move |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.bots:
        print(row(name, options.samples, options.seconds), flush=True)


if __name__ == "__main__":
    main()
