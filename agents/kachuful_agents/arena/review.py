"""An opinion of a match: its mistakes or where a bot would differ, and who was winning."""

import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kachuful_agents.arena.advice import (
    Advice,
    Adviser,
    adviser_of,
    figures_of,
    noticeable_points,
    winning_chances,
)
from kachuful_agents.bots import (
    DEFAULT_DEALS,
    Bot,
    Move,
    OnnxBot,
    SearchBot,
    behind_points,
    moves_of,
)
from kachuful_agents.search import Budget, Estimate, Measure, Search
from kachuful_env import Match, View

_ERRORS = 3
"""The standard errors that a loss must reach to be a mistake."""

_LEAST_CHANCE = 0.02
"""A smaller loss in the chance of winning is within the doubt about how the others play."""

_LEAST_HOPE = 0.005
"""A move that adds this much to the chance of winning is excused the points that it costs."""


@dataclass(frozen=True)
class Decision:
    """A move of a match, and all that its seat knew then."""

    hand: int
    """Counted from 0."""
    place: int
    """Among the hand's bids and then its cards, counted from 0."""
    view: View
    move: int | str


@dataclass(frozen=True)
class Objection(Decision):
    """A move that a bot would not have made."""

    advice: Move


@dataclass(frozen=True)
class Mistake(Decision):
    """A move that search shows to be clearly worse than another."""

    advice: Advice
    """With the figures of the two moves, from deals that had no part in choosing the better."""
    points: float
    """The expected points that it lost; or, if it only helped the others, the margin. 0 if the
    loss was in the chance of winning alone."""
    chance: float
    """What it took from the chance of winning; 0 if that is unknown or unclear."""


@dataclass(frozen=True)
class Review:
    """An opinion of the moves of one match."""

    bot: str
    choices: int
    """How many of the reviewed moves had an alternative."""
    searched: bool
    """Whether the remarks are mistakes, and not mere objections."""
    remarks: dict[tuple[int, int], Objection | Mistake]
    """By hand and place, in the order of play."""

    @property
    def mistakes(self) -> list[Mistake]:
        return costliest(each for each in self.remarks.values() if isinstance(each, Mistake))


def review_match(
    match: Match,
    bot: Bot,
    seat: int | None = None,
    skip: Container[tuple[int, int]] = (),
    progress: Callable[[float], None] | None = None,
) -> Review:
    """Play `match` again, showing `bot` only what each seat knew; all seats, or just `seat`.

    A search finds mistakes, and so does a trained bot with values, by a search on it. Any other
    bot only says where it differs. `skip` holds the hand and place of any moves to leave out, such
    as a record's `stand_ins`.
    """
    choices = choices_in(match, seat, skip)
    remarks: dict[tuple[int, int], Objection | Mistake] = {}
    if adviser := _reviewer(bot):
        for done, each in enumerate(choices, 1):
            if mistake := judge(each, adviser):
                remarks[each.hand, each.place] = mistake
            if progress:
                progress(done / len(choices))
        return Review(adviser.name, len(choices), True, remarks)

    replies = moves_of(bot, [each.view for each in choices]) if choices else []
    for each, advice in zip(choices, replies, strict=True):
        if advice.value != each.move:
            remarks[each.hand, each.place] = Objection(**vars(each), advice=advice)
    return Review(bot.name, len(choices), False, remarks)


def choices_in(
    match: Match, seat: int | None = None, skip: Container[tuple[int, int]] = ()
) -> list[Decision]:
    """The moves that had an alternative: everyone's or `seat`'s, but for those in `skip`."""
    return [
        each
        for each in _decisions(match)
        if seat in (None, each.view.seat)
        and (each.hand, each.place) not in skip
        and len(each.view.legal_moves) > 1
    ]


def judge(decision: Decision, adviser: Adviser) -> Mistake | None:
    """One search chooses and another prices, as a choice looks best on the deals that made it."""
    view = decision.view
    made = view.move_number(decision.move)
    choosing = adviser.search(view)
    # The best move for the match may be a long shot, beside which a hopeless one loses little.
    for better in dict.fromkeys([choosing.choose(), choosing.best_for_margin()]):
        if not choosing.are_equal(better, made):
            mistake = _priced(decision, better, adviser.search(view, again=True))
            if mistake:
                return mistake
    return None


