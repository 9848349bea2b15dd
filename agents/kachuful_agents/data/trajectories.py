"""From moves in the order of play to a trajectory for each seat of each match."""

import numpy as np

from kachuful_agents.data.layout import HIDDEN, Arrays
from kachuful_env.engine import Bools, Floats, Ints, Records, kernel
from kachuful_env.views import Encoding, card_index


def table_facts(tables: Records, rows: Ints, encoding: Encoding) -> Arrays:
    """The arrays that are read from tables as they wait for a move."""
    hands = np.zeros((len(rows), encoding.rules.players, encoding.cards), np.int8)
    _fill_hands(tables, rows, hands)
    return {
        "hand_numbers": tables["hand_number"][rows],
        "seats": tables["turn"][rows],
        HIDDEN: hands,
    }


def trajectories(moves: list[Arrays], paid: Floats, truncated: Bools) -> Arrays:
    """Every array of a dataset, for matches numbered from 0.

    Args:
        moves: What was seen and done, in the order of play, with NaN for probabilities that nobody
            gave. Its arrays are taken out as they are used, so that few are held twice.
        paid: `[matches, hands, seats]`: the reward for each hand.
        truncated: `[matches]`: whether each stopped short of its end.
    """
    keys = [np.concatenate([each[name] for each in moves]) for name in ("seats", "matches")]
    order = np.lexsort(keys)  # which is stable, so each seat's moves stay in order
    arrays = {
        name: np.concatenate([each.pop(name) for each in moves])[order] for name in list(moves[0])
    }

    forced = arrays["masks"].sum(axis=1) == 1
    arrays["probabilities"][forced] = arrays["masks"][forced]

    matches = arrays["matches"]
    hands = arrays["hand_numbers"]
    seats = arrays["seats"]
    ends = _is_last(matches) | _is_last(seats)
    hand_ends = ends | _is_last(hands)
    hand_returns = paid[matches, hands, seats]
    still_to_come = paid[:, ::-1].cumsum(axis=1)[:, ::-1]
    return arrays | {
        "forced": forced,
        "has_probabilities": ~np.isnan(arrays["probabilities"]).any(axis=1),
        "rewards": np.where(hand_ends, hand_returns, 0),
        "returns": still_to_come[matches, hands, seats],
        "terminals": ends & ~truncated[matches],
        "timeouts": ends & truncated[matches],
        "hand_returns": hand_returns,
        "hand_ends": hand_ends,
    }


def _is_last(labels: Ints) -> Bools:
    """Whether each value ends a run of equal ones."""
    return np.append(labels[1:] != labels[:-1], True)


@kernel
def _fill_hands(tables: Records, rows: Ints, hands: Ints) -> None:
    """Seats are counted from the mover, and suits from the trump, as in an observation."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        for place in range(table.players):
            seat = (table.turn + place) % table.players
            for slot in range(table.held[seat]):
                hands[index, place, card_index(table, table.hands[seat, slot])] += 1
