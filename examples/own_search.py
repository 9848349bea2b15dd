"""Write a search on sampled deals, and measure what it adds to the bot that plays them out."""

import argparse

import numpy as np
from numpy.typing import NDArray

from kachuful_agents import Bot, evaluate, load_bot, sample_deals
from kachuful_env import BatchEnv, ViewBatch


class Playouts(Bot):
    """Tries each legal move on the same deals, all weighted alike, and makes the best."""

    def __init__(self, bot: Bot, deals: int) -> None:
        self.bot = bot
        self.deals = deals

    def act(self, views: ViewBatch) -> NDArray[np.int64]:
        return np.array([self.best_move(views[row : row + 1]) for row in range(len(views))])

    def best_move(self, view: ViewBatch) -> int:
        moves = np.flatnonzero(view.legal())
        deals = sample_deals(view, self.deals)
        positions = BatchEnv.from_views(view, deals, reward="margin", skip_forced=True)
        env = positions.clone(np.tile(np.arange(self.deals), len(moves)))
        rewards = env.play(moves.repeat(self.deals)).rewards
        while len(rows := np.flatnonzero(~env.done)):
            rewards[rows] += env.play(self.bot.act(env.views(rows)), rows).rewards
        margins = rewards[:, view[0].seat].reshape(len(moves), self.deals)
        return int(moves[margins.mean(axis=1).argmax()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="heuristic")
    parser.add_argument("--samples", type=int, default=64, help="deals imagined for each move")
    parser.add_argument("--deals", type=int, default=100, help="to evaluate on")
    options = parser.parse_args()
    with load_bot(options.bot) as bot:
        result = evaluate(Playouts(bot, options.samples), bot, deals=options.deals)
    print(f"against {options.bot}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
