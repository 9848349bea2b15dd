"""Where a bot would have played a match differently."""

from dataclasses import dataclass

from kachuful_agents import Bot, Move
from kachuful_env import Match


@dataclass(frozen=True)
class Review:
    """A bot's opinion of the moves of one match."""

    bot: str
    choices: int
    """How many of the reviewed moves had an alternative."""
    objections: dict[tuple[int, int], Move]
    """What it would have done, by hand and then by the move's place among its bids and cards."""


def review_match(match: Match, bot: Bot, seat: int | None = None) -> Review:
    """Play `match` again, showing `bot` only what each seat knew; all seats, or just `seat`."""
    hands = match.sheet if match.over else [*match.sheet, match.hand]
    again = Match(match.rules, seed=match.seed, deals=[hand.deal for hand in hands])
    choices, objections = 0, {}
    for hand in hands:
        bids = [bid for each in hand.bidding_order if (bid := hand.bids[each]) is not None]
        moves: list[int | str] = [*bids, *(card for _, card in hand.plays)]
        for place, move in enumerate(moves):
            view = again.view()
            if seat in (None, view.seat) and len(view.legal_moves) > 1:
                choices += 1
                if (advice := bot.move(view)).value != move:
                    objections[hand.number, place] = advice
            again.move(move)
    return Review(bot.name, choices, objections)
