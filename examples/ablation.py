"""Ask what the critic's playouts and its sight of the deal are worth, over several seeds."""

import argparse

from kachuful_train import sweep

SWITCHES: dict[str, list[object]] = {"ppo.playouts": [0], "network.critic": ["view"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/critic")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    overrides = ["decisions=3e5", *options.overrides]
    whole, *others = sweep(
        "ablation", options.out, SWITCHES, overrides=overrides, seeds=options.seeds, alone=True
    )
    print(f"against {whole.reference}: {whole.margin:+.1f} ± {whole.margin_ci95:.1f}")
    for each in others:
        print("{} gains {:+.1f} ± {:.1f}".format(each.name, *each.gain_over(whole)))


if __name__ == "__main__":  # each worker imports this file
    main()
