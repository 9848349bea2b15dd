"""`kachuful serve`."""

import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from kachuful_agents import load_bot
from kachuful_agents.bots import require_lone_views
from kachuful_app.commands.options import BotArgument
from kachuful_app.serving import LOOPBACK, serve_lines
from kachuful_env import KachufulError

_WEB_EXTRA = ("fastapi", "fastapi_offline", "uvicorn")


def serve(
    bot: BotArgument,
    seed: Annotated[int, typer.Option(help="The bot's own seed.")] = 0,
    temperature: Annotated[
        float, typer.Option(help="Above 0, a trained bot draws its moves from its probabilities.")
    ] = 0.0,
    http: Annotated[
        int | None,
        typer.Option(
            metavar="PORT", min=0, max=65535, help="Serve POST /move instead; 0 takes a free port."
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="With --http: 0.0.0.0 opens it to the network.")
    ] = LOOPBACK,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN", help="With --http: a site whose pages may call it. May be repeated."
        ),
    ] = None,
) -> None:
    """Answer views with moves: a JSON line each on stdin and stdout, or over HTTP."""
    if http is None and (allow_origin or host != LOOPBACK):
        raise KachufulError("--host and --allow-origin need --http PORT")
    if http is not None and not all(map(find_spec, _WEB_EXTRA)):
        raise KachufulError('--http needs the web extra: run pip install ".[web]" in a clone')
    with load_bot(bot, seed=seed, temperature=temperature) as player:
        require_lone_views(player)
        if http is None:
            serve_lines(player, sys.stdin.buffer, sys.stdout.buffer)
        else:
            from kachuful_app.http import create_app, run_server

            run_server(create_app(player, allow_origin or ()), host, http)
