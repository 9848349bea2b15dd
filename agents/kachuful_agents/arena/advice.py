"""A search's opinion as a person reads it: a move, figures for each move, and a reason.

All of it is worked out from the asker's own view, so it can't give away a card.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kachuful_agents.arena.reasons import hopeless_bids, needed_to_win, spoils
from kachuful_agents.bots import Bot, SearchBot, behind_points
from kachuful_agents.search import Measure, Search, without_standings
from kachuful_env import View, ViewBatch
from kachuful_env.support import BUILT_IN

HINT_BOT = f"{BUILT_IN}master:128"
"""The budget keeps a hint under a second with 13 cards."""

_NOTICEABLE_CHANCE = 0.05
_NOTICEABLE_SHARE = 0.05
"""Of what making a bid of 1 is worth."""

_NEVER_SURE = 1e-4
"""How far from 0 and 1 an estimate is kept."""


class Figures(NamedTuple):
    """What a move is expected to bring. A chance is exactly 0 or 1 only where that is proved."""

    makes: float
    points: float
    win: float | None
    """The chance of winning the match, if the search plays for it."""


@dataclass(frozen=True)
class Advice:
    move: int | str
    figures: dict[int | str, Figures]
    why: str | None


class Adviser:
    """A search that answers people. It keeps no state, so any number of threads may ask it."""

    def __init__(self, bot: SearchBot, name: str, for_points: bool = False) -> None:
        self.bot = bot
        self.name = name
        self._for_points = for_points

    def search(self, view: View, again: bool = False) -> Search:
        """The search of a view; `again` is a second one, on twice as many other deals."""
        position = ViewBatch.of([view])
        if self._for_points:
            position = without_standings(position)
        bot = copy.copy(self.bot)
        if again:
            bot.seed = ~bot.seed
            bot.budget = bot.budget._replace(deals=2 * bot.budget.deals)
        return bot.search(position)

    def advise(self, view: View, names: Sequence[str]) -> Advice:
        """The best move, with every legal move tried on the same deals."""
        search = self.search(view)
        move = view.move_named(search.choose(thoroughly=True))
        figures = figures_of(search, view)
        return Advice(move, figures, _why(search, view, move, figures, names))


def adviser_of(bot: Bot) -> Adviser | None:
    """`bot` as an adviser, if it is a search, with or without `:points`."""
    inner = behind_points(bot)
    return Adviser(inner, bot.name, inner is not bot) if isinstance(inner, SearchBot) else None


def figures_of(search: Search, view: View) -> dict[int | str, Figures]:
    """By legal move. They are rounded as shown, so that a sentence made from them agrees."""
    makes = search.means(Measure.MAKES).tolist()
    points = search.means(Measure.POINTS).tolist()
    wins = list(map(_estimate, search.means(Measure.WIN).tolist()))
    for bid in hopeless_bids(view):
        wins[bid] = 0
    proved = search.proved()
    return {
        move: Figures(
            round(makes[number]) if proved[number] else _estimate(round(makes[number], 2)),
            round(points[number], 1) + 0.0,  # which is never -0.0
            wins[number] if search.to_win else None,
        )
        for move, number in view.move_numbers.items()
    }


def noticeable_points(view: View) -> float:
    """The least difference that is worth a word, under the view's scoring."""
    missed, made = view.payoff[1][:2]
    return max(_NOTICEABLE_SHARE * abs(made - missed), 0.1)


def percent(chance: float, digits: int = 0) -> str:
    """A chance as text, which says 0% or 100% only of exactly 0 or 1."""
    step = 10.0 ** -(digits + 2)
    if 0 < chance < step:
        return f"<{step:.{digits}%}"
    if 1 - step < chance < 1:
        return f">{1 - step:.{digits}%}"
    return f"{chance:.{digits}%}"


def winning_chances(advised: Figures, other: Figures) -> str | None:
    """Both chances of winning, if the advised move's is the better by enough to show."""
    if advised.win is None or other.win is None or advised.win < other.win:
        return None
    for digits in (0, 1):
        better, worse = (percent(each, digits) for each in (advised.win, other.win))
        if better != worse and (advised.win - other.win > 10.0 ** -(digits + 2) or not other.win):
            return f"{better} to win, against {worse}"
    return None


def _estimate(chance: float) -> float:
    return min(max(chance, _NEVER_SURE), 1 - _NEVER_SURE)


def _why(
    search: Search,
    view: View,
    move: int | str,
    figures: dict[int | str, Figures],
    names: Sequence[str],
) -> str | None:
    """Why the move is not the one that its figures, or a beginner, would suggest."""
    own = figures[move]
    richest = max(figures, key=lambda each: figures[each].points)
    safest = max(figures, key=lambda each: figures[each].makes)
    is_costly = figures[richest].points - own.points >= noticeable_points(view)
    is_risky = figures[safest].makes - own.makes > _NOTICEABLE_CHANCE
    is_lost = figures[safest].makes == 0

    motive = None
    if own.win is not None and isinstance(move, int) and own.makes > 0:
        motive = needed_to_win(view, move)
    elif own.win is not None and isinstance(move, str) and (is_costly or is_risky or is_lost):
        motive = spoils(view, move, names)

    account = None
    if is_costly:
        account = _sacrifice(search, view, move, richest, figures)
    elif is_lost:
        account = f"No {'bid can be made' if view.bidding else 'card can make your bid now'}."
    elif own.makes == 1:
        account = "That bid is certain." if view.bidding else "With it, your bid is certain."
    elif is_risky and not motive:
        worth = "more" if own.points > figures[safest].points else "about as much"
        this = move if view.bidding else "this one"
        account = f"{_another(safest)} is safer, but {this} is worth {worth} on average."
    return " ".join(filter(None, (motive, account))) or None


def _sacrifice(
    search: Search,
    view: View,
    move: int | str,
    richest: int | str,
    figures: dict[int | str, Figures],
) -> str:
    """What `move` gets for the points that it gives up, if the sample can tell."""
    pair = view.move_number(move), view.move_number(richest)
    points, margin, win = (
        search.gain(measure, *pair) for measure in (Measure.POINTS, Measure.MARGIN, Measure.WIN)
    )
    own = figures[move]
    other = figures[richest]
    price = f"{other.points - own.points:.1f} points"
    chances = winning_chances(own, other)
    is_real = -points.mean > 2 * points.error
    if chances and (is_real or win.mean > 2 * win.error or other.win == 0):
        return f"It gives up {price} for the match: {chances}."
    if is_real and margin.mean > 0:
        return f"It gives up {price}, but costs the others more."
    if is_real and own.win is not None and other.win is not None:
        chances = f"{percent(own.win)} to win, against {percent(other.win)}"
        return f"It gives up {price}, but for the match the two are too close to call: {chances}."
    return f"{_another(richest)} shows {price} more, but overall the two are too close to call."


def _another(move: int | str) -> str:
    return f"A bid of {move}" if isinstance(move, int) else "Another card"
