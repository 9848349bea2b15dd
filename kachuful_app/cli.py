"""The `kachuful` command: its subcommands, and how any of them ends on bad input."""

import contextlib
import logging
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO, cast

import typer

from kachuful_app.commands import COMMANDS
from kachuful_env import KachufulError
from kachuful_env.support import warning_once

app = typer.Typer(
    help="Train, measure and serve bots for Kachuful (Oh Hell).",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for command in COMMANDS:
    app.command()(command)


class _Progress:
    """Stderr, on which a closed pipe silences the progress and does not end the work."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
        return len(text)


def main(arguments: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # TensorBoard's thread would print a traceback when the disk is full.
    threading.excepthook = lambda failure: logging.error("%s", failure.exc_value)
    try:
        try:
            with contextlib.redirect_stderr(cast(TextIO, _Progress(sys.stderr))), warning_once():
                app(arguments, prog_name="kachuful")
        finally:
            print(end="", flush=True)
    except KachufulError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python would try the write again as it exits
        sys.exit(f"error: {error}")
