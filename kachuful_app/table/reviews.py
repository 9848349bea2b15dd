"""A finished match as a lesson: one person's costliest mistakes, and how the chances went."""

import asyncio
import functools
import itertools
from typing import Any

from kachuful_agents.arena import Mistake, choices_in, costliest, judge, win_chances
from kachuful_app.table.bots import Bots
from kachuful_app.table.hints import advice_for_page
from kachuful_app.table.sitting import Sitting

_MOVES_SHOWN = 4


async def review_of(sitting: Sitting, name: str | None, bots: Bots) -> dict[str, Any]:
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


def _lesson(mistake: Mistake) -> dict[str, Any]:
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
