"""`kachuful play`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from kachuful_agents.arena import HINT_BOT
from kachuful_agents.bots import DEFAULT_TIMEOUT, open_bots
from kachuful_app.commands.options import BOT_HELP, Timeout, with_rule_options
from kachuful_app.terminal import TerminalGame, console
from kachuful_env import KachufulError, Match, Record, Rules, save_records
from kachuful_env.support import BUILT_IN


@with_rule_options
def play(
    rules: Rules,
    bots: Annotated[
        list[str] | None,
        typer.Argument(help=f"Seated in turn from your left; by default champion. {BOT_HELP}"),
    ] = None,
    hint_bot: Annotated[str, typer.Option(metavar="BOT", help="Who gives hints.")] = HINT_BOT,
    seed: Annotated[int | None, typer.Option(help="Decides the deals; by default fresh.")] = None,
    record: Annotated[Path | None, typer.Option(help="Save the match in this new file.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Play a match against bots, in this terminal."""
    bots = bots or [f"{BUILT_IN}champion"]
    if len(bots) >= rules.players:
        raise KachufulError(f"you and {len(bots)} bots need --players {len(bots) + 1}")
    with contextlib.ExitStack() as stack:
        *rivals, hinter = open_bots(stack, [*bots, hint_bot], timeout)
        seated = {seat: rivals[(seat - 1) % len(rivals)] for seat in range(1, rules.players)}
        game = Record(Match(rules, seed=seed), ["you", *(bot.name for bot in seated.values())])

        def save(overwrite: bool = True) -> None:
            if record is not None:
                save_records(record, game, overwrite=overwrite)

        save(overwrite=False)
        TerminalGame(console(), game, seated, hinter).run(after_move=save)
