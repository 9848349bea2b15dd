"""A bot file's `points` and `makes`: the network's chances, held to what plain counting proves.

This code travels inside every bot file. It is `[views, moves, …]` throughout, where a move is a
slot of the hand or a bid.
"""

import torch
from torch import Tensor
from torch.nn import functional

from kachuful_agents.features import OUTCOMES, REACH
from kachuful_env.engine import MAX_DECKS, MAX_RANKS, MOVES, NONE
from kachuful_train.features import Padded, Position, by_suit, largest, look_up, total

_FALL = 0.3
"""How much less likely a count of tricks is, for each step from the hand's likely count."""
_MOST_IN_SUIT = MAX_DECKS * MAX_RANKS + 1


def points_and_makes(padded: Padded, of_cards: Tensor, of_bids: Tensor) -> tuple[Tensor, Tensor]:
    """`[views, MOVES]` each, from the chances of the outcomes after each slot and each bid."""
    position = padded.position
    counter = _Counter(position)
    cards = torch.cat([counter.equalised(of_cards, padded.playable), counter.after_cards()], 2)
    bids = torch.cat([of_bids, counter.after_bids()], 2)
    moves = _by_move(cards, padded.playable) + _by_move(bids, padded.bids.real)
    outcomes = moves[:, :, :OUTCOMES]
    is_legal, bid, fewest, most, likely = moves[:, :, OUTCOMES:].split(1, 2)

    tricks = position.bid.transpose(1, 2)
    off = tricks - bid
    is_open = (tricks + 1 > fewest).float() * (tricks < most + 1).float()
    chances = _by_tricks(outcomes, off, is_open * _FALL ** (tricks - likely).abs()) * is_legal
    payoffs = look_up(position.arrays["payoff"].float(), bid)
    return (chances * payoffs).sum(2), (chances * (off == 0).float()).sum(2)


def _by_move(rows: Tensor, legal: Tensor) -> Tensor:
    return functional.pad(rows * legal, (0, 0, 0, MOVES))[:, :MOVES]


def _by_tricks(outcomes: Tensor, off: Tensor, weights: Tensor) -> Tensor:
    """The chance of each count of tricks. `weights` share out the two outcomes that span many."""
    outcome = off.clamp(-REACH, REACH)
    of_outcome = weights
    for end in (-REACH, REACH):
        is_end = (outcome == end).float()
        of_end = (weights * is_end).sum(2, keepdim=True)
        of_outcome = of_outcome * (1 - is_end) + of_end * is_end
    said = outcomes.gather(2, (outcome + REACH).long()) + 1e-12
    chances = said * (weights / of_outcome.clamp(min=1e-30))
    return chances / chances.sum(2, keepdim=True).clamp(min=1e-30)


class _Counter:
    """Counts the tricks that the seat to move can end with.

    Each move gets five columns: a 1, the bid, and the fewest, the most and the likely tricks.
    """

    def __init__(self, position: Position) -> None:
        self._position = position
        tricks = position.tricks
        self._takes_lead = tricks.takes_lead()
        self._is_held = position.held_suits.sum(2, keepdim=True)
        self._trump = by_suit(tricks.trump).transpose(1, 2)
        self._is_trump = position.held_suits @ self._trump
        self._bid = look_up(tricks.bids, position.mover)
        self._taken = look_up(position.taken, position.mover)

        steps = position.seat - position.mover
        steps = steps + tricks.players * (steps < 0).float()
        is_rival = (position.taken > NONE).float() * (steps > 0).float()
        is_to_play = is_rival * (steps + tricks.in_trick < tricks.players).float()
        may_hold = torch.cat([is_rival, is_to_play], 2).transpose(1, 2) @ (1 - position.voids)
        any_may_hold, later_may_hold = may_hold.clamp(0, 1).transpose(1, 2).split(1, 2)
        self._later_may_hold = later_may_hold
        """`[views, suits, 1]`: whether some seat yet to play may hold the suit."""
        is_in_play = position.held_suits @ any_may_hold
        self._around = {name: count * is_in_play for name, count in position.unseen_around.items()}
        """For each card held, those of its suit that a rival may hold."""

        # A higher trump beats only one card, so the rest of a run of trumps must take tricks.
        higher = self._around["above"] + self._around["equal"]
        run = self._is_trump * (total(self._is_trump) - self._is_trump.cumsum(1) + 1)
        self._sure_from = run - higher
        """Of each trump: the tricks that it and those above it are sure of."""
        self._sure = largest(self._sure_from).relu()
        self._trick_chance = self._is_held * self._share_outranked() ** (tricks.players - 1)

    def after_bids(self) -> Tensor:
        bid = self._position.bid
        ones = torch.ones_like(bid)
        of_hand = [self._sure, total(self._is_held), total(self._trick_chance)]
        return torch.cat([ones, bid, ones * torch.cat(of_hand, 2)], 2)

    def after_cards(self) -> Tensor:
        ones = torch.ones_like(self._is_held)
        slot = ones.cumsum(1)
        shortens_run = self._is_trump * (slot + 1 > slot.transpose(1, 2)).float()
        sure_later = (self._sure_from.transpose(1, 2) - shortens_run).amax(2, keepdim=True).relu()
        sure = self._takes_lead * self._is_unbeatable() + sure_later
        fewest = self._taken + sure.maximum(self._takes_lead * self._is_trump * self._sure)
        most = self._taken + self._takes_lead + total(self._is_held) - 1
        given_up = self._trick_chance * (1 - self._takes_lead)
        likely = self._taken + total(self._trick_chance) - given_up
        return torch.cat([ones, ones * self._bid, fewest, most, likely], 2)

    def equalised(self, outcomes: Tensor, playable: Tensor) -> Tensor:
        """Cards that nothing in play lies between get the mean of their chances."""
        around = self._around
        kind = self._position.hand["suit"] * 2 + self._takes_lead
        place = (kind * _MOST_IN_SUIT + around["below"]) * _MOST_IN_SUIT + around["above"]
        touching = (place == place.transpose(1, 2)).float() * playable.transpose(1, 2)
        return torch.matmul(touching / touching.sum(2, keepdim=True).clamp(min=1), outcomes)

    def _is_unbeatable(self) -> Tensor:
        """Whether no seat yet to play can hold a card that beats this one."""
        position = self._position
        in_suit = self._around["above"] * (position.held_suits @ self._later_may_hold)
        trumps = position.trumps_unseen * total(self._trump * self._later_may_hold)
        beating: Tensor = in_suit + trumps * (1 - self._is_trump)
        return (beating < 1).float()

    def _share_outranked(self) -> Tensor:
        """Roughly, the share of the unseen cards that each card outranks."""
        below, equal, above = (self._around[name] for name in ("below", "equal", "above"))
        in_suit = (below + (equal + 1) / 2) / (below + equal + above + 1)
        trumps = total(self._trump) / self._position.deck["suits"]
        of_trump: Tensor = 1 - trumps + trumps * in_suit
        of_side_card: Tensor = (1 - trumps) * in_suit
        return of_side_card + self._is_trump * (of_trump - of_side_card)
