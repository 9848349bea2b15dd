"""Measure today's `quick` and one move of today's champion beside those of an earlier commit.

The two take turns, each from its own code and config, with today's libraries. Training's rate
leaves out starting, compiling and exporting. Both learn from as many decisions, and their bots then
meet, since a faster trainer is no gain if it learns less from each.
"""

import argparse
import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from kachuful_agents import evaluate

ROOT = Path(__file__).parents[1]
ROUNDS = 5

# Only what the first release had, so that it runs in any.
ONE_MOVE = """
import timeit, kachuful_agents, kachuful_env
rules = kachuful_env.load_rules(players=4, schedule=[7])
bot, match, views = kachuful_agents.load_bot("champion"), kachuful_env.Match(rules, seed=0), []
while not match.over:
    views.append(match.view().to_dict())
    match.move(bot.move(views[-1]).value)
seconds = timeit.timeit(lambda: [bot.move(view).to_dict() for view in views], number=20)
print(20 * len(views) / seconds)
"""


class Run(NamedTuple):
    bot: Path
    decisions: int
    seconds: float


def output(*command: object, packages: Path | None = None) -> str:
    """Of a program, which imports from `packages` first."""
    env = os.environ | ({"PYTHONPATH": str(packages)} if packages else {})
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"error: {done.stderr.strip()}")
    return done.stdout


def install(commit: str, scratch: Path) -> Path:
    """The folder that then holds a commit's packages."""
    archive, source, packages = (scratch / name for name in ("source.tar", "source", "packages"))
    output("git", "-C", ROOT, "archive", "--output", archive, "--end-of-options", commit)
    with tarfile.open(archive) as files:
        files.extractall(source, filter="data")
    output(sys.executable, "-m", "pip", "install", "--no-deps", "--target", packages, source)
    return packages


def quick(packages: Path | None, out: Path, *overrides: str) -> Run:
    command = ["-m", "kachuful_app", "train", "--config", "quick", "--out", out, *overrides]
    fixed = ["workers=2", "device=cpu", "evaluation.baselines=[]"]
    output(sys.executable, "-P", *command, *fixed, packages=packages)
    result = json.loads((out / "result.json").read_text())
    return Run(out / "bot.onnx", result["decisions"], result["seconds"])


def rate(runs: list[Run]) -> float:
    return sum(run.decisions for run in runs) / sum(run.seconds for run in runs)


def head_to_head(ours: list[Run], theirs: list[Run], deals: int) -> str:
    """Each seed's pair plays deals of its own. The interval is of the deals, not of the seeds."""
    results = [
        evaluate(run.bot, their_run.bot, deals=deals, seed=7 + index)
        for index, (run, their_run) in enumerate(zip(ours, theirs, strict=True))
    ]
    margin = statistics.mean(result.margin for result in results)
    interval = math.hypot(*(result.margin_ci95 for result in results)) / len(results)
    by_seed = ", ".join(f"{result.margin:+.2f}" for result in results)
    return (
        f"Today's bots score {margin:+.2f} ± {interval:.2f} against theirs, "
        f"on {deals:,} deals for each seed (by seed {by_seed})."
    )


def compare(commit: str, decisions: float, seeds: int, deals: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sides = {"ours": None, "theirs": install(commit, scratch)}
        for side, packages in sides.items():
            quick(packages, scratch / side, "decisions=1")  # compiles
        runs: dict[str, list[Run]] = {side: [] for side in sides}
        for seed, (side, packages) in itertools.product(range(7, 7 + seeds), sides.items()):
            budget = f"seed={seed}", f"decisions={decisions}"
            runs[side].append(quick(packages, scratch / f"{side}-{seed}", *budget))
        rounds = [
            [float(output(sys.executable, "-Pc", ONE_MOVE, packages=p)) for p in sides.values()]
            for _ in range(ROUNDS)
        ]
        rows = {
            "decisions of `quick` learned from on two cores": map(rate, runs.values()),
            "moves of `champion` from a JSON view": map(
                statistics.median, zip(*rounds, strict=True)
            ),
        }
        print(f"| per second | today | {commit} | ratio |\n|---|--:|--:|--:|")
        for label, (ours, theirs) in rows.items():
            print(f"| {label} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f}x |")
        print(f"\n{head_to_head(runs['ours'], runs['theirs'], deals)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="dbf1d26", help="the first release by default")
    parser.add_argument("--decisions", type=float, default=3.5e6, help="for each run")
    parser.add_argument("--seeds", type=int, default=2, help="runs on each side")
    parser.add_argument("--deals", type=int, default=3000, help="for each pair of bots")
    options = parser.parse_args()
    if options.seeds < 1 or options.deals < 2 or not options.decisions >= 1:
        parser.error("it needs at least 1 decision, 1 seed and 2 deals")
    compare(options.commit, options.decisions, options.seeds, options.deals)


if __name__ == "__main__":
    main()
