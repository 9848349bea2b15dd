"""A whole Stable-Baselines3 run, whose folder reads like that of one of our own."""

import contextlib
import os
import platform
import time
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import torch
import yaml
from rich.console import Console

from kachuful_agents import Bot, evaluate, load_bot
from kachuful_env import KachufulError
from kachuful_env.support import expand, write_atomically
from kachuful_train.distributed import tune_process
from kachuful_train.exporting import export_policy
from kachuful_train.ppo import CURVE_SEED
from kachuful_train.run import (
    CONFIG_NAME,
    RUN_VERSION,
    Monitor,
    Standing,
    claimed,
    curve_png,
    write_json,
)
from kachuful_train.sb3.config import Sb3Config
from kachuful_train.sb3.extra import require_sb3
from kachuful_train.trainer import RESULT_SEED, Result

if TYPE_CHECKING:
    from kachuful_train.sb3.learner import Sb3Learner

_LIBRARIES = (
    "kachuful",
    "stable-baselines3",
    "sb3-contrib",
    "gymnasium",
    "torch",
    "numpy",
    "numba",
)


def train_sb3(config: Sb3Config, out: str | Path, *, quiet: bool = False) -> Result:
    """Train MaskablePPO into the folder `out`, which must be new or empty."""
    require_sb3()
    from kachuful_train.sb3.learner import Sb3Learner

    folder, console = expand(out), Console(stderr=True, quiet=quiet)
    if os.path.isdir(folder) and any(folder.glob("[!.]*")):  # noqa: PTH112 - this never raises
        raise KachufulError(
            f"{folder}: is not empty, and a run is never overwritten; choose another --out"
        )
    with contextlib.ExitStack() as stack:
        names = dict.fromkeys([*config.opponents.bots, *config.evaluation.baselines])
        bots = {name: stack.enter_context(load_bot(name)) for name in names}
        baselines = {name: bots[name] for name in config.evaluation.baselines}
        stack.enter_context(_one_thread())
        learner = Sb3Learner(config, [bots[name] for name in config.opponents.bots])
        stack.enter_context(claimed(folder, resume=False))
        _describe_run(folder, config)

        standing, bot = Standing(), folder / "bot.onnx"
        try:
            _learn(
                learner, baselines, standing, Monitor(folder, standing, config.decisions, console)
            )
        except KeyboardInterrupt:
            export_policy(learner.model, config.rules, bot)
            console.print(f"stopped; the bot so far is {bot}", markup=False, soft_wrap=True)
            raise
        export_policy(learner.model, config.rules, bot)
        write_atomically(folder / "curve.png", curve_png(standing.curve))
        deals = config.evaluation.final_deals
        evaluations = tuple(
            evaluate(bot, opponent, config.rules, deals=deals, seed=RESULT_SEED)
            for opponent in baselines.values()
        )
        result = {"version": RUN_VERSION, **asdict(standing)}
        result["evaluations"] = [each.to_dict() for each in evaluations]
        write_json(folder / "result.json", result)
    return Result(bot, standing.decisions, standing.seconds, evaluations)


def _learn(
    learner: "Sb3Learner", baselines: dict[str, Bot], standing: Standing, monitor: Monitor
) -> None:
    config, start = learner.config, time.monotonic()
    every, deals = config.evaluation.every, config.evaluation.deals
    with monitor.showing():
        while (before := standing.decisions) < config.decisions:
            metrics = learner.update()
            standing.updates += 1
            standing.decisions = now = learner.model.num_timesteps
            standing.seconds = time.monotonic() - start
            monitor.log_update(metrics | {"decisions_per_second": now / standing.seconds})
            if now < config.decisions and now // every == before // every:
                continue
            for name, opponent in baselines.items():
                found = evaluate(
                    learner.bot(), opponent, config.rules, deals=deals, seed=CURVE_SEED
                )
                point = {"decisions": now, "seconds": standing.seconds, "opponent": name}
                standing.curve.append(
                    point | {"margin": found.margin, "margin_ci95": found.margin_ci95}
                )
                monitor.log_margin(name, found.margin, found.margin_ci95)


def _describe_run(folder: Path, config: Sb3Config) -> None:
    text = yaml.safe_dump(config.to_dict(), sort_keys=False)
    write_atomically(folder / CONFIG_NAME, text.encode())
    facts = {
        "version": RUN_VERSION,
        "seed": config.seed,
        "workers": 1,
        "device": "cpu",
        "python": platform.python_version(),
        "libraries": {name: metadata.version(name) for name in _LIBRARIES},
    }
    write_json(folder / "run.json", facts)


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """Tune the process as our own trainer does, which also makes a run repeatable."""
    threads = torch.get_num_threads()
    tune_process()
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
