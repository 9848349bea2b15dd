"""The champion's move, and why it is not the one that a beginner would expect.

Each sentence is worked out from the asker's own view, so a hint can't give away a card.
"""

from collections.abc import Sequence
from typing import Any

from kachuful_agents import Bot, Move
from kachuful_agents.bots import PointsBot
from kachuful_env import View, ViewBatch
from kachuful_env.engine import beats, kernel
from kachuful_env.support import counted
from kachuful_env.views import view_records

_NOTICEABLE_CHANCE = 0.05
_NOTICEABLE_SHARE = 0.03
"""Of the range of a hand's payoffs."""


def advice_of(bot: Bot, view: View, names: Sequence[str]) -> dict[str, Any]:
    """A bot's move as a page shows it, with any values of the legal moves, and any reason."""
    advice = bot.move(view)
    values = advice.values and {
        move: {"makes": advice.values.makes[move], "points": points}
        for move, points in advice.values.points.items()
    }
    return {"move": advice.value, "values": values, "why": _why(bot, view, advice, names)}


def _why(bot: Bot, view: View, advice: Move, names: Sequence[str]) -> str | None:
    if len(view.legal_moves) == 1:
        return None
    if advice.bid is None:
        plain = _spoils(view, str(advice.card), names)
    else:
        plain = _needed_to_win(view, advice.bid)
    if advice.values is None:
        return plain
    move, points, makes = str(advice.value), advice.values.points, advice.values.makes
    payoffs = [payoff for row in view.payoff for payoff in row]
    given_up = max(points.values()) - points[move]
    costly = given_up > max(0.5, _NOTICEABLE_SHARE * (max(payoffs) - min(payoffs)))
    safest = max(makes, key=lambda each: makes[each])
    risky = makes[safest] - makes[move] > _NOTICEABLE_CHANCE
    lost = not _can_make(view, view.seat)
    if plain and (view.bidding or costly or risky or lost):
        return plain
    if costly and PointsBot(bot).move(view).value != advice.value:
        return f"It gives up about {counted(round(given_up), 'point')}, to play for the match."
    if lost:
        return "No card can make your bid now."
    if risky and points[move] > points[safest]:
        other, own = (f"A bid of {safest}", move) if view.bidding else ("Another card", "this one")
        return f"{other} is safer, but {own} is worth more on average."
    return None


def _needed_to_win(view: View, bid: int) -> str | None:
    """In the last hand, whether `bid` can win where a lower or a higher one can't."""
    if view.hands_left != 0:
        return None
    payoff = view.payoff
    floors = [
        score + min(payoff[other] if other is not None else map(min, payoff))
        for seat, (score, other) in enumerate(zip(view.scores, view.bids, strict=True))
        if seat != view.seat
    ]
    legal = [int(each) for each in view.legal_moves]
    enough = [each for each in legal if view.scores[view.seat] + max(payoff[each]) >= max(floors)]
    if bid not in enough or enough == legal:
        return None
    if enough == [bid]:
        return f"Only a bid of {bid} can still win."
    if bid == enough[0] > legal[0]:
        return f"No bid below {bid} can still win."
    return None


def _spoils(view: View, card: str, names: Sequence[str]) -> str | None:
    """Whether `card`, unlike some other, gives this trick to whoever ruins the best rival's bid."""
    rivals = [seat for seat in range(view.rules.players) if seat != view.seat]
    rival = max(rivals, key=lambda seat: view.scores[seat])
    if not view.trick or view.scores[rival] == 0 or not _can_make(view, rival):
        return None
    record, deck = view_records(ViewBatch.of([view]))[0], view.rules.deck

    def ruins(played: int | str) -> bool:
        takes = _beats(deck.card(played), int(record["best"]), int(record["trump"]))
        rival_takes = not takes and record["winner"] == rival
        return not _can_make(view, rival, int(rival_takes))

    if not ruins(card) or all(map(ruins, view.legal_moves)):
        return None
    name, spoils = names[rival], "spoils" if len(view.trick) == len(rivals) else "may spoil"
    stands = "leads" if view.scores[rival] == max(view.scores) else "is your nearest rival"
    return f"This {spoils} {name}'s {view.bids[rival]}, and {name} {stands}."


def _can_make(view: View, seat: int, this_trick: int | None = None) -> bool:
    """Whether a bid is still within reach, now or once the seat has `this_trick` more."""
    needed, left = (view.bids[seat] or 0) - view.tricks[seat], view.hand_size - sum(view.tricks)
    if this_trick is not None:
        needed, left = needed - this_trick, left - 1
    return 0 <= needed <= left


@kernel
def _beats(card: int, best: int, trump: int) -> bool:
    return beats(card, best, trump)
