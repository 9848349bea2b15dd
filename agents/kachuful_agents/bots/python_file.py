"""A bot that a Python file defines."""

import runpy
import sys

from kachuful_agents.bots.base import Bot, BotError
from kachuful_env.support import expand, quoted


def python_bot(file: str, name: str) -> Bot:
    """Run the file, and call its class or function `name` with no arguments."""
    if not name:
        raise BotError(f"{file}: name the bot's class too, as in {file}:MyBot")
    path = expand(file)
    # So that it can import its neighbours, as when Python runs it.
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        names = runpy.run_path(str(path))
        bot = names[name]() if name in names else None
    except Exception as error:  # whatever the file's own code raises
        raise BotError(f"{file}: {type(error).__name__}: {error}") from error
    if not isinstance(bot, Bot):
        raise BotError(f"{file}: has no class or function {quoted(name)} that makes a Bot")
    bot.name = f"{file}:{name}"
    return bot
