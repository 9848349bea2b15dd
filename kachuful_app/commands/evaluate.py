"""`kachuful evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.arena import read_measure
from kachuful_agents.bots import DEFAULT_TIMEOUT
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
    deals: Deals = 1000,
    seed: Seed = 0,
    timeout: Timeout = DEFAULT_TIMEOUT,
    record: Annotated[Path | None, typer.Option(help="Save every match in this new file.")] = None,
    by: By = "margin",
    as_json: Json = False,
) -> None:
    """Measure one bot against copies of another, on duplicate deals."""
    by = read_measure(by)
    with (
        kachuful_agents.load_bot(bot, timeout=timeout) as first,
        kachuful_agents.load_bot(opponent, timeout=timeout) as second,
        progress_bar("playing") as progress,
    ):
        result = kachuful_agents.evaluate(
            first, second, rules, deals=deals, seed=seed, progress=progress, record=record
        )
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show_evaluation(result, by)
