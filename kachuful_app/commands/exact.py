"""`kachuful exploitability` and `kachuful solve`."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.bots import DEFAULT_TIMEOUT
from kachuful_agents.exact import DEFAULT_TARGET, Point, Tree
from kachuful_app.commands.options import BotArgument, Json, Timeout, with_rule_options
from kachuful_app.terminal import console, progress_bar, show_gains
from kachuful_env import Rules


@with_rule_options
def exploitability(
    bot: BotArgument,
    rules: Rules,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="Judge its probabilities, even if it never draws.")
    ] = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Work out exactly what a best response gains against a bot, in one hand of a small game."""
    with kachuful_agents.load_bot(bot, timeout=timeout) as player:
        tree = _counted(rules)
        with progress_bar("asking the bot") as bar:
            result = kachuful_agents.exploitability(player, tree, mixed=mixed, progress=bar)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        judged = "its probabilities" if result.mixed else "its one move"
        if result.one_draw:
            judged = "one draw of its moves, and so not exactly"
        show_gains(f"{result.bot}, judged by {judged}", result.margins, result.gains)


@with_rule_options
def solve(
    rules: Rules,
    out: Annotated[Path, typer.Option(help="The bot's file, such as cfr.safetensors.")],
    target: Annotated[float, typer.Option(help="Stop under this NashConv.")] = DEFAULT_TARGET,
    iterations: Annotated[
        int | None, typer.Option(help="The most to run: 100,000 for two players, else 1,000.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Solve one hand of a small game by CFR+, and save the result as a bot."""
    tree = _counted(rules)
    with progress_bar("solving") as bar:

        def show(point: Point) -> None:
            bar(math.log1p(1 / max(point.nash_conv, 1e-12)) / math.log1p(1 / max(target, 1e-12)))

        result = kachuful_agents.solve(
            tree, out, target=target, iterations=iterations, overwrite=force, progress=show
        )
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    show_gains(f"{out}, after {result.iterations:,} iterations", result.margins, result.gains)
    if result.nash_conv >= target:
        console().print(f"That is short of the target of {target:g}.")


def _counted(rules: Rules) -> Tree:
    tree = Tree(rules)
    console(stderr=True).print(
        f"The game has {tree.deals:,} deals, {len(tree.legal) - 1:,} information sets "
        f"and {len(tree.ends):,} histories."
    )
    return tree
