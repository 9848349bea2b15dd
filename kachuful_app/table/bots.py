"""The bots that a page may choose from. They are loaded at the start, and never by a page."""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar, cast
from weakref import WeakKeyDictionary

from kachuful_agents import Bot, StatefulBot, load_bot
from kachuful_agents.arena import HINT_BOT, Advice, Adviser
from kachuful_agents.bots import MatchSeating, SearchBot
from kachuful_env import KachufulError, Match, View
from kachuful_env.support import BUILT_IN, quoted

DEFAULT_LEVEL = "medium"
_LEVELS = ("easy", "medium", "champion", "master", "random", "heuristic", "montecarlo")
_STAND_IN = "heuristic"
_REPLY_SECONDS = 10.0
_HINT_THREADS = 8
_REVIEW_THREADS = 2

_Result = TypeVar("_Result")

_log = logging.getLogger("kachuful")


class Bots:
    """The built-in bots and those in `named`, each written `BOT` or `NAME=BOT`."""

    def __init__(self, named: Sequence[str] = ()) -> None:
        sources = {name: BUILT_IN + name for name in _LEVELS}
        for text in named:
            level, source = _read_named(text)
            if sources.setdefault(level, source) not in (source, BUILT_IN + source):
                raise KachufulError(
                    f"--bot: two bots are called {quoted(level)}; name one with NAME=BOT"
                )
            sources[level] = source
        self.levels = list(sources)
        self._bots: dict[str, Bot] = {}
        self._failed: set[str] = set()
        self._warmed: set[str] = set()
        # By level and seat, so that a bot with a memory has a fresh one for each.
        self._seated = WeakKeyDictionary[Match, dict[tuple[str, int], MatchSeating]]()
        # A thread each: no bot need be thread-safe, and a slow one holds up only its own tables.
        self._threads = {level: ThreadPoolExecutor(1) for level in sources}
        # Apart from those and from each other, so that nothing waits behind a review.
        self._hinting = ThreadPoolExecutor(_HINT_THREADS)
        self._reviewing = ThreadPoolExecutor(_REVIEW_THREADS)
        self._adviser = Adviser(cast(SearchBot, load_bot(HINT_BOT)), "master")
        try:
            for level, source in sources.items():
                self._bots[level] = load_bot(source, timeout=_REPLY_SECONDS)
        except KachufulError:
            self.close()
            raise

    def warm(self, level: str) -> None:
        """Have a bot and the adviser compile what they need, while the lobby is still open."""
        if level in self._warmed:
            return
        bot = self._bots[level]
        # Someone's bot with a memory sees only real matches. A fault is reported at a real move.
        if isinstance(bot, SearchBot) or not isinstance(bot, StatefulBot):
            self._threads[level].submit(_play_a_hand, bot)
        if not self._warmed:
            self._hinting.submit(_advise_on_a_hand, self._adviser)
        self._warmed.add(level)

    async def move(self, level: str, view: View, match: Match) -> tuple[int | str, str]:
        """A move, and the level that made it: if a bot fails, another answers in its place."""
        if len(legal := view.legal_moves) == 1:
            return legal[0], level
        try:
            return await self._ask(level, view, match), level
        except Exception as error:  # a bot in a Python file may raise anything
            self._warn(level, f"{error}; the {_STAND_IN} bot plays in its place")
            return await self._ask(_STAND_IN, view, match), _STAND_IN

    async def follow(self, match: Match) -> None:
        """Tell the match's bots of the hands that have ended."""
        for (level, _), seating in list(self._seated.get(match, {}).items()):
            try:
                await asyncio.wrap_future(self._threads[level].submit(seating.follow, match))
            except Exception as error:  # as in `move`
                self._warn(level, f"{level}: failed as a hand ended: {error}")

    async def hint(self, view: View, names: Sequence[str]) -> Advice:
        return await asyncio.wrap_future(self._hinting.submit(self._adviser.advise, view, names))

    async def review(self, step: Callable[[Adviser], _Result]) -> _Result:
        """Take one step of a review. The steps of different rooms' reviews take turns."""
        return await asyncio.wrap_future(self._reviewing.submit(step, self._adviser))

    def close(self) -> None:
        for thread in (*self._threads.values(), self._hinting, self._reviewing):
            thread.shutdown(wait=False, cancel_futures=True)
        for bot in self._bots.values():
            bot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _ask(self, level: str, view: View, match: Match) -> int | str:
        bot = self._bots[level]
        thread = self._threads[level]
        if not isinstance(bot, StatefulBot):
            return (await asyncio.wrap_future(thread.submit(bot.move, view))).value
        seated = self._seated.setdefault(match, {})
        place = (level, view.seat)
        if place not in seated:
            seated[place] = await asyncio.wrap_future(thread.submit(MatchSeating, {view.seat: bot}))
        await self.follow(match)
        return (await asyncio.wrap_future(thread.submit(seated[place].move, view))).value

    def _warn(self, level: str, warning: str) -> None:
        if level not in self._failed:
            self._failed.add(level)
            _log.warning("%s", warning)


def _play_a_hand(bot: Bot) -> None:
    match = Match(players=2, schedule=[2], seed=0)
    seating = MatchSeating({0: bot, 1: bot})
    while not match.over:
        match.move(seating.move(match.view()).value)
    seating.follow(match)


def _advise_on_a_hand(adviser: Adviser) -> None:
    """A hand of three is about the smallest in which a search uses every one of its kernels."""
    match = Match(players=2, schedule=[3], seed=0)
    while not match.over:
        match.move(adviser.advise(match.view(), ["", ""]).move)


def _read_named(text: str) -> tuple[str, str]:
    """What pages call a bot, which gives away no folder or command, and where it comes from."""
    text = text.strip()
    if named := re.fullmatch(r"([\w -]+)=(.+)", text):
        return named[1].strip().lower(), named[2]
    if "cmd:" in text.lower():
        return "program", text
    return Path(text).stem.lower().removeprefix(BUILT_IN), text
