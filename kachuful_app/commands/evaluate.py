"""`kachuful evaluate` and `kachuful benchmark`."""

import contextlib
import json
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.arena import read_measure
from kachuful_agents.benchmarking import TASKS
from kachuful_agents.bots import DEFAULT_TIMEOUT, open_bots
from kachuful_app.commands.options import (
    BotArgument,
    By,
    Deals,
    Json,
    Seed,
    Timeout,
    with_rule_options,
)
from kachuful_app.terminal import progress_bar, report_task, show_benchmark, show_evaluation
from kachuful_env import Rules


@with_rule_options
def evaluate(
    bot: BotArgument,
    opponent: Annotated[str, typer.Argument(help="The bot in all the other seats.")],
    rules: Rules,
    others: Annotated[
        list[str] | None,
        typer.Argument(help="More opponents. If they outnumber those seats, each seat draws one."),
    ] = None,
    deals: Deals = 1000,
    seed: Seed = 0,
    timeout: Timeout = DEFAULT_TIMEOUT,
    record: Annotated[Path | None, typer.Option(help="Save every match in this new file.")] = None,
    by: By = "margin",
    as_json: Json = False,
) -> None:
    """Measure one bot against copies of another, or a mix of others, on duplicate deals."""
    by = read_measure(by)
    with contextlib.ExitStack() as stack:
        first, *rest = open_bots(stack, [bot, opponent, *(others or ())], timeout)
        progress = stack.enter_context(progress_bar("playing"))
        result = kachuful_agents.evaluate(
            first, rest, rules, deals=deals, seed=seed, progress=progress, record=record
        )
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show_evaluation(result, by)


_TASK_HELP = f"Play only this one of {', '.join(task.name for task in TASKS)}. May be repeated."
_SHARE_HELP = (
    "Play only this first part of each task's deals, such as 0.01, "
    "and of the exact tasks only those that --task names."
)


def benchmark(
    bot: BotArgument,
    task: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_TASK_HELP)] = None,
    share: Annotated[float, typer.Option(help=_SHARE_HELP)] = 1.0,
    out: Annotated[Path | None, typer.Option(help="Save the JSON in this new file.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Measure a bot on a fixed set of tasks, for figures that others can repeat."""
    with progress_bar("playing") as progress:
        result = kachuful_agents.benchmark(
            bot,
            tasks=task or None,
            share=share,
            out=out,
            timeout=timeout,
            progress=progress,
            on_result=report_task,
        )
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show_benchmark(result)
