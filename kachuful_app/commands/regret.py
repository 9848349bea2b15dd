"""`kachuful regret`."""

import json
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.bots import DEFAULT_DEALS, DEFAULT_TIMEOUT
from kachuful_app.commands.options import BotArgument, Json, Seed, Timeout, with_rule_options
from kachuful_app.terminal import progress_bar, show_regret
from kachuful_env import Rules


@with_rule_options
def regret(
    bot: BotArgument,
    rules: Rules,
    matches: Annotated[int, typer.Option(help="Matches that the bot plays, in every seat.")] = 20,
    deals: Annotated[int, typer.Option(help="The search's budget for each move.")] = DEFAULT_DEALS,
    worst: Annotated[int, typer.Option(help="How many of the worst positions to list.")] = 5,
    seed: Seed = 0,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Measure the points that a bot loses against search, and list its worst moves."""
    with kachuful_agents.load_bot(bot, timeout=timeout) as player, progress_bar("searching") as bar:
        result = kachuful_agents.regret(
            player, rules, matches=matches, deals=deals, seed=seed, worst=worst, progress=bar
        )
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        show_regret(result)
