"""Hints and reviews as a page shows them, and the queue in which a room's questions wait."""

import asyncio
import functools
import itertools
import logging
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from kachuful_agents.arena import Advice, Mistake, choices_in, costliest, judge, win_chances
from kachuful_app.table.bots import Bots
from kachuful_app.table.sitting import Sitting
from kachuful_env.engine import MAX_PLAYERS

Message = dict[str, Any]
Asker = Callable[[Message], None]
"""What sends a message to one page."""

_MOVES_SHOWN = 4
_ANSWERS_KEPT = MAX_PLAYERS + 1
"""A review for each seat, and the big screen's."""

_log = logging.getLogger("kachuful")


def advice_for_page(advice: Advice) -> Message:
    values = {
        move: {"makes": figures.makes, "points": figures.points}
        for move, figures in advice.figures.items()
    }
    return {"move": advice.move, "values": values, "why": advice.why}


async def review_of(sitting: Sitting, name: str | None, bots: Bots) -> Message:
    """The review for the person called `name`. Without one, it has nobody's moves."""
    match = sitting.match
    movers = sitting.movers
    own = [seat for seat, mover in movers.values() if mover == name]
    others = {place for place, (_, mover) in movers.items() if mover != name}
    choices = await asyncio.to_thread(choices_in, match, skip=others)
    verdicts = [await bots.review(functools.partial(judge, each)) for each in choices]
    mistakes = costliest(filter(None, verdicts))
    points = [hand.points or () for hand in match.sheet]
    totals = zip(*map(itertools.accumulate, zip(*points, strict=True)), strict=True)
    return {
        "names": sitting.names,
        "seat": own[-1] if own else None,
        "choices": len(choices),
        "mistakes": len(mistakes),
        "lessons": list(map(_lesson, mistakes[:_MOVES_SHOWN])),
        # The champion's own estimates, since a search of every seat's bids would take too long.
        "chances": await bots.review(lambda adviser: win_chances(match, adviser.bot.bot)),
        "decided": bool(match.winners),
        "totals": list(totals),
        "record": sitting.record.to_text(),
    }


def _lesson(mistake: Mistake) -> Message:
    view = mistake.view
    return {
        "number": mistake.hand,
        "size": view.hand_size,
        "trump": view.trump,
        "seat": view.seat,
        "bids": view.bids,
        "taken": view.tricks,
        "scores": view.scores,
        "trick": view.trick,
        "cards": view.hand,
        "made": mistake.move,
        "cost": mistake.points,
        "advice": advice_for_page(mistake.advice),
    }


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
