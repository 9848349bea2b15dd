"""Plot strength against minutes of training, for our trainer and for Stable-Baselines3."""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kachuful_env import KachufulError
from kachuful_env.support import check_version, parse_json, read_text
from kachuful_train.run import RUN_VERSION

ROOT = Path(__file__).parents[1]
OPPONENT = "heuristic"
MAX_RESULT_BYTES = 64 * 1024 * 1024


def result_of(folder: Path, script: str, config: str) -> dict[str, Any]:
    """The result of a run, which is trained first if its folder is yet to exist."""
    if not folder.exists():
        command = [sys.executable, ROOT / "train" / script, "--config", config, "--out", folder]
        if subprocess.run(list(map(str, command)), stdout=sys.stderr).returncode:
            raise KachufulError(f"{folder}: training failed")
    text = read_text(folder / "result.json", MAX_RESULT_BYTES)
    try:
        result: dict[str, Any] = parse_json(text)
        check_version(result["version"], RUN_VERSION)
        for name in ("curve", "evaluations"):
            result[name] = [each for each in result[name] if each["opponent"] == OPPONENT]
            if not result[name]:
                raise KachufulError(f"the run was not measured against {OPPONENT}")
    except KachufulError as error:
        raise KachufulError(f"{folder}: {error}") from None
    except (KeyError, TypeError):
        raise KachufulError(f"{folder}: result.json is not a run's result") from None
    return result


def draw(axes: Axes, label: str, result: dict[str, Any]) -> None:
    seconds, margin, interval = (
        np.array([point[name] for point in result["curve"]])
        for name in ("seconds", "margin", "margin_ci95")
    )
    workers = "1 process" if result["workers"] == 1 else f"{result['workers']} processes"
    axes.plot(seconds / 60, margin, marker=".", label=f"{label} ({workers})")
    axes.fill_between(seconds / 60, margin - interval, margin + interval, alpha=0.18)


def plot(results: dict[str, dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot()
    for label, result in results.items():
        draw(axes, label, result)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(xlabel="minutes of training", ylabel="margin (points per match)")
    axes.set_title(f"Strength against {OPPONENT}, with 95% intervals", loc="left")
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.06), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ours", "sb3"):
        default = Path("runs", f"learning-{name}")
        parser.add_argument(f"--{name}", type=Path, default=default, help="a run to read or train")
    parser.add_argument("--out", type=Path, default=Path("runs/learning.png"))
    options = parser.parse_args()

    try:
        results = {
            "Our PPO": result_of(options.ours, "ppo.py", "quick"),
            "SB3 MaskablePPO": result_of(options.sb3, "sb3.py", "sb3"),
        }
    except KachufulError as error:
        sys.exit(f"error: {error}")
    plot(results, options.out)
    print(f"| trainer | decisions | minutes | margin against {OPPONENT} | deals |")
    print("|---|--:|--:|--:|--:|")
    for label, result in results.items():
        final = result["evaluations"][0]
        margin = f"{final['margin']:+.1f} ± {final['margin_ci95']:.1f}"
        budget = f"{result['decisions']:,} | {result['seconds'] / 60:.1f}"
        print(f"| {label} | {budget} | {margin} | {final['deals']:,} |")


if __name__ == "__main__":
    main()
