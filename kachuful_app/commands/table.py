"""`kachuful table`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from kachuful_env import KachufulError
from kachuful_env.support import expand

_WEB_EXTRA = ("fastapi", "fastapi_offline", "segno", "uvicorn", "websockets")
_MAX_PAUSE = 10


def table(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on the local network join.")
    ] = False,
    rooms: Annotated[Path, typer.Option(help="The folder for rooms and their records.")] = Path(
        "rooms"
    ),
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]BOT", help="Offer another bot in the lobby. May be repeated."),
    ] = None,
    pause: Annotated[
        float, typer.Option(help="Seconds that a bot takes over a move. Other pauses follow it.")
    ] = 1.0,
) -> None:
    """Play in the browser: a big screen, a phone for each player, and bots in the other seats."""
    if not 0 <= pause <= _MAX_PAUSE:
        raise KachufulError(f"--pause must be from 0 to {_MAX_PAUSE} seconds, not {pause:g}")
    if missing := [name for name in _WEB_EXTRA if find_spec(name) is None]:
        raise KachufulError(
            f'the table needs {", ".join(missing)}: run pip install ".[web]" in a clone of kachuful'
        )
    from kachuful_app.table import Pace, run_table

    run_table(port, lan, expand(rooms), bot or [], Pace(pause))
