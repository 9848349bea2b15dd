"""Set a bot's values beside what then happens in self-play, in each tenth of their range."""

import argparse
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kachuful_agents import Bot, BotError, load_bot
from kachuful_agents.arena import half_width
from kachuful_env import BatchEnv, KachufulError, Rules, load_rules
from kachuful_env.engine import Floats, Ints
from kachuful_env.support import parse_yaml, whole_between

STRAY_CHANCE = 0.15
"""Of passing over the bot's move for another, until that has happened once in the hand."""


class Forecasts(NamedTuple):
    """One kind of value, at each of many decisions."""

    match: Ints
    expected: Floats
    observed: Floats


def self_play(bot: Bot, rules: Rules, matches: int, seed: int, stray: bool) -> dict[str, Forecasts]:
    """The values of the bot's own moves; or with `stray`, of moves that it would not have made."""
    env = BatchEnv(rules, matches, seed=seed, skip_forced=True)
    rng = np.random.default_rng(seed)
    points, made = np.zeros((2, matches, len(rules.hand_sizes), rules.players))
    hands = np.zeros(matches, int)
    strayed = np.zeros(matches, bool)
    noted = []
    while len(rows := np.flatnonzero(~env.done)):
        views = env.views(rows)
        each = np.arange(len(rows))
        moves, _, values = bot.act_with_values(views)
        if values is None:
            raise BotError(f"{bot.name}: has no values")
        kept = np.ones(len(rows), bool)
        if stray:
            kept = ~strayed[rows] & (rng.random(len(rows)) < STRAY_CHANCE)
            draws = views.legal() * rng.uniform(1, 2, values.points.shape)
            draws[each, moves] = 0
            moves = np.where(kept, draws.argmax(axis=1), moves)
            strayed[rows[kept]] = True
        expected = values.points[each, moves], values.makes[each, moves], values.win
        noted.append(np.array([rows, hands[rows], env.turn[rows], *expected])[:, kept])

        step = env.play(moves, rows)
        ended = step.hand_size > 0
        at = rows[ended], hands[rows[ended]]
        points[at] = step.rewards[ended]
        made[at] = (step.bids == step.tricks)[ended]
        hands[rows[ended]] += 1
        strayed[rows[ended]] = False

    notes = np.hstack(noted)
    match, hand, seat = notes[:3].astype(int)
    expected_points, chance_to_make, chance_to_win = notes[3:]
    winners = env.scores == env.scores.max(axis=1, keepdims=True)
    wins = winners / winners.sum(axis=1, keepdims=True)
    found = {
        "points": Forecasts(match, expected_points, points[match, hand, seat]),
        "makes": Forecasts(match, 100 * chance_to_make, 100 * made[match, hand, seat]),
    }
    if not stray and chance_to_win.min() >= 0:
        found["win"] = Forecasts(match, 100 * chance_to_win, 100 * wins[match, seat])
    return found


def table(title: str, forecasts: Forecasts, edges: Floats) -> Iterator[str]:
    yield f"\n| {title} | decisions | expected | observed | bias |\n|---|--:|--:|--:|--:|"
    tenths = np.digitize(forecasts.expected, edges[1:-1])
    for tenth in np.unique(tenths):
        label = f"{edges[tenth]:.3g} to {edges[tenth + 1]:.3g}"
        yield row(label, Forecasts(*(each[tenths == tenth] for each in forecasts)))
    yield row("all", forecasts)


def row(label: str, forecasts: Forecasts) -> str:
    """The decisions of a match share its luck, so the interval is over matches."""
    match, expected, observed = forecasts
    errors = expected - observed
    _, group = np.unique(match, return_inverse=True)
    sums = np.bincount(group, errors - errors.mean())
    spread = half_width(sums) * len(sums) / len(errors) if len(sums) > 1 else np.inf
    means = f"{expected.mean():.1f} | {observed.mean():.1f}"
    return f"| {label} | {len(errors):,} | {means} | {errors.mean():+.1f} ± {spread:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="champion")
    parser.add_argument("--rules", default="standard", help="a preset, a file or {players: 5}")
    parser.add_argument("--matches", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()

    rules = load_rules(parse_yaml(options.rules, "--rules"))
    matches = whole_between("--matches", options.matches, 2, 100_000)
    if rules.target_score:
        raise KachufulError("--rules: a match to a target score gives no standings; leave it out")
    with load_bot(options.bot) as bot:
        for stray, moves in (False, "its moves"), (True, "other moves"):
            for name, forecasts in self_play(bot, rules, matches, options.seed, stray).items():
                if name == "points":
                    edges = np.histogram_bin_edges(forecasts.expected, 10)
                    unit = "a hand"
                else:
                    edges = np.linspace(0.0, 100, 11)
                    unit = "%"
                print(*table(f"`{name}`, {unit}, {moves}", forecasts, edges), sep="\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except KachufulError as error:
        sys.exit(f"error: {error}")
