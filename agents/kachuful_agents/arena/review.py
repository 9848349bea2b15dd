"""A bot's opinion of a match: where it would differ, at what cost, and who was winning."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from kachuful_agents.bots import Bot, Move, PointsBot, moves_of
from kachuful_env import Match, View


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
    """A move that the reviewer would not have made."""

    advice: Move
    cost: float | None
    """The expected points that `move` lost against `advice`, if the reviewer has values."""
    for_the_match: bool
    """Whether `advice` gives up points because of the standings, so that `cost` is below 0."""


@dataclass(frozen=True)
class Review:
    """A bot's opinion of the moves of one match."""

    bot: str
    choices: int
    """How many of the reviewed moves had an alternative."""
    objections: dict[tuple[int, int], Objection]
    """By hand and place, in the order of play."""

    def mistakes(self, seat: int | None = None) -> list[Objection]:
        """The moves that cost about a tenth of a point or more, costliest first; or `seat`'s."""
        found = [each for each in self.objections.values() if seat in (None, each.view.seat)]
        costly = [each for each in found if round(each.cost or 0, 1) > 0]
        return sorted(costly, key=lambda each: -(each.cost or 0))


def review_match(
    match: Match, bot: Bot, seat: int | None = None, skip: Container[tuple[int, int]] = ()
) -> Review:
    """Play `match` again, showing `bot` only what each seat knew; all seats, or just `seat`.

    The bot's own move is the reference, so it is never a mistake, even where it gives up points.
    `skip` holds the hand and place of any moves to leave out, such as a record's `stand_ins`.
    """
    choices = [
        each
        for each in _decisions(match)
        if seat in (None, each.view.seat)
        and (each.hand, each.place) not in skip
        and len(each.view.legal_moves) > 1
    ]
    replies = moves_of(bot, [each.view for each in choices]) if choices else []
    objections = {
        (each.hand, each.place): _objection(each, advice, bot)
        for each, advice in zip(choices, replies, strict=True)
        if advice.value != each.move
    }
    return Review(bot.name, len(choices), objections)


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


def _objection(decision: Decision, advice: Move, bot: Bot) -> Objection:
    cost, for_the_match = None, False
    if advice.values is not None:
        points = advice.values.points
        cost = points[str(advice.value)] - points[str(decision.move)]
        if round(cost, 1) < 0:
            for_the_match = PointsBot(bot).move(decision.view).value != advice.value
    return Objection(**vars(decision), advice=advice, cost=cost, for_the_match=for_the_match)
