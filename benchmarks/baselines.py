"""Make each baseline, run the benchmark on it, and print the tables of docs/benchmark.md.

Results are kept in the folder, and a baseline that has one there is not run again.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kachuful_agents.benchmarking import BENCHMARK_VERSION, TASKS, Task, score_text


class Baseline(NamedTuple):
    row: str
    """Its row among the scores. The solved bots share one, as each can play a single task."""
    arguments: str
    """For `kachuful benchmark`."""
    making: str | None = None
    """The subcommand that makes the bot, if it isn't built in."""


def solved(task: Task) -> Baseline:
    rules = task.rules
    game = f"--players {rules.players} --schedule {rules.hand_sizes[0]}"
    deck = f"--suits {rules.suits} --ranks {rules.ranks}"
    file = f"{task.name}.safetensors"
    return Baseline("CFR+", f"{file} --task {task.name}", f"solve {game} {deck} --out {file}")


BASELINES = {
    "random": Baseline("`random`", "random"),
    "heuristic": Baseline("`heuristic`", "heuristic"),
    "montecarlo": Baseline("`montecarlo`", "montecarlo"),
    "sb3": Baseline("MaskablePPO", "sb3", "sb3 --out sb3"),
    "textbook": Baseline(
        "`textbook`", "textbook", "train --config builtin:textbook --out textbook workers=1"
    ),
    "quick": Baseline("`quick`", "quick", "train --config builtin:quick --out quick workers=1"),
    "reference": Baseline("`reference`", "reference"),
    "champion": Baseline("`champion`", "champion"),
    "master": Baseline("`master`", "master --share 0.01"),
    **{f"cfr_{task.name}": solved(task) for task in TASKS if task.is_exact},
}


def kachuful(arguments: str, folder: Path) -> float:
    """Run a subcommand in the folder, and return the seconds of CPU that it took."""
    print(f"kachuful {arguments}", file=sys.stderr)
    before = os.times()
    command = [sys.executable, "-m", "kachuful_app", *shlex.split(arguments)]
    if status := subprocess.run(command, cwd=folder, stdout=sys.__stderr__).returncode:
        sys.exit(status)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def run(name: str, folder: Path) -> None:
    baseline = BASELINES[name]
    making_time = folder / f"{name}.seconds"
    if (folder / f"{name}.json").exists():
        return
    if baseline.making and not making_time.exists():
        making_time.write_text(f"{kachuful(baseline.making, folder):.1f}\n")
    kachuful(f"benchmark {baseline.arguments} --out {name}.json", folder)


def read_results(folder: Path) -> dict[str, list[dict[str, Any]]]:
    """The `tasks` of each baseline that has been run."""
    results = {}
    for name in BASELINES:
        if (path := folder / f"{name}.json").exists():
            result = json.loads(path.read_text(encoding="utf-8"))
            if result["benchmark"] != BENCHMARK_VERSION:
                sys.exit(f"error: {path}: is from another version of the benchmark; remove it")
            results[name] = result["tasks"]
    return results


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cell(task: dict[str, Any]) -> str:
    if task["score"] is None:
        return "not entered" if task["status"] == "not entered" else ""
    text = score_text(task["measure"], task["score"], task["low"], task["high"])
    if task.get("one_draw"):
        return f"{text} (one draw)"
    return f"{text} (partial)" if task["status"] == "partial" else text


def score_table(results: dict[str, list[dict[str, Any]]], names: list[str]) -> Iterator[str]:
    """A column for each named task, and a row for each baseline that tried one of them."""
    rows: dict[str, dict[str, str]] = {}
    for baseline, tasks in results.items():
        for task in tasks:
            if task["name"] in names and cell(task):
                rows.setdefault(BASELINES[baseline].row, {})[task["name"]] = cell(task)
    yield line(["Baseline", *(f"`{name}`" for name in names)])
    yield "|---|" + "--:|" * len(names)
    for row, cells in rows.items():
        yield line([row, *(cells.get(name, "") for name in names)])


def cost_table(results: dict[str, list[dict[str, Any]]], folder: Path) -> Iterator[str]:
    yield line(["Baseline", "Commands", "CPU seconds to make it", "To benchmark it"])
    yield "|---|---|--:|--:|"
    for name, tasks in results.items():
        row, arguments, making = BASELINES[name]
        commands = [f"`kachuful {each}`" for each in (making, f"benchmark {arguments}") if each]
        making_time = folder / f"{name}.seconds"
        made = f"{float(making_time.read_text()):,.0f}" if making_time.exists() else ""
        played = sum(task["cpu_seconds"] for task in tasks)
        yield line([row, ", then ".join(commands), made, f"{played:,.0f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="*", choices=BASELINES, default=BASELINES, help="with none, only print"
    )
    parser.add_argument("--folder", type=Path, default=Path("runs/baselines"))
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        run(name, options.folder)

    results = read_results(options.folder)
    for exact in (False, True):
        names = [task.name for task in TASKS if task.is_exact == exact]
        print(*score_table(results, names), "", sep="\n")
    print(*cost_table(results, options.folder), sep="\n")


if __name__ == "__main__":
    main()
