"""What a user's losses are to aim at, gathered while the hands are played."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from kachuful_agents import Bot
from kachuful_env import BatchEnv, KachufulError, ViewBatch
from kachuful_env.engine import (
    MAX_PLAYERS,
    MAX_RANKS,
    MAX_SUITS,
    Ints,
    Records,
    each,
    parallel_kernel,
    strength_of,
    suit_of,
)
from kachuful_env.envs import table_records
from kachuful_env.support import quoted
from kachuful_train.features import Tokens, as_array


class Decisions(NamedTuple):
    """One decision at each of some tables, just before its move is made."""

    views: ViewBatch
    """What each mover knows, as any bot takes it."""
    tokens: Tokens
    """The same, as the network is told it."""
    hands: Tensor
    """`[decisions, 16 seats, 8 suits, 23 ranks]`: the copies of each card that each seat holds."""
    log_probabilities: Tensor
    """`[decisions, MOVES]`."""
    moves: Tensor
    """`[decisions]`: those that the policy has drawn."""
    policy: Bot
    """The network as it is now, for a search to play out hands with."""


Target = Callable[[Decisions], Tensor | ArrayLike]
"""Returns a row for each decision, of the same shape every time."""


def gather_targets(targets: Mapping[str, Target], decisions: Decisions) -> dict[str, Tensor]:
    """Each function's rows, copied to the learner's device."""
    gathered = {}
    for name, target in targets.items():
        given = target(decisions)
        wanted = f"targets: {quoted(name)} must return an array with a row for each decision"
        try:
            rows = torch.asarray(given, device=decisions.moves.device, copy=True)
        except (TypeError, ValueError, RuntimeError):
            raise KachufulError(f"{wanted}, not {quoted(given)}") from None
        if rows.shape[:1] != decisions.moves.shape:
            raise KachufulError(f"{wanted}, not {list(rows.shape)} for {len(decisions.moves)}")
        gathered[name] = rows.float() if rows.is_floating_point() else rows
    return gathered


def joined_targets(steps: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """The rows of every step, in order."""
    joined = {}
    for name in steps[0]:
        shapes = sorted({tuple(step[name].shape[1:]) for step in steps})
        if len(shapes) > 1:
            raise KachufulError(
                f"targets: {quoted(name)} must return rows of one shape, "
                f"not {list(shapes[0])} and {list(shapes[-1])}; pad them"
            )
        joined[name] = torch.cat([step[name] for step in steps])
    return joined


def hands_at(env: BatchEnv, rows: Tensor) -> Tensor:
    """`Decisions.hands` of the tables `rows`."""
    shape = (len(rows), MAX_PLAYERS, MAX_SUITS, MAX_RANKS)
    hands = torch.zeros(shape, dtype=torch.int8, device=rows.device)
    _count_cards(table_records(env), as_array(rows), as_array(hands))
    return hands


@parallel_kernel
def _count_cards(tables: Records, rows: Ints, hands: Ints) -> None:
    for index in each(len(rows)):
        table = tables[rows[index]]
        for seat in range(table.players):
            for slot in range(table.held[seat]):
                card = table.hands[seat, slot]
                hands[index, seat, suit_of(card), strength_of(card)] += 1
