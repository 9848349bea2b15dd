"""Measure a bot against the baselines at many kinds of table, and print the model card's table."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from importlib import resources

from kachuful_agents import evaluate
from kachuful_env import Rules, load_rules

OPPONENTS = ("heuristic", "montecarlo")
TABLES = {
    **{f"{players} players": load_rules(players=players) for players in (2, 3, 4, 5, 7, 10, 16)},
    "traditional": load_rules("traditional"),
    "hook off": load_rules(hook=False),
    "two decks, eight suits": load_rules(decks=2, extra_suits="stars, moons, crowns, towers"),
    "Blob": load_rules(str(resources.files("kachuful_train.configs") / "rules/blob.yaml")),
}
EFFORT = {10: 2, 16: 6}
"""By players: times the usual cards. Hands so short leave little to skill, so margins are small."""


def cell(bot: str, opponent: str, rules: Rules, cards: int, seed: int) -> str:
    """A margin over as many deals as hold about `cards` cards, times the table's `EFFORT`."""
    cards *= EFFORT.get(rules.players, 1)
    deals = max(cards // (rules.players**2 * sum(rules.hand_sizes)), 2)
    result = evaluate(bot, opponent, rules, deals=deals, seed=seed)
    return f"{result.margin:+.1f} ± {result.margin_ci95:.1f} ({deals})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="champion")
    parser.add_argument("--cards", type=int, default=150_000, help="played for most cells")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()

    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        rows = {
            label: [
                pool.submit(cell, options.bot, opponent, rules, options.cards, options.seed)
                for opponent in OPPONENTS
            ]
            for label, rules in TABLES.items()
        }
        print(f"| margin (deals) | {' | '.join(OPPONENTS)} |\n|---|--:|--:|")
        for label, cells in rows.items():
            print(f"| {label} | {' | '.join(each.result() for each in cells)} |", flush=True)


if __name__ == "__main__":
    main()
