"""`kachuful serve`."""

import sys
from typing import Annotated

import typer

from kachuful_agents import load_bot
from kachuful_app.options import BotArgument
from kachuful_app.protocol import serve_lines


def serve(
    bot: BotArgument,
    seed: Annotated[int, typer.Option(help="The bot's own seed.")] = 0,
    temperature: Annotated[
        float, typer.Option(help="Above 0, a trained bot draws its moves from its probabilities.")
    ] = 0.0,
) -> None:
    """Answer views with moves: one JSON view a line on stdin, one JSON reply a line on stdout."""
    with load_bot(bot, seed=seed, temperature=temperature) as player:
        serve_lines(player, sys.stdin.buffer, sys.stdout.buffer)
