"""What the standings alone say for a move, by counting and with no estimate."""

from collections.abc import Sequence

from kachuful_env import View, ViewBatch
from kachuful_env.engine import beats, kernel
from kachuful_env.views import view_records


def hopeless_bids(view: View) -> list[int]:
    """The last bids of a match that can't catch the leader, whatever happens."""
    if not view.bidding or view.hands_left != 0:
        return []
    payoff = view.payoff
    floors = [
        score + min(payoff[other] if other is not None else map(min, payoff))
        for seat, (score, other) in enumerate(zip(view.scores, view.bids, strict=True))
        if seat != view.seat
    ]
    needed = max(floors) - view.scores[view.seat]
    return [bid for bid in map(int, view.legal_moves) if max(payoff[bid]) < needed]


def needed_to_win(view: View, bid: int) -> str | None:
    """Whether every other bid, or every lower one, is hopeless where `bid` is not."""
    hopeless = hopeless_bids(view)
    others = [each for each in map(int, view.legal_moves) if each != bid]
    if not hopeless or bid in hopeless:
        return None
    if hopeless == others:
        return "No other bid can still win."
    if hopeless == [each for each in others if each < bid]:
        return f"No bid below {bid} can still win."
    return None


def spoils(view: View, card: str, names: Sequence[str]) -> str | None:
    """Whether `card`, unlike some other, gives this trick to whoever ruins the best rival's bid."""
    rivals = [seat for seat in range(view.rules.players) if seat != view.seat]
    rival = max(rivals, key=lambda seat: view.scores[seat])
    if not view.trick or view.scores[rival] == 0 or not _can_make(view, rival):
        return None
    (record,) = view_records(ViewBatch.of([view]))
    deck = view.rules.deck

    def ruins(played: int | str) -> bool:
        takes = _beats(deck.card(played), int(record["best"]), int(record["trump"]))
        rival_takes = not takes and record["winner"] == rival
        return not _can_make(view, rival, int(rival_takes))

    if not ruins(card) or all(map(ruins, view.legal_moves)):
        return None
    name = names[rival]
    verb = "spoils" if len(view.trick) == len(rivals) else "may spoil"
    stands = "leads" if view.scores[rival] == max(view.scores) else "is your nearest rival"
    return f"This {verb} {name}'s {view.bids[rival]}, and {name} {stands}."


def _can_make(view: View, seat: int, this_trick: int | None = None) -> bool:
    """Whether a bid is still within reach, now or once the seat has `this_trick` more."""
    needed = (view.bids[seat] or 0) - view.tricks[seat]
    left = view.hand_size - sum(view.tricks)
    if this_trick is not None:
        needed -= this_trick
        left -= 1
    return 0 <= needed <= left


@kernel
def _beats(card: int, best: int, trump: int) -> bool:
    return beats(card, best, trump)
