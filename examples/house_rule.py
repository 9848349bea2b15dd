"""Train on from the champion for a house rule, and see what that gained."""

import argparse

from kachuful_train import load_config, train

CONFIG = {
    "init": "builtin:champion",
    "decisions": 2_000_000,
    # No hook, a flat 5 for a made bid, and 3 off for each trick over or under.
    "rules": {"hook": False, "scoring": {"made": 5, "per_miss": 3}},
    "evaluation": {"every": 500_000},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/house_rule")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    result = train(load_config(CONFIG, options.overrides), options.out)
    if result and result.against_start:
        # The run plays to win, as the champion does, so it is judged by its wins.
        lead, interval = result.against_start.lead(result.by)
        print(f"against champion: {lead:+.1f} ± {interval:.1f} wins per 100 matches")


if __name__ == "__main__":  # each worker imports this file
    main()
