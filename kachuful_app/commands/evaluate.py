"""`kachuful evaluate`."""

import contextlib
import json
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.arena import read_measure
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
from kachuful_app.terminal import progress_bar, show_evaluation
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