def _priced(decision: Decision, better: int, pricing: Search) -> Mistake | None:
    view = decision.view
    made = view.move_number(decision.move)
    points, margin, win = (
        pricing.gain(measure, better, made)
        for measure in (Measure.POINTS, Measure.MARGIN, Measure.WIN)
    )
    least = noticeable_points(view)
    # Points are not lost if the others lose more by it, or if they buy a chance of winning.
    is_gamble = pricing.to_win and -win.mean > max(win.error, _LEAST_HOPE)
    loses_points = _is_clear(points, least) and margin.mean > margin.error and not is_gamble
    loses_chance = pricing.to_win and _is_clear(win, _LEAST_CHANCE)
    loses_margin = not pricing.to_win and _is_clear(margin, least)
    if not (loses_points or loses_chance or loses_margin):
        return None

    move = view.move_named(better)
    every = figures_of(pricing, view)
    figures = {each: every[each] for each in every if each in (move, decision.move)}
    gained = round(figures[move].points - figures[decision.move].points, 1)
    chances = winning_chances(figures[move], figures[decision.move])
    if loses_points:
        lost = gained
        why = f"That is worth {gained} points more{f': {chances}' if loses_chance else ''}."
    elif loses_chance:
        lost = 0.0
        price = f"gives up {-gained} points" if gained < 0 else "is better"
        why = f"That {price} for the match: {chances}."
    else:
        lost = round(margin.mean, 1)
        why = f"That gains {lost} points on the others."
    chance = win.mean if loses_chance else 0.0
    return Mistake(**vars(decision), advice=Advice(move, figures, why), points=lost, chance=chance)


def costliest(mistakes: Iterable[Mistake]) -> list[Mistake]:
    """The worst for the match and the worst in points, by turns, so that neither kind is buried."""
    found = list(mistakes)
    by_chance = sorted((each for each in found if each.chance), key=lambda each: -each.chance)
    by_points = sorted((each for each in found if each.points), key=lambda each: -each.points)
    by_turns = itertools.chain.from_iterable(itertools.zip_longest(by_chance, by_points))
    return list({(each.hand, each.place): each for each in by_turns if each}.values())


def win_chances(match: Match, bot: Bot) -> list[list[float]]:
    """Each seat's chance of winning in each hand that is fully bid, and last the result, if any.

    A chance is `bot`'s for the seat as it bids, scaled so that a hand's add up to 1. The list is
    empty if the bot can't say, as when a target score leaves the number of hands open.
    """
    players = match.rules.players
    bids = [each for each in _decisions(match) if each.view.bidding]
    del bids[len(bids) - len(bids) % players :]
    if not bids:
        return []
    chances = np.zeros((len(bids) // players, players))
    for bid, reply in zip(bids, moves_of(bot, [each.view for each in bids]), strict=True):
        if reply.values is None or reply.values.win is None:
            return []
        chances[bid.hand, bid.view.seat] = max(reply.values.win, 1e-6)
    if match.winners:
        chances = np.vstack([chances, np.isin(range(players), match.winners)])
    shares: list[list[float]] = (chances / chances.sum(axis=1, keepdims=True)).tolist()
    return shares


def _decisions(match: Match) -> Iterator[Decision]:
    hands = match.sheet if match.over else [*match.sheet, match.hand]
    again = Match(match.rules, seed=match.seed, deals=[hand.deal for hand in hands])
    for hand in hands:
        bids = [bid for seat in hand.bidding_order if (bid := hand.bids[seat]) is not None]
        moves: list[int | str] = [*bids, *(card for _, card in hand.plays)]
        for place, move in enumerate(moves):
            yield Decision(hand.number, place, again.view(), move)
            again.move(move)


def _reviewer(bot: Bot) -> Adviser | None:
    inner = behind_points(bot)
    if isinstance(inner, OnnxBot) and inner.has_values:
        search = SearchBot(inner, Budget(DEFAULT_DEALS))
        return Adviser(search, f"search:{bot.name}", for_points=inner is not bot)
    return adviser_of(bot)


def _is_clear(loss: Estimate, least: float) -> bool:
    return loss.mean >= max(_ERRORS * loss.error, least)
