"""The `kachuful` command: its subcommands, and how any of them ends on bad input."""

import logging
import sys
from collections.abc import Sequence

import typer

from kachuful_app.commands import COMMANDS
from kachuful_env import KachufulError

app = typer.Typer(
    help="Train, measure and serve bots for Kachuful (Oh Hell).",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for command in COMMANDS:
    app.command()(command)


def main(arguments: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        app(arguments, prog_name="kachuful")
    except KachufulError as error:
        sys.exit(f"error: {error}")
