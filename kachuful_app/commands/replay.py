"""`kachuful replay`."""

import contextlib
import itertools
from pathlib import Path
from typing import Annotated

import typer

from kachuful_agents import load_bot
from kachuful_agents.arena import review_match
from kachuful_agents.bots import DEFAULT_TIMEOUT
from kachuful_app.commands.options import Timeout
from kachuful_app.terminal import console, progress_bar, show_record
from kachuful_env import KachufulError, load_records
from kachuful_env.support import whole_between


def replay(
    file: Annotated[Path, typer.Argument(help="A record of one match or several.")],
    match: Annotated[int | None, typer.Option(help="Show only this match, counted from 1.")] = None,
    review: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Find mistakes with this bot, such as master."),
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Review only this seat, counted from 0.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Check a record against the rules, and show it trick by trick."""
    if seat is not None and review is None:
        raise KachufulError("--seat says whose moves to review, so it needs --review BOT")
    first = 1 if match is None else whole_between("--match", match, 1, 2**31)
    records = itertools.islice(load_records(file, start=first - 1), None if match is None else 1)
    with contextlib.nullcontext() if review is None else load_bot(review, timeout=timeout) as bot:
        for number, record in enumerate(records, first):
            if seat is not None:
                whole_between("--seat", seat, 0, record.match.rules.players - 1)
            opinion = None
            if bot is not None:
                with progress_bar("reviewing") as bar:
                    opinion = review_match(record.match, bot, seat, record.stand_ins, bar)
            show_record(console(), record, number, opinion)
