"""The bot that tries each legal move on many imagined deals."""

import numpy as np

from kachuful_agents.bots.base import Bot
from kachuful_agents.search import (
    COUNT,
    CountRecord,
    count_cards,
    expected_tricks,
    play_out,
    sample_deal,
)
from kachuful_env import ViewBatch
from kachuful_env.engine import (
    MOVES,
    NONE,
    TABLE,
    Ints,
    Records,
    TableRecord,
    ViewRecord,
    allowed_moves,
    apply_move,
    copy_hand,
    kernel,
    lowest_bit,
    mix,
    points,
    subkernel,
)
from kachuful_env.views import view_records

DEFAULT_SAMPLES = 100
MAX_SAMPLES = 100_000


class MonteCarloBot(Bot):
    """Plays the move with the best margin over `samples` deals, weighted by the bids made."""

    draws_moves = True

    def __init__(self, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> None:
        self.samples = samples
        self.seed = seed

    def act(self, views: ViewBatch) -> Ints:
        moves = np.zeros(len(views), np.int64)
        _search(view_records(views), views.hashes(self.seed), self.samples, moves)
        return moves


@kernel
def _search(views: Records, keys: Ints, samples: int, moves: Ints) -> None:
    counts = np.empty(1, COUNT)
    tables = np.empty(2, TABLE)
    margins = np.empty(MOVES)
    for row in range(len(views)):
        view = views[row]
        count = counts[0]
        deal = tables[0]
        trial = tables[1]
        legal = allowed_moves(view)
        if not legal & (legal - 1):
            moves[row] = lowest_bit(legal) if legal else 0
            continue
        count_cards(view, count)
        for move in range(MOVES):
            margins[move] = 0.0 if legal >> move & 1 else -np.inf
        for sample in range(samples):
            key = mix(keys[row], sample)
            sample_deal(view, count, key, deal)
            weight = _fit_to_bids(view, count, deal)
            for move in range(view.hand_size + 1):
                if legal >> move & 1:
                    copy_hand(deal, trial)
                    apply_move(trial, move)
                    play_out(trial, count, mix(key, -1))
                    margins[move] += weight * _margin(trial, view.seat)
        moves[row] = margins.argmax()


@subkernel
def _fit_to_bids(view: ViewRecord, count: CountRecord, deal: TableRecord) -> float:
    """How well the imagined hands explain the tricks that their seats still want."""
    misfit = 0.0
    for seat in range(view.players):
        if seat != view.seat and view.bids[seat] != NONE:
            needed = min(max(view.bids[seat] - view.tricks[seat], 0), view.held[seat])
            misfit += (expected_tricks(deal, count, seat) - needed) ** 2
    # Softened by the size of the table, or one deal would outweigh all the rest.
    return float(np.exp(-min(misfit * 6 / (view.players + view.hand_size), 30.0)))


@subkernel
def _margin(table: TableRecord, seat: int) -> float:
    total = 0
    for other in range(table.players):
        total += points(table, table.bids[other], table.tricks[other])
    own = points(table, table.bids[seat], table.tricks[seat])
    margin: float = own - (total - own) / (table.players - 1)
    return margin
