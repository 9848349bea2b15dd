"""A finished match as a lesson: one person's costliest moves, and how the chances went."""

import itertools
from typing import Any

from kachuful_agents import Bot
from kachuful_agents.arena import Objection, Review, review_match, win_chances
from kachuful_app.table.hints import advice_of
from kachuful_app.table.sitting import Sitting

_MOVES_SHOWN = 4
_WORTH_SHOWING = 0.5
"""Expected points. A smaller loss is within the champion's own error."""


def review_of(sitting: Sitting, name: str | None, bot: Bot) -> dict[str, Any]:
    """The review for the person called `name`. Without one, it has nobody's moves."""
    match = sitting.match
    movers = sitting.movers
    own = [seat for seat, mover in movers.values() if mover == name]
    others = {place for place, (_, mover) in movers.items() if mover != name}
    review = review_match(match, bot, skip=others) if own else Review(bot.name, 0, {})
    points = [hand.points or () for hand in match.sheet]
    totals = zip(*map(itertools.accumulate, zip(*points, strict=True)), strict=True)
    return {
        "names": sitting.names,
        "seat": own[-1] if own else None,
        "choices": review.choices,
        "agreed": review.choices - len(review.objections),
        "lessons": [_lesson(each, sitting, bot) for each in _ranked(review)[:_MOVES_SHOWN]],
        "chances": win_chances(match, bot),
        "decided": bool(match.winners),
        "totals": list(totals),
        "record": sitting.record.to_text(),
    }


def _ranked(review: Review) -> list[Objection]:
    """The costliest first; or, from a bot without values, those that it is surest about."""
    objections = list(review.objections.values())
    if any(each.cost is None for each in objections):
        return sorted(objections, key=_preference, reverse=True)
    costly = [each for each in review.mistakes() if (each.cost or 0) >= _WORTH_SHOWING]
    # The latest move that overlooked the standings costs no points, but may have cost the match.
    overlooked = [each for each in objections if each.for_the_match][-1:]
    return [*costly[: _MOVES_SHOWN - len(overlooked)], *overlooked]


def _preference(objection: Objection) -> float:
    chances = objection.advice.probabilities or {}
    return chances.get(str(objection.advice.value), 0) - chances.get(str(objection.move), 0)


def _lesson(objection: Objection, sitting: Sitting, bot: Bot) -> dict[str, Any]:
    view = objection.view
    return {
        "number": objection.hand,
        "size": view.hand_size,
        "trump": view.trump,
        "seat": view.seat,
        "bids": view.bids,
        "taken": view.tricks,
        "scores": view.scores,
        "trick": view.trick,
        "cards": view.hand,
        "made": objection.move,
        "cost": objection.cost,
        "advice": advice_of(bot, view, sitting.names),
    }
