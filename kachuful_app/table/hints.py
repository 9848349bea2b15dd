"""Hints as a page shows them, and the queue in which a room's questions wait for their answers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from kachuful_agents.arena import Advice
from kachuful_env.engine import MAX_PLAYERS

Message = dict[str, Any]
Asker = Callable[[Message], None]
"""What sends a message to one page."""

_ANSWERS_KEPT = MAX_PLAYERS + 1
"""A review for each seat, and the big screen's."""

_log = logging.getLogger("kachuful")


def advice_for_page(advice: Advice) -> Message:
    values = {
        move: {"makes": figures.makes, "points": figures.points}
        for move, figures in advice.figures.items()
    }
    return {"move": advice.move, "values": values, "why": advice.why}


class Desk:
    """Answers a room's hints, or its reviews, while play goes on.

    It works on one question at a time and on each only once, and a page has one place in its
    queue. That bounds the work that a room can ask for.
    """

    def __init__(self) -> None:
        self._waiting: dict[Asker, tuple[Hashable, Callable[[], Awaitable[Message]]]] = {}
        self._answers: dict[Hashable, Message] = {}
        self._worker: asyncio.Task[None] | None = None

    def ask(self, asker: Asker, question: Hashable, work: Callable[[], Awaitable[Message]]) -> None:
        """Have `asker` sent the answer to `question`, which `work` finds if it is not known."""
        self._waiting[asker] = question, work
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._serve())

    def forget(self, asker: Asker) -> None:
        self._waiting.pop(asker, None)

    def close(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _serve(self) -> None:
        while self._waiting:
            asker = next(iter(self._waiting))
            question, work = self._waiting.pop(asker)
            try:
                answer = self._answers.get(question) or await work()
            except Exception:  # or else the page would wait for ever
                _log.exception("a hint or a review failed")
                asker({"type": "error", "message": "Master could not work that out."})
                continue
            self._answers[question] = answer
            if len(self._answers) > _ANSWERS_KEPT:
                del self._answers[next(iter(self._answers))]
            asker(answer)
