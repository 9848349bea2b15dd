"""The bots that a page may choose from. They are loaded at the start, and never by a page."""

import asyncio
import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from kachuful_agents import Bot, load_bot
from kachuful_agents.bots import BUILT_IN_BOTS, SHIPPED_BOTS
from kachuful_env import KachufulError, View
from kachuful_env.support import quoted

DEFAULT_LEVEL = "medium"
_ADVISER = "champion"
_STAND_IN = "heuristic"
_REPLY_SECONDS = 10.0

_log = logging.getLogger("kachuful")


class Bots:
    """The built-in bots and those in `named`, each written `BOT` or `NAME=BOT`."""

    def __init__(self, named: Sequence[str] = ()) -> None:
        sources = {name: name for name in (*SHIPPED_BOTS, *BUILT_IN_BOTS)}
        for text in named:
            level, source = _read_named(text)
            if sources.setdefault(level, source) != source:
                raise KachufulError(
                    f"--bot: two bots are called {quoted(level)}; name one with NAME=BOT"
                )
        self.levels = list(sources)
        self._bots: dict[str, Bot] = {}
        self._failed: set[str] = set()
        # A thread each: no bot need be thread-safe, and a slow one holds up only its own tables.
        self._threads = {level: ThreadPoolExecutor(1) for level in sources}
        try:
            for level, source in sources.items():
                self._bots[level] = load_bot(source, timeout=_REPLY_SECONDS)
        except KachufulError:
            self.close()
            raise

    async def move(self, level: str, view: View) -> int | str:
        """A bot's move. If it fails, another answers, so that the match goes on."""
        if len(legal := view.legal_moves) == 1:
            return legal[0]
        try:
            return await self._ask(level, view)
        except KachufulError as error:
            if level not in self._failed:
                self._failed.add(level)
                _log.warning("%s; the %s bot plays in its place", error, _STAND_IN)
            return await self._ask(_STAND_IN, view)

    async def hint(self, view: View) -> int | str:
        return await self.move(_ADVISER, view)

    def close(self) -> None:
        for thread in self._threads.values():
            thread.shutdown(wait=False, cancel_futures=True)
        for bot in self._bots.values():
            bot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _ask(self, level: str, view: View) -> int | str:
        loop = asyncio.get_running_loop()
        return (
            await loop.run_in_executor(self._threads[level], self._bots[level].move, view)
        ).value


def _read_named(text: str) -> tuple[str, str]:
    """What pages call a bot, which gives away no folder or command, and where it comes from."""
    text = text.strip()
    if named := re.fullmatch(r"([\w -]+)=(.+)", text):
        return named[1].strip().lower(), named[2]
    return "program" if text.lower().startswith("cmd:") else Path(text).stem.lower(), text
