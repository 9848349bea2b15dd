"""How a seat is supposed to play, and the decisions of a hand that this can be held against."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kachuful_env import ViewBatch
from kachuful_env.engine import (
    MOVES,
    NONE,
    Floats,
    Ints,
    Records,
    copy_public,
    insert_sorted,
    is_bidding,
    kernel,
    open_hand,
    place_bid,
    place_card,
)
from kachuful_env.views import blank_views, view_records

Policy = Callable[[ViewBatch], tuple[Ints, Floats | None]]
"""A bot's `act_with_probabilities`."""


class Model(NamedTuple):
    """A policy, and how closely a seat is thought to follow it."""

    policy: Policy
    sharpness: float = 3.0
    """The power to which its probabilities are raised. A bot that plays its likeliest move is
    surer than they say."""
    slip: float = 0.004
    """Added to the chance of every legal move, so that no move rules a hand out."""
    draws: bool = False
    """Whether the policy draws its moves, so that one view may lead to several."""

    def chances(self, views: ViewBatch, moves: Ints) -> Floats:
        """The chance that the seat makes each of `moves`; 1 where it has no choice."""
        legal = views.legal()
        choices = legal.sum(axis=1)
        # A move that isn't legal is a revoke that some front end allowed, and tells nothing.
        rows = np.flatnonzero((choices > 1) & legal[np.arange(len(moves)), moves])
        chances = np.ones(len(moves))
        if len(rows):
            weights = probabilities_of(self.policy, views[rows]) ** self.sharpness
            meant = weights[np.arange(len(rows)), moves[rows]] / weights.sum(axis=1)
            chances[rows] = (meant + self.slip) / (1 + self.slip * choices[rows])
        return chances


def probabilities_of(policy: Policy, views: ViewBatch, doubt: float = 0.0) -> Floats:
    """`[views, MOVES]`. A policy that gives none has 1 for its move, and `doubt` for each other."""
    moves, probabilities = policy(views)
    if probabilities is None:
        return np.where(np.arange(MOVES) == np.asarray(moves)[:, None], 1.0, doubt)
    return probabilities.astype(np.float64)


def without_standings(views: ViewBatch) -> ViewBatch:
    """Copies that give neither `scores` nor `hands_left`."""
    copies = views[:]
    records = view_records(copies)
    records["scores"] = 0
    records["hands_left"] = NONE
    return copies


class History:
    """The bids and cards of a position's hand so far, in the order in which they were made."""

    def __init__(self, position: ViewBatch) -> None:
        (view,) = view_records(position)
        count = int(view["bid_count"] + view["play_count"])
        self._rule_sets = position.rule_sets
        self._views = blank_views(count + 1)
        self._made = np.empty(count, np.int64)
        _replay(view_records(position), self._views, self._made)

    def steps_of(self, seat: int) -> Ints:
        return np.flatnonzero(self._views["seat"][:-1] == seat)

    def imagine(self, steps: Ints, hands: Ints) -> tuple[ViewBatch, Ints]:
        """What the mover saw at each step if it holds that row of `hands` now, and its move."""
        views = blank_views(len(steps))
        moves = np.empty(len(steps), np.int64)
        _imagine(self._views, self._made, steps, np.ascontiguousarray(hands), views, moves)
        return ViewBatch(self._rule_sets, views), moves


@kernel
def _replay(positions: Records, views: Records, made: Ints) -> None:
    """Fill in all that was public before each move, and the bid or card that followed."""
    position = positions[0]
    copy_public(position, views[0])
    open_hand(views[0])
    views[0].nonce = 0  # a bot's draws are no part of what is known about it
    for step in range(len(made)):
        view = views[step]
        view.seat = view.turn
        copy_public(view, views[step + 1])
        if is_bidding(view):
            made[step] = position.bids[view.turn]
            place_bid(views[step + 1], made[step])
        else:
            made[step] = position.plays[view.play_count]
            place_card(views[step + 1], made[step])


@kernel
def _imagine(
    past: Records, made: Ints, steps: Ints, hands: Ints, views: Records, moves: Ints
) -> None:
    for row, step in enumerate(steps):
        view = views[row]
        copy_public(past[step], view)
        view.seat = view.turn

        held = 0
        for card in hands[row]:
            if card != NONE:
                view.hand[held] = card
                held += 1
        for later in range(max(step, view.players), len(made)):
            if past[later].seat == view.seat:
                insert_sorted(view.hand, held, made[later])
                held += 1
        moves[row] = made[step] if is_bidding(view) else 0
        while not is_bidding(view) and view.hand[moves[row]] != made[step]:
            moves[row] += 1
