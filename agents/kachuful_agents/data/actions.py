"""Between a bot's moves, which are bids or slots of the hand, and the environments' actions."""

import numpy as np
from numpy.typing import ArrayLike

from kachuful_env import IllegalMoveError, KachufulError, ViewBatch
from kachuful_env.engine import (
    MOVES,
    NONE,
    Bools,
    Floats,
    Ints,
    Records,
    allowed_moves,
    is_bidding,
    kernel,
)
from kachuful_env.views import Encoding, card_index, encoding_of, view_records


def to_actions(views: ViewBatch, moves: ArrayLike) -> Ints:
    """The environments' action for a legal move in each view, as `Bot.act` gives them."""
    table = _action_table(views)
    is_chosen = np.arange(MOVES) == _one_each("move", moves, views)[:, None]
    return _only_legal("move", moves, is_chosen & (table != NONE), table)


def to_moves(views: ViewBatch, actions: ArrayLike) -> Ints:
    """The bid or the slot of the hand for a legal action in each view, for `Bot.act` to return."""
    table = _action_table(views)
    is_chosen = table == _one_each("action", actions, views)[:, None]
    return _only_legal("action", actions, is_chosen & (table != NONE), np.arange(MOVES))


def to_action_probabilities(views: ViewBatch, probabilities: ArrayLike) -> Floats:
    """A bot's `[views, MOVES]` probabilities as `[views, actions]`. Illegal actions get 0."""
    table = _action_table(views)
    given = np.asarray(probabilities)
    if given.shape != table.shape:
        raise KachufulError(f"probabilities must have the shape {table.shape}, not {given.shape}")
    rows, moves = np.nonzero(table != NONE)
    spread = np.zeros((len(views), _encoding(views).actions), np.float32)
    spread[rows, table[rows, moves]] = given[rows, moves]
    return spread


def _one_each(noun: str, numbers: ArrayLike, views: ViewBatch) -> Ints:
    given = np.asarray(numbers)
    if given.shape != (len(views),) or given.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"{noun}s must be a whole number for each of {len(views)} views, "
            f"not {given.dtype} of shape {given.shape}"
        )
    return given


def _only_legal(noun: str, given: ArrayLike, is_chosen: Bools, answers: Ints) -> Ints:
    """The one of `answers` that `is_chosen` marks in each row."""
    is_legal = is_chosen.any(axis=1)
    if not is_legal.all():
        row = is_legal.argmin()
        raise IllegalMoveError(f"{noun} {np.asarray(given)[row]} is illegal in view {row}")
    chosen: Ints = (answers * is_chosen).sum(axis=1)
    return chosen


def _encoding(views: ViewBatch) -> Encoding:
    if not isinstance(views, ViewBatch) or not views.rule_sets:
        raise KachufulError("views must be a ViewBatch; ViewBatch.of makes one from a list")
    first, *others = map(encoding_of, set(views.rule_sets))
    if any((other.counts, other.actions) != (first.counts, first.actions) for other in others):
        raise KachufulError("these views share no actions: their decks or largest hands differ")
    return first


def _action_table(views: ViewBatch) -> Ints:
    """`[views, MOVES]`: the action of each legal move, and NONE for the others."""
    encoding = _encoding(views)
    records = view_records(views)
    encoding.check_fits(int(records["hand_size"].max(initial=0)))
    table = np.full((len(views), MOVES), NONE, np.int64)
    _fill_actions(records, encoding.counts, table)
    return table


@kernel
def _fill_actions(views: Records, counts: int, table: Ints) -> None:
    for row in range(len(views)):
        view = views[row]
        legal = allowed_moves(view)
        for move in range(view.hand_size + 1):
            if legal >> move & 1:
                action = move if is_bidding(view) else counts + card_index(view, view.hand[move])
                table[row, move] = action
