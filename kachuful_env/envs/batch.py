"""The all-seats batch environment: many tables, stepped together."""

import copy
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kachuful_env.engine import (
    CPU,
    NONE,
    TABLE,
    Bools,
    Floats,
    Ints,
    Records,
    find_device,
    read_reward,
)
from kachuful_env.envs import kernels
from kachuful_env.envs.arguments import one_each, read_rows, read_seats, refusal, refuse_repeats
from kachuful_env.envs.positions import tables_at
from kachuful_env.envs.reward_functions import RewardFunction, function_rewards
from kachuful_env.matches import MAX_MATCH_NUMBER, Match, MoveLog
from kachuful_env.rules import Rules, RulesLike, load_rules, new_tables, read_seed
from kachuful_env.support import IllegalMoveError, KachufulError, choice, whole_between
from kachuful_env.views import (
    Encoding,
    ViewBatch,
    blank_views,
    encoding_of,
    offsets_of,
    view_records,
)

MAX_TABLES = 1_000_000

_Scalar = TypeVar("_Scalar", np.int64, np.bool_)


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
        reward: `points`, `margin`, `win`, or a function from the bids, tricks, points and totals
            of finished hands to rewards, all `[hands, seats]`.
        episode: `match`, or `hand` for one hand drawn at random from the match.
        skip_forced: Make a move without asking when it is the only legal one.
        record: Keep each table's moves, so that `match` can give it to save or to draw.
        device: `cpu`, `cuda` or such as `cuda:1`. On a GPU, arrays are taken and returned there, by
            the CUDA array interface.

    Methods take `rows`, the tables to act on, as numbers or a mask; by default all. A table whose
    episode has ended stays `done` until it is `reset`.
    """

    def __init__(
        self,
        rules: RulesLike | Sequence[RulesLike] = None,
        tables: int | None = None,
        *,
        seed: int | None = None,
        reward: str | RewardFunction = "points",
        episode: str = "match",
        skip_forced: bool = False,
        record: bool = False,
        device: str = "cpu",
    ) -> None:
        listed: Sequence[Any] = rules if isinstance(rules, list | tuple) else [rules]
        if not listed:
            raise KachufulError("rules: the list is empty")
        count = whole_between("tables", len(listed) if tables is None else tables, 1, MAX_TABLES)
        distinct = {id(entry): entry for entry in listed}
        positions = {key: index for index, key in enumerate(distinct)}
        self.rule_sets: tuple[Rules, ...] = tuple(map(load_rules, distinct.values()))
        self.max_players = max(each.players for each in self.rule_sets)
        self._function = reward if callable(reward) else None
        self._reward = read_reward("points" if self._function else reward)
        self._one_hand = choice(episode, ("match", "hand")) == "hand"
        self._skip_forced = bool(skip_forced)
        if record and self._one_hand:
            raise KachufulError('a record is of a whole match, so it needs episode="match"')
        self._device = place = find_device(device)
        if record and place is not CPU:
            raise KachufulError('moves are recorded on the host, so that needs device="cpu"')
        if self._function and place is not CPU:
            raise KachufulError('a reward function runs on the host, so that needs device="cpu"')
        self._log = MoveLog(count, self._skip_forced) if record else None

        indices = np.resize([positions[id(entry)] for entry in listed], count)
        blanks, payoffs = new_tables(self.rule_sets)
        words = blanks.view(np.int64).reshape(len(blanks), -1)
        tables_as_words = place.empty((count, words.shape[1]), np.int64)
        kernels.copy_blanks(place.put(words), place.put(indices), tables_as_words)
        self._hold(place.borrow(tables_as_words, TABLE))
        self._payoffs: Ints = place.put(payoffs)
        self._viewed_size = 0  # the largest hand of the views that the tables were made from
        self.reset(seed=read_seed(seed))

    @classmethod
    def from_views(
        cls,
        views: ViewBatch,
        deals: ArrayLike,
        *,
        from_start: bool = False,
        reward: str | RewardFunction = "points",
        skip_forced: bool = False,
        device: str = "cpu",
    ) -> Self:
        """A table for each deal of each view, in that order, to play the view's hand to its end.

        Args:
            views: The positions.
            deals: `[views, deals, seats, slots, 2]`: the suit and strength of the cards that each
                seat still holds, padded with -1, as `sample_deals` gives them.
            from_start: Take back the hand's moves, so that each table waits for the first bid.
        """
        if not isinstance(views, ViewBatch):
            raise KachufulError("views must be a ViewBatch; ViewBatch.of makes one from a list")
        tables = tables_at(views, deals, from_start, MAX_TABLES)
        rule_sets = tuple(views.rule_sets)
        env = cls(rule_sets, 1, seed=0, reward=reward, skip_forced=skip_forced, device=device)
        env._hold(env._device.put(tables))
        env.rule_sets = rule_sets
        env._viewed_size = int(view_records(views)["hand_size"].max())
        return env

    def clone(self, rows: ArrayLike | None = None, *, episode: str | None = None) -> Self:
        """A batch of copies of tables, hidden cards and coming deals included. Rows may repeat.

        With `episode="hand"` the copies stop when the hand in play ends.
        """
        picked = np.asarray(self._rows(rows))
        twin = copy.copy(self)
        whole_between("the number of rows", len(picked), 1, MAX_TABLES)
        if episode is not None:
            twin._one_hand = choice(episode, ("match", "hand")) == "hand"
        twin._log = self._log.take(picked) if self._log and not twin._one_hand else None
        # NumPy copies records field by field, and plain bytes many times faster.
        raw = np.asarray(self._tables).view(np.uint8).reshape(len(self), TABLE.itemsize)
        twin._hold(self._device.put(raw[picked].reshape(-1).view(TABLE)))
        return twin

    def __len__(self) -> int:
        return len(self._tables)

    @property
    def device(self) -> str:
        """`cpu`, or such as `cuda:0`."""
        return self._device.name

    @property
    def turn(self) -> Ints:
        """`[tables]`: the seat that is to move."""
        return self._field("turn", np.int64)

    @property
    def dealer(self) -> Ints:
        """`[tables]`: the seat that dealt the hand in play."""
        return self._field("dealer", np.int64)

    @property
    def players(self) -> Ints:
        """`[tables]`: how many seats each has."""
        return self._field("players", np.int64)

    @property
    def done(self) -> Bools:
        """`[tables]`: the episode has ended, by truncation too."""
        return self._field("over", np.bool_)

    @property
    def truncated(self) -> Bools:
        """`[tables]`: the match was cut off short of its target score."""
        return self._field("truncated", np.bool_)

    @property
    def scores(self) -> Ints:
        """`[tables, seats]`: the totals so far."""
        scores: Ints = self._device.empty((len(self), self.max_players), np.int64)
        kernels.read_scores(self._tables, scores)
        return scores

    @functools.cached_property
    def encoding(self) -> Encoding:
        """The layout of observations and actions, which every table must share to have one."""
        first, *others = map(encoding_of, self.rule_sets)
        if any(other.segments != first.segments for other in others):
            raise KachufulError(
                "flat observations need one table size, deck and largest hand for all tables; "
                "use views() and play() with rules that differ in those"
            )
        first.check_fits(self._viewed_size)
        return first

    def reset(
        self,
        rows: ArrayLike | None = None,
        *,
        seed: int | None = None,
        matches: ArrayLike | None = None,
    ) -> None:
        """Start the numbered `matches`, by default the next unused ones. A seed restarts at 0."""
        if self._viewed_size:
            raise KachufulError("tables made from views hold one hand, and can't be reset")
        picked = self._rows(rows)
        numbers = None
        if matches is not None:
            numbers = one_each(self._device, "matches", matches, picked)
            for extreme in (np.asarray(numbers).min(initial=0), np.asarray(numbers).max(initial=0)):
                whole_between("matches: a number", int(extreme), 0, MAX_MATCH_NUMBER)
        if rows is not None and self._device is not CPU:
            refuse_repeats(self._device, picked, len(self))
        if seed is not None:
            self.seed = read_seed(seed)
            self._next_match = 0
        if numbers is None:
            numbers = self._device.put(self._next_match + np.arange(len(picked)))
            self._next_match += len(picked)
        kernels.start(self._tables, self._payoffs, picked, self.seed, numbers, self._one_hand)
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
        observers = read_seats(self._device, seats, self._tables, picked)
        views = blank_views(len(picked), self._device)
        kernels.fill_views(self._tables, picked, observers, views)
        return ViewBatch(self.rule_sets, views)

    def observe(
        self, rows: ArrayLike | None = None, seats: ArrayLike | None = None
    ) -> tuple[Floats, Ints]:
        """The flat observations and action masks of `seats`, by default of the seats to move."""
        picked = self._rows(rows)
        encoding = self.encoding
        device = self._device
        observations = device.empty((len(picked), encoding.size), np.float32)
        masks = device.zeros((len(picked), encoding.actions), np.int8)
        observers = read_seats(device, seats, self._tables, picked)
        offsets = device.put(offsets_of(encoding))
        kernels.observe(self._tables, picked, observers, offsets, observations, masks)
        return observations, masks

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Take an action of the flat encoding at each table. An illegal one changes no table."""
        picked = self._rows(rows)
        encoding = self.encoding
        chosen = one_each(self._device, "actions", actions, picked)
        moves, refused = self._checked(picked, chosen, encoding.counts)
        if refused:
            row, action = refused
            view = self.views([row])[0]
            raise IllegalMoveError(f"table {row}: {encoding_of(view.rules).refusal(action, view)}")
        return self._advance(picked, moves)

    def play(self, moves: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Like `step`, with moves as bots give them: a bid, or a slot of the view's hand."""
        picked = self._rows(rows)
        chosen, refused = self._checked(
            picked, one_each(self._device, "moves", moves, picked), NONE
        )
        if refused:
            row, move = refused
            legal = self.views([row])[0].move_numbers
            listed = ", ".join(f"{number} ({name})" for name, number in legal.items())
            raise IllegalMoveError(
                f"table {row}: move {move} is illegal; the legal moves are {listed}"
            )
        return self._advance(picked, chosen)

    def _checked(self, rows: Ints, given: Ints, counts: int) -> tuple[Ints, tuple[int, int] | None]:
        """The moves that `given` stands for, and if one is illegal, its table and number."""
        device = self._device
        moves = device.empty(len(rows), np.int64)
        listed = device.zeros(len(self), np.int32)
        place = refusal(
            device, kernels.check_moves, self._tables, rows, given, counts, moves, listed
        )
        if not place:
            return moves, None
        row = int(np.asarray(rows)[place - 1])
        if np.asarray(self.done)[row]:
            raise IllegalMoveError(f"table {row} has finished; reset it or leave it out")
        if np.asarray(listed)[row] > 1:
            raise IllegalMoveError(f"table {row} is listed twice")
        return moves, (row, int(np.asarray(given)[place - 1]))

    def _advance(self, rows: Ints, moves: Ints) -> Step:
        by_seat = (len(rows), self.max_players)
        zeros = self._device.zeros
        step = Step(
            rewards=zeros(by_seat, np.float64),
            done=zeros(len(rows), np.bool_),
            hand_size=zeros(len(rows), np.int64),
            bids=zeros(by_seat, np.int8),
            tricks=zeros(by_seat, np.int8),
        )
        options = self._reward, self._one_hand, self._skip_forced
        results: Sequence[Any] = step
        kernels.advance(self._tables, self._payoffs, rows, moves, *options, *results)
        if self._log:
            self._log.add(rows, moves)
        if self._function and step.hand_size.any():
            ended = np.flatnonzero(step.hand_size)
            hands = step.bids[ended], step.tricks[ended], step.rewards[ended]
            players, totals = (self._tables[name][rows[ended]] for name in ("players", "scores"))
            step.rewards[ended] = function_rewards(self._function, players, *hands, totals)
        return step

    def _hold(self, tables: Records) -> None:
        self._tables = tables
        self._numbers = np.arange(len(tables))
        self._all: Ints = self._device.put(self._numbers)

    def _rows(self, rows: ArrayLike | None) -> Ints:
        return self._all if rows is None else read_rows(self._device, rows, self._numbers)

    def _field(self, name: str, kind: type[_Scalar]) -> NDArray[_Scalar]:
        found: NDArray[_Scalar] = self._device.empty(len(self), kind)
        kernels.read_field(self._tables, kernels.FIELDS.index(name), found)
        return found


def table_records(env: BatchEnv) -> Records:
    """The environment's own tables, hidden cards included, for kernels on its device to read."""
    return env._tables
