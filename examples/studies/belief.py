"""Ask whether learning to guess the rivals' cards makes a bot stronger, over several seeds."""

import argparse
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kachuful_train import sweep

sys.path.insert(0, str(Path(__file__).parents[1]))
from rivals_cards import Guesser, cards_held, guessing_error  # type: ignore[import-not-found]

WEIGHTS = [0, 1, 10]
"""Of the head's loss. The first is the control: the same network, whose head learns nothing."""
SETTINGS = ["decisions=1e6", "evaluation={baselines: [reference], final_deals: 1000}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/belief"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    variants = sweep(
        "quick",
        options.out,
        {"ppo.loss_weights.cards": WEIGHTS},
        overrides=[*SETTINGS, *options.overrides],
        seeds=options.seeds,
        network=Guesser,
        targets={"held": cards_held},
        losses={"cards": guessing_error},
    )
    control, *others = variants
    print(f"against {control.reference}: {control.margin:+.2f} ± {control.margin_ci95:.2f}")

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot()
    for place, variant in enumerate(others):
        gain, reach = variant.gain_over(control)
        print(f"{variant.name} gains {gain:+.2f} ± {reach:.2f}")
        by_seed = np.subtract(variant.margins, control.margins)
        axes.errorbar(place, gain, reach, fmt="o", color="C0", capsize=4)
        axes.plot([place] * len(by_seed), by_seed, "_", color="black")

    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_xticks(range(len(others)), list(map(str, WEIGHTS[1:])))
    axes.set(xlabel="weight of the belief head's loss", xlim=(-0.5, len(others) - 0.5))
    axes.set_ylabel("gain over weight 0 (points per match)")
    axes.set_title(f"Against {control.reference}: 95% interval, and each seed", loc="left")
    figure.savefig(options.out / "belief.png", dpi=110)


if __name__ == "__main__":  # each worker imports this file
    main()
