"""What a batch does at each of its tables, as kernels for the CPU and the GPU alike."""

from kachuful_env.engine import (
    MOVES,
    NONE,
    VIEW,
    Bools,
    Floats,
    Ints,
    Records,
    TableRecord,
    add_rewards,
    apply_move,
    apply_through_forced,
    count_up,
    each,
    fill_view,
    is_played_out,
    legal_moves,
    next_hand,
    parallel_kernel,
    prefetch_table,
    score_hand,
    scratch,
    start_match,
    subkernel,
)
from kachuful_env.views import fill_mask, fill_observation, move_of_action

FIELDS = ("turn", "dealer", "players", "over", "truncated")
"""What `read_field` reads, by its number here."""


@parallel_kernel
def copy_blanks(blanks: Ints, indices: Ints, tables: Ints) -> None:
    """Both kinds of record are given as rows of words."""
    for row in each(len(tables)):
        blank = blanks[indices[row]]
        table = tables[row]
        for word in range(len(table)):
            table[word] = blank[word]


@parallel_kernel
def start(
    tables: Records, payoffs: Ints, rows: Ints, seed: int, matches: Ints, one_hand: bool
) -> None:
    for index in each(len(rows)):
        start_match(tables[rows[index]], payoffs, seed, matches[index], one_hand)


@parallel_kernel
def read_field(tables: Records, field: int, found: Ints | Bools) -> None:
    for row in each(len(tables)):
        table = tables[row]
        found[row] = (table.turn, table.dealer, table.players, table.over, table.truncated)[field]


@parallel_kernel
def read_scores(tables: Records, scores: Ints) -> None:
    for row in each(len(tables)):
        for seat in range(scores.shape[1]):
            scores[row, seat] = tables[row].scores[seat]


@subkernel
def _observer(table: TableRecord, seats: Ints, index: int) -> int:
    """With no `seats`, the seat to move."""
    seat: int = seats[index] if len(seats) else table.turn
    return seat


@parallel_kernel
def fill_views(tables: Records, rows: Ints, seats: Ints, views: Records) -> None:
    for index in each(len(rows)):
        table = tables[rows[index]]
        fill_view(table, _observer(table, seats, index), views[index])


@parallel_kernel
def observe(
    tables: Records, rows: Ints, seats: Ints, offsets: Records, observations: Floats, masks: Ints
) -> None:
    view = scratch(1, VIEW)
    for index in each(len(rows)):
        prefetch_table(tables, rows, index)
        table = tables[rows[index]]
        observation = observations[index]
        fill_view(table, _observer(table, seats, index), view[0])
        for cell in range(len(observation)):
            observation[cell] = 0
        fill_observation(view[0], offsets[0], observation)
        fill_mask(view[0], offsets[0].counts, masks[index])


@parallel_kernel
def check_moves(
    tables: Records, rows: Ints, given: Ints, counts: int, moves: Ints, listed: Ints, refused: Ints
) -> None:
    """Fill `moves` from those `given`, which with an encoding's `counts` are its actions.

    `listed` and `refused` start as zeros. An illegal move or a table listed again leaves its index,
    plus one, in `refused[0]`: on the CPU the first such, on a GPU any.
    """
    for index in each(len(rows)):
        prefetch_table(tables, rows, index)
        table = tables[rows[index]]
        move = given[index]
        hand = table.hands[table.turn]
        if counts != NONE:
            move = move_of_action(table, hand, counts, move)
        moves[index] = move
        is_legal = 0 <= move < MOVES and legal_moves(table, hand) >> move & 1 != 0
        if (count_up(listed, rows[index]) or not is_legal) and not refused[0]:
            refused[0] = index + 1


@parallel_kernel
def advance(
    tables: Records,
    payoffs: Ints,
    rows: Ints,
    moves: Ints,
    reward: int,
    one_hand: bool,
    skip_forced: bool,
    rewards: Floats,
    done: Bools,
    hand_size: Ints,
    bids: Ints,
    tricks: Ints,
) -> None:
    """The arrays from `rewards` on are a zeroed `Step`."""
    for index in each(len(rows)):
        prefetch_table(tables, rows, index)
        table = tables[rows[index]]
        move = moves[index]
        if skip_forced:
            apply_through_forced(table, move)
        else:
            apply_move(table, move)
        if is_played_out(table):
            score_hand(table)
            table.over |= one_hand
            table.truncated &= not one_hand
            add_rewards(table, reward, rewards[index])
            done[index] = table.over
            hand_size[index] = table.hand_size
            for seat in range(table.players):
                bids[index, seat] = table.bids[seat]
                tricks[index, seat] = table.tricks[seat]
            if not table.over:
                next_hand(table, payoffs)
