"""Measure the speed of the network and of a searched move, and price what search gains."""

import argparse
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kachuful_agents import Bot, load_bot, regret
from kachuful_agents.arena import Seating, half_width
from kachuful_agents.bots import DEFAULT_DEALS, model_of
from kachuful_agents.search import Budget, Measure, Search
from kachuful_env import BatchEnv, ViewBatch

BUDGETS = (16, 64, 256)
HANDS: dict[str, dict[str, object]] = {"1 to 7 cards": {}, "13 cards": {"schedule": [13]}}
SEED = 1900


def positions(rules: dict[str, object], count: int) -> ViewBatch:
    """Views with a choice, picked at random from matches between champions."""
    bot = load_bot("champion")
    env = BatchEnv(rules, count // 20 + 5, seed=SEED, skip_forced=True)
    views = []
    while len(rows := np.flatnonzero(~env.done)):
        turn = env.views(rows)
        views += list(turn)
        env.play(bot.act(turn), rows)
    return ViewBatch.of(views)[np.random.default_rng(SEED).permutation(len(views))[:count]]


def seconds(call: Callable[..., object], argument: object) -> float:
    start = time.process_time()
    call(argument)
    return time.process_time() - start


def network() -> None:
    views = positions({}, 2048)
    fast = load_bot("champion")
    graph = load_bot("champion")
    vars(graph)["_network"] = None  # as for a file that someone else wrote
    differing = (fast.act(views) != graph.act(views)).sum()
    rounds = [(seconds(fast.act, views), seconds(graph.act, views)) for _ in range(15)]
    ours, theirs = np.median(rounds, axis=0) / len(views) * 1e6
    print(f"A view takes {ours:.1f} µs by the kernels and {theirs:.1f} µs by the graph,")
    print(f"a ratio of {theirs / ours:.1f}. Their moves differ in {differing} of {len(views)}.")


def moves(bot: Bot, count: int) -> None:
    print("| Hands | Moves timed | Mean | Mean with `values` | Slowest with `values` |")
    print("|---|--:|--:|--:|--:|")
    for label, rules in HANDS.items():
        views = positions(rules, count)
        bot.act_with_values(views[:20])  # so that compiling is not timed
        plain = [seconds(bot.act, views[row : row + 1]) for row in range(count)]
        valued = [seconds(bot.move, view) for view in views]
        figures = (np.mean(plain), np.mean(valued), max(valued))
        print(f"| {label} | {count} |", *(f"{1000 * each:.0f} ms |" for each in figures))
    print(f"The process peaked at {resource.getrusage(0).ru_maxrss / 1024:.0f} MB.")


def budgets(matches: int, picture: Path) -> None:
    gains = []
    for deals in BUDGETS:
        gains.append(regret("reference:points", matches=matches, deals=deals, seed=SEED).total)
        print(f"{deals} deals gain {gains[-1].points:+.2f} ± {gains[-1].ci95:.2f}", flush=True)

    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="N, the most deals for a move")
    points = [each.points for each in gains]
    axes.errorbar(BUDGETS, points, [each.ci95 for each in gains], marker="o", capsize=4)
    axes.set_xticks(BUDGETS, map(str, BUDGETS))
    axes.minorticks_off()
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_ylabel("points gained per match")
    axes.set_title(f"Search over reference:points, priced on {matches} matches")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=120)


def price_match(bots: list[Bot], own: Bot, match: int) -> float:
    """What the first bot's moves gain over those of `own`, in one seat among the second."""
    env = BatchEnv(tables=1, seed=SEED, skip_forced=True)
    env.reset(matches=[match])
    table = np.array([0])
    places = np.roll([0, 1, 1, 1], match)
    models = [model_of(bots[place] if place else own) for place in places]
    seating = Seating(env)
    seating.seat(bots, places[None], table)

    gain = 0.0
    while not env.done[0]:
        place = places[env.turn[0]]
        position = env.views()
        chosen = seating.moves(bots[place], table)
        if place == 0 and (usual := own.act(position)[0]) != chosen[0]:
            pricing = Search(position, models, Budget(DEFAULT_DEALS), SEED, for_margin=True)
            gain += pricing.gain(Measure.MARGIN, chosen[0], usual).mean
        seating.play(chosen, table)
    return gain


def rivals(rival: str, matches: int) -> None:
    bots = [load_bot("master:points"), load_bot(rival)]
    own = load_bot("champion:points")
    gains = np.array([price_match(bots, own, match) for match in range(matches)])
    print(f"Among {rival}, master gains {gains.mean():+.2f} ± {half_width(gains):.2f} a match.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["network", "moves", "budgets", "rivals"])
    parser.add_argument("--bot", default="master", help="whose moves to time")
    parser.add_argument("--moves", type=int, default=200, help="to time, for each size of hand")
    parser.add_argument("--matches", type=int, default=50, help="to price")
    parser.add_argument("--rival", default="heuristic", help="among whom to price master's moves")
    parser.add_argument("--picture", type=Path, default=Path("search.png"))
    options = parser.parse_args()
    if options.part == "network":
        network()
    elif options.part == "moves":
        moves(load_bot(options.bot), options.moves)
    elif options.part == "rivals":
        rivals(options.rival, options.matches)
    else:
        budgets(options.matches, options.picture)


if __name__ == "__main__":
    main()
