"""The all-seats batch environment: many tables, stepped together."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kachuful_env.engine import (
    MOVES,
    NONE,
    TABLE,
    VIEW,
    Bools,
    Floats,
    Ints,
    Records,
    TableRecord,
    ViewRecord,
    add_rewards,
    apply_move,
    apply_through_forced,
    fill_view,
    is_played_out,
    kernel,
    legal_moves,
    next_hand,
    prefetch_table,
    read_reward,
    score_hand,
    start_match,
    subkernel,
)
from kachuful_env.matches import Match, MoveLog
from kachuful_env.rules import Rules, RulesLike, load_rules, new_tables, read_seed
from kachuful_env.support import IllegalMoveError, KachufulError, choice, counted, whole_between
from kachuful_env.views import (
    Encoding,
    ViewBatch,
    blank_views,
    encoding_of,
    fill_mask,
    fill_observation,
    move_of_action,
    offsets_of,
)

MAX_TABLES = 1_000_000


class Step(NamedTuple):
    """What a step did at each table that moved. Seats a table lacks hold 0."""

    rewards: Floats
    """`[tables, seats]`, by absolute seat."""
    done: Bools
    """`[tables]`: the episode has ended."""
    hand_size: Ints
    """`[tables]`: the size of the hand that this step finished, or 0."""
    bids: Ints
    """`[tables, seats]`, of that hand."""
    tricks: Ints
    """`[tables, seats]`, of that hand."""


class BatchEnv:
    """Tables that each wait for the move of one seat.

    Args:
        rules: The rules of every table, or a list that the tables cycle through.
        tables: How many tables; by default one for each entry of `rules`.
        seed: With a match's number, decides its deals. Table `i` starts on match `i`.
        reward: `points`, `margin` or `win`.
        episode: `match`, or `hand` for one hand drawn at random from the match.
        skip_forced: Make a move without asking when it is the only legal one.
        record: Keep each table's moves, so that `match` can give it to save or to draw.

    Methods take `rows`, the tables to act on, as numbers or a mask; by default all. A table whose
    episode has ended stays `done` until it is `reset`.
    """

    def __init__(
        self,
        rules: RulesLike | Sequence[RulesLike] = None,
        tables: int | None = None,
        *,
        seed: int | None = None,
        reward: str = "points",
        episode: str = "match",
        skip_forced: bool = False,
        record: bool = False,
    ) -> None:
        listed: Sequence[Any] = rules if isinstance(rules, list | tuple) else [rules]
        if not listed:
            raise KachufulError("rules: the list is empty")
        count = whole_between("tables", len(listed) if tables is None else tables, 1, MAX_TABLES)
        distinct = {id(entry): entry for entry in listed}
        positions = {key: index for index, key in enumerate(distinct)}
        self.rule_sets: tuple[Rules, ...] = tuple(map(load_rules, distinct.values()))
        self.max_players = max(each.players for each in self.rule_sets)
        self._reward = read_reward(reward)
        self._one_hand = choice(episode, ("match", "hand")) == "hand"
        self._skip_forced = bool(skip_forced)
        if record and self._one_hand:
            raise KachufulError('a record is of a whole match, so it needs episode="match"')
        self._log = MoveLog(count, self._skip_forced) if record else None

        indices = np.resize([positions[id(entry)] for entry in listed], count)
        blanks, self._payoffs = new_tables(self.rule_sets)
        raw = blanks.view(np.uint8).reshape(len(blanks), TABLE.itemsize)
        self._tables: Records = raw[indices].reshape(-1).view(TABLE)
        self._all = np.arange(count)
        self.reset(seed=read_seed(seed))

    def __len__(self) -> int:
        return len(self._tables)

    @property
    def turn(self) -> Ints:
        """`[tables]`: the seat that is to move."""
        return self._tables["turn"].astype(np.int64)

    @property
    def dealer(self) -> Ints:
        """`[tables]`: the seat that dealt the hand in play."""
        return self._tables["dealer"].astype(np.int64)

    @property
    def players(self) -> Ints:
        """`[tables]`: how many seats each has."""
        return self._tables["players"].astype(np.int64)

    @property
    def done(self) -> Bools:
        """`[tables]`: the episode has ended, by truncation too."""
        return self._tables["over"].astype(np.bool_)

    @property
    def truncated(self) -> Bools:
        """`[tables]`: the match was cut off short of its target score."""
        return self._tables["truncated"].astype(np.bool_)

    @property
    def scores(self) -> Ints:
        """`[tables, seats]`: the totals so far."""
        return self._tables["scores"][:, : self.max_players].astype(np.int64)

    @functools.cached_property
    def encoding(self) -> Encoding:
        """The layout of observations and actions, which every table must share to have one."""
        first, *others = map(encoding_of, self.rule_sets)
        if any(other.segments != first.segments for other in others):
            raise KachufulError(
                "flat observations need one table size, deck and largest hand for all tables; "
                "use views() and play() with rules that differ in those"
            )
        return first

    def reset(
        self,
        rows: ArrayLike | None = None,
        *,
        seed: int | None = None,
        matches: ArrayLike | None = None,
    ) -> None:
        """Start the numbered `matches`, by default the next unused ones. A seed restarts at 0."""
        picked = self._rows(rows)
        numbers = None if matches is None else _one_each("matches", matches, picked)
        if seed is not None:
            self.seed, self._next_match = read_seed(seed), 0
        if numbers is None:
            numbers = self._next_match + np.arange(len(picked))
            self._next_match += len(picked)
        _start(self._tables, self._payoffs, picked, self.seed, numbers, self._one_hand)
        if self._log:
            self._log.start(picked, self.seed, numbers)

    def match(self, row: int) -> Match:
        """A copy of one table's match since its last reset. It needs `record=True`."""
        if not self._log:
            raise KachufulError("no moves were kept; make the environment with record=True")
        row = whole_between("row", row, 0, len(self) - 1)
        return self._log.match(row, self.rule_sets[self._tables["rules_index"][row]])

    def views(self, rows: ArrayLike | None = None, seats: ArrayLike | None = None) -> ViewBatch:
        """The views of `seats`, by default of the seats to move."""
        picked = self._rows(rows)
        views = blank_views(len(picked))
        _fill_views(self._tables, picked, self._seats(seats, picked), views)
        return ViewBatch(self.rule_sets, views)

    def observe(
        self, rows: ArrayLike | None = None, seats: ArrayLike | None = None
    ) -> tuple[Floats, Ints]:
        """The flat observations and action masks of `seats`, by default of the seats to move."""
        picked, encoding = self._rows(rows), self.encoding
        observations = np.empty((len(picked), encoding.size), np.float32)
        masks = np.zeros((len(picked), encoding.actions), np.int8)
        observers = self._seats(seats, picked)
        _observe(self._tables, picked, observers, offsets_of(encoding), observations, masks)
        return observations, masks

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Take an action of the flat encoding at each table. An illegal one changes no table."""
        picked, encoding = self._rows(rows), self.encoding
        chosen = _one_each("actions", actions, picked)
        moves = chosen.copy()  # the check turns these actions into moves
        if (index := self._refused(picked, moves, encoding.counts)) != NONE:
            view = self.views(picked[[index]])[0]
            refusal = encoding_of(view.rules).refusal(int(chosen[index]), view)
            raise IllegalMoveError(f"table {picked[index]}: {refusal}")
        return self._advance(picked, moves)

    def play(self, moves: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Like `step`, with moves as bots give them: a bid, or a slot of the view's hand."""
        picked = self._rows(rows)
        chosen = _one_each("moves", moves, picked)
        if (index := self._refused(picked, chosen, NONE)) != NONE:
            legal = self.views(picked[[index]])[0].move_numbers
            listed = ", ".join(f"{number} ({name})" for name, number in legal.items())
            raise IllegalMoveError(
                f"table {picked[index]}: move {chosen[index]} is illegal; "
                f"the legal moves are {listed}"
            )
        return self._advance(picked, chosen)

    def _refused(self, rows: Ints, moves: Ints, counts: int) -> int:
        index = _first_illegal(self._tables, rows, moves, counts)
        if index != NONE and self._tables["over"][rows[index]]:
            raise IllegalMoveError(f"table {rows[index]} has finished; reset it or leave it out")
        if index != NONE and rows[index] in rows[:index]:
            raise IllegalMoveError(f"table {rows[index]} is listed twice")
        return index

    def _advance(self, rows: Ints, moves: Ints) -> Step:
        by_seat = (len(rows), self.max_players)
        step = Step(
            rewards=np.zeros(by_seat),
            done=np.zeros(len(rows), np.bool_),
            hand_size=np.zeros(len(rows), np.int64),
            bids=np.zeros(by_seat, np.int8),
            tricks=np.zeros(by_seat, np.int8),
        )
        options = self._reward, self._one_hand, self._skip_forced
        _advance(self._tables, self._payoffs, rows, moves, *options, step)
        if self._log:
            self._log.add(rows, moves)
        return step

    def _rows(self, rows: ArrayLike | None) -> Ints:
        if rows is None:
            return self._all
        try:
            given = np.atleast_1d(rows)
            return self._all[given].reshape(-1) if given.size else self._all[:0]
        except IndexError:
            raise KachufulError(f"rows must be numbers below {len(self)}, or a mask") from None

    def _seats(self, seats: ArrayLike | None, rows: Ints) -> Ints:
        if seats is None:
            return np.full(len(rows), NONE)  # the kernels look up whose turn it is
        listed = np.full(len(rows), seats) if np.ndim(seats) == 0 else seats
        chosen = _one_each("seats", listed, rows)
        if ((chosen < 0) | (chosen >= self._tables["players"][rows])).any():
            raise KachufulError("seats: a table has no such seat")
        return chosen


