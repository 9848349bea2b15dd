"""Train on a reward of your own, and watch the run from Python."""

import argparse

import numpy as np

from kachuful_train import load_config, train


def made_bids(bids: np.ndarray, tricks: np.ndarray, *_: np.ndarray) -> np.ndarray:
    """One for a made bid, however small: a cautious player's reward."""
    return np.where(bids == tricks, 1.0, 0.0)


def report(metrics: dict[str, float]) -> None:
    print(f"{metrics['decisions']:,} decisions: {metrics['bids_made']:.0%} of bids made")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/own_reward")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    config = load_config("quick", ["decisions=1e6", *options.overrides])
    if result := train(config, options.out, reward=made_bids, on_metrics=report, quiet=True):
        for each in result.evaluations:
            print(f"against {each.opponent}: {each.margin:+.1f} ± {each.margin_ci95:.1f}")
            print(f"bids made: {each.bids_made:.0%} to its {each.opponent_bids_made:.0%}")


if __name__ == "__main__":  # each worker imports this file
    main()
