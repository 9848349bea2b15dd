"""A bot with a memory, which checks that it is shown one seat of one match, in order."""

import remembering  # Named as a bot, this file is run again, and must still fill the tests' list.
from kachuful_agents import StatefulBot

DIARIST = f"{__file__}:Diarist"
FINISHED = []


class Diarist(StatefulBot):
    def __init__(self):
        self.seat, self.bid, self.cards, self.hands, self.scores = None, None, None, [], None

    def choose(self, view):
        assert len(view.legal_moves) > 1
        self.check(view)
        if view.bidding:
            self.bid = view.legal_moves[len(self.hands) % 2]
        return self.bid if view.bidding else view.legal_moves[0]

    def on_hand_end(self, view, points):
        self.check(view)
        assert (view.hand, len(view.plays)) == ([], view.rules.players * view.hand_size)
        self.hands.append((view.plays, points))
        self.bid = self.cards = None

    def on_match_end(self, scores):
        assert self.scores is None
        self.scores = scores
        remembering.FINISHED.append(self)

    def check(self, view):
        plays = zip(view.play_seats, view.plays, strict=True)
        cards = sorted(view.hand + [card for seat, card in plays if seat == view.seat])
        assert self.scores is None
        assert self.seat in (None, view.seat)
        assert self.cards in (None, cards)
        assert self.bid in (None, view.bids[view.seat])
        self.seat, self.cards = view.seat, cards


def diary_of(match):
    """The `hands` and `scores` that every seat of a finished match should have been told."""
    hands = [([card for _, card in hand.plays], list(hand.points)) for hand in match.sheet]
    return hands, match.scores