def table_records(env: BatchEnv) -> Records:
    """The environment's own tables, hidden cards included, for kernels to read."""
    return env._tables


def _one_each(name: str, values: ArrayLike, rows: Ints) -> Ints:
    """Check what the kernels, which check no bounds, will index by row."""
    array = np.asarray(values)
    if array.shape != rows.shape or (array.size and array.dtype.kind not in "iu"):
        raise KachufulError(
            f"{name} must be {counted(len(rows), 'whole number')}, one for each table, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array.astype(np.int64)


@kernel
def _start(
    tables: Records, payoffs: Ints, rows: Ints, seed: int, matches: Ints, one_hand: bool
) -> None:
    for index, row in enumerate(rows):
        start_match(tables[row], payoffs, seed, matches[index], one_hand)


@subkernel
def _fill_view_of(table: TableRecord, seat: int, view: ViewRecord) -> None:
    """The view of `seat`, or for NONE of the seat to move."""
    fill_view(table, table.turn if seat == NONE else seat, view)


@kernel
def _fill_views(tables: Records, rows: Ints, seats: Ints, views: Records) -> None:
    for index, row in enumerate(rows):
        _fill_view_of(tables[row], seats[index], views[index])


@kernel
def _observe(
    tables: Records, rows: Ints, seats: Ints, offsets: Records, observations: Floats, masks: Ints
) -> None:
    view = np.empty(1, VIEW)
    for index, row in enumerate(rows):
        prefetch_table(tables, rows, index)
        _fill_view_of(tables[row], seats[index], view[0])
        observations[index] = 0
        fill_observation(view[0], offsets[0], observations[index])
        fill_mask(view[0], offsets[0].counts, masks[index])


@kernel
def _first_illegal(tables: Records, rows: Ints, moves: Ints, counts: int) -> int:
    """With an encoding's `counts`, `moves` holds its actions, and they are turned into moves."""
    moved = np.zeros(len(tables), np.bool_)
    for index, row in enumerate(rows):
        prefetch_table(tables, rows, index)
        table, move = tables[row], moves[index]
        hand = table.hands[table.turn]
        if counts != NONE:
            moves[index] = move = move_of_action(table, hand, counts, move)
        if moved[row] or not 0 <= move < MOVES or not legal_moves(table, hand) >> move & 1:
            return index
        moved[row] = True
    return NONE


@kernel
def _advance(
    tables: Records,
    payoffs: Ints,
    rows: Ints,
    moves: Ints,
    reward: int,
    one_hand: bool,
    skip_forced: bool,
    step: Step,
) -> None:
    for index, row in enumerate(rows):
        prefetch_table(tables, rows, index)
        table, move = tables[row], moves[index]
        if skip_forced:
            apply_through_forced(table, move)
        else:
            apply_move(table, move)
        if is_played_out(table):
            score_hand(table)
            table.over |= one_hand
            table.truncated &= not one_hand
            add_rewards(table, reward, step.rewards[index])
            step.done[index], step.hand_size[index] = table.over, table.hand_size
            for seat in range(table.players):
                step.bids[index, seat] = table.bids[seat]
                step.tricks[index, seat] = table.tricks[seat]
            if not table.over:
                next_hand(table, payoffs)
