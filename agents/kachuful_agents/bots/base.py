"""What every bot is: a pure function from a view to a move."""

import functools
import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from kachuful_env import KachufulError, View, ViewBatch, ViewError
from kachuful_env.engine import Floats, Ints
from kachuful_env.views import view_records


class BotError(KachufulError):
    """A bot that can't be loaded, or that failed to make a legal move."""


@dataclass(frozen=True)
class Values:
    """What a bot expects, from one view alone."""

    points: dict[str, float]
    """By legal move, the points to expect from this hand."""
    makes: dict[str, float]
    """By legal move, the chance of making the bid."""
    win: float | None = None
    """The chance of winning the match, if the view gives the standings."""

    def to_dict(self) -> dict[str, Any]:
        """The `values` of a reply."""
        return {name: value for name, value in vars(self).items() if value is not None}


class ValueArrays(NamedTuple):
    """`Values` for a batch of views. Entries for illegal moves mean nothing."""

    points: Floats
    """`[views, MOVES]`"""
    makes: Floats
    """`[views, MOVES]`"""
    win: Floats
    """`[views]`, negative for a view without the standings."""

    def of_view(self, row: int, moves: Mapping[int, int | str]) -> Values:
        win = None if self.win[row] < 0 else round(float(self.win[row]), 6)
        return Values(_by_move(self.points[row], moves), _by_move(self.makes[row], moves), win)


@dataclass(frozen=True)
class Move:
    """A bot's answer to one view: a bid or a card."""

    bid: int | None = None
    card: str | None = None
    probabilities: dict[str, float] | None = None
    """By legal move (`"2"`, `"10D"`), if the bot has them."""
    values: Values | None = None
    """What the bot expects of each legal move and of the match, if it can say."""

    @property
    def value(self) -> int | str:
        """The bid or the card, as `Match.move` takes it."""
        return str(self.card) if self.bid is None else self.bid

    def to_dict(self) -> dict[str, Any]:
        """The protocol's reply."""
        fields = {"bid": self.bid, "card": self.card, "probabilities": self.probabilities}
        values = {} if self.values is None else {"values": self.values.to_dict()}
        return {name: value for name, value in fields.items() if value is not None} | values


class Bot(ABC):
    """A player of any batch of views. Subclass `SimpleBot` to think about one view at a time."""

    draws_moves = False
    """Whether its move in a view differs from deal to deal. Search must know that to model it."""

    @property
    def name(self) -> str:
        """What tables and messages call this bot."""
        return getattr(self, "_name", type(self).__name__)

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @abstractmethod
    def act(self, views: ViewBatch) -> Ints:
        """A legal move for each view: the bid, or the slot of the hand to play."""

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats | None]:
        """`act`, and the `[views, MOVES]` probabilities of all moves if the bot has them."""
        return self.act(views), None

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats | None, ValueArrays | None]:
        """`act_with_probabilities`, and the points, makes and win that the bot expects, if any."""
        return *self.act_with_probabilities(views), None

    def move(self, view: View | Mapping[str, Any]) -> Move:
        """Answer one view, given as a `View` or in its JSON form."""
        if not isinstance(view, View):
            view = View.from_dict(view)
        return moves_of(self, [view])[0]

    def close(self) -> None:  # noqa: B027 - most bots hold nothing
        """Release whatever the bot holds, such as a process."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SimpleBot(Bot):
    """A bot written for one view at a time, with named cards."""

    @abstractmethod
    def choose(self, view: View) -> int | str:
        """One of `view.legal_moves`."""

    def act(self, views: ViewBatch) -> Ints:
        before = [(name, value, _length(value)) for name, value in vars(self).copy().items()]
        moves = np.array([view.move_number(self.choose(view)) for view in views], np.int64)
        for name, value, length in before:
            if vars(self).get(name) is not value or _length(value) != length:
                _warn_of_state(type(self), name)
                break
        return moves


def _length(value: object) -> int:
    return len(value) if isinstance(value, list | dict | set) else 0


@functools.cache
def _warn_of_state(kind: type, attribute: str) -> None:
    """Only a warning, and only once, since a counter or a cache does no harm."""
    logging.getLogger("kachuful").warning(
        "%s changes self.%s as it plays, but one SimpleBot answers for all tables and seats; "
        "if its moves depend on that, subclass StatefulBot",
        kind.__name__,
        attribute,
    )


def moves_of(bot: Bot, views: Sequence[View]) -> list[Move]:
    """A bot's answer to each view, from one run of it."""
    choices = [{number: move for move, number in view.move_numbers.items()} for view in views]
    for view, legal in zip(views, choices, strict=True):
        if not legal:
            raise ViewError(f"seat: it is not seat {view.seat}'s turn")
    batch = ViewBatch.of(views)
    numbers, chances, expected = bot.act_with_values(batch)
    barred = view_records(batch)["barred"]
    if chances is not None and barred.any():
        # For a bot that works out legal moves itself, and so knows nothing of `legal`.
        chances = within_legal(chances, batch)
        numbers = np.where(barred >> numbers & 1, chances.argmax(axis=1), numbers)
    moves = []
    for row, legal in enumerate(choices):
        chosen = legal.get(numbers[row])
        if chosen is None:
            raise BotError(f"{bot.name}: move {numbers[row]} is illegal")
        shares = None if chances is None else _by_move(chances[row], legal)
        values = None if expected is None else expected.of_view(row, legal)
        bid = chosen if isinstance(chosen, int) else None
        card = chosen if isinstance(chosen, str) else None
        moves.append(Move(bid, card, shares, values))
    return moves


def _by_move(row: Floats, moves: Mapping[int, int | str]) -> dict[str, float]:
    return {str(move): round(row.item(number), 6) for number, move in moves.items()}


def within_legal(probabilities: Floats, views: ViewBatch) -> Floats:
    """Share each view's probability among the moves that the engine allows.

    A bot file knows only the hook and following suit, so this is where it meets every other rule.
    """
    legal = views.legal()
    strays = np.where(legal, 0, probabilities)
    if not strays.any():
        return probabilities
    narrowed = strays.any(axis=1) & legal.any(axis=1)
    legal = legal[narrowed]
    kept = probabilities[narrowed] * legal
    # Moves that all have probability 0 are equally good.
    kept = np.where(kept.any(axis=1, keepdims=True), kept, legal)
    shared = probabilities.copy()
    shared[narrowed] = kept / kept.sum(axis=1, keepdims=True)
    return shared


def sample_moves(weights: Floats, views: ViewBatch, seed: int) -> Ints:
    """Draw a move for each view in proportion to its weight, by hashing the view and `seed`."""
    fractions = (views.hashes(seed) >> 32 & 0xFFFFFFFF) / 2.0**32
    totals = weights.cumsum(axis=1, dtype=np.float64)
    moves: Ints = (totals > (fractions * totals[:, -1])[:, None]).argmax(axis=1)
    return moves


def varies_by_deal(bot: Bot, views: ViewBatch) -> bool:
    """Whether a bot ever moves otherwise when these views recur in other deals."""
    if bot.draws_moves:
        return True
    again = views[:]
    moves = bot.act(views)
    for nonce in range(1, 33):
        view_records(again)["nonce"] = nonce
        if (bot.act(again) != moves).any():
            return True
    return False
