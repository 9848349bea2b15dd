"""Train on from the champion for a house rule, and see what that gained."""

import argparse

from kachuful_train import load_config, train

CONFIG = {
    "init": "champion",
    "decisions": 2_000_000,
    # No hook, a flat 5 for a made bid, and 3 off for each trick over or under.
    "rules": {"hook": False, "scoring": {"made": 5, "per_miss": 3}},
    # Gentler than a run from nothing, so as not to undo what the champion knows.
    "ppo": {"learning_rate": {"start": 5e-4, "end": 0}, "entropy": 0.02},
    "evaluation": {"baselines": ["champion:points"], "every": 500_000},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/house_rule")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    if result := train(load_config(CONFIG, options.overrides), options.out):
        for each in result.evaluations:
            print(f"against {each.opponent}: {each.margin:+.1f} ± {each.margin_ci95:.1f}")


if __name__ == "__main__":  # each worker imports this file
    main()
