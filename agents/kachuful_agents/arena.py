"""Duplicate evaluation: one bot against copies of another, on the same deals in every seat."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from kachuful_agents.bot import Bot, BotError
from kachuful_agents.intervals import half_width
from kachuful_agents.loading import BotLike, load_bot
from kachuful_env import BatchEnv, KachufulError, Rules, Step, load_rules
from kachuful_env.layout import MAX_HAND, Floats, Ints
from kachuful_env.rules import RulesLike
from kachuful_env.settings import whole_between
from kachuful_env.tables import read_seed

MAX_DEALS = 10_000_000
_TABLES = 2048
"""Tables played at once, which bounds the memory that any number of deals takes."""


@dataclass(frozen=True)
class HandSizeResult:
    """How the hands of one size went."""

    hand_size: int
    margin_per_hand: float
    bids_made: float
    opponent_bids_made: float


@dataclass(frozen=True)
class Evaluation:
    """The result of a duplicate evaluation, from the side of `bot`."""

    bot: str
    opponent: str
    rules: Rules
    seed: int
    deals: int
    matches: int
    """`deals` times the seats."""
    margin: float
    """Points per match, less the opponents' mean."""
    margin_ci95: float
    """The half-width of its 95% interval, over deals."""
    margin_per_hand: float
    win_share: float
    """A win shared by k seats counts 1/k."""
    win_share_ci95: float
    bids_made: float
    opponent_bids_made: float
    by_hand_size: tuple[HandSizeResult, ...]
    deal_margins: Floats = field(repr=False, compare=False)
    """The margin on each deal, to compare two evaluations of one seed deal by deal."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON data."""
        by_hand_size = list(map(asdict, self.by_hand_size))
        figures = {name: value for name, value in vars(self).items() if name != "deal_margins"}
        return figures | {"rules": self.rules.to_dict(), "by_hand_size": by_hand_size}


def evaluate(
    bot: BotLike,
    opponent: BotLike,
    rules: RulesLike = None,
    *,
    deals: int = 1000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Evaluation:
    """Play `deals` matches, each once with `bot` in every seat and `opponent` in the others.

    `progress` is told the fraction done as play goes on.
    """
    rules, seed = load_rules(rules), read_seed(seed)
    deals = whole_between("deals", deals, 2, MAX_DEALS)
    with contextlib.ExitStack() as stack:
        first, second = (
            each if isinstance(each, Bot) else stack.enter_context(load_bot(each))
            for each in (bot, opponent)
        )
        tally, chunk = _Tally(rules.players), _TABLES // rules.players
        for start in range(0, deals, chunk):
            numbers = np.arange(start, min(start + chunk, deals))
            for done in _play(first, second, rules, seed, numbers, tally):
                if progress:
                    progress((start + done * len(numbers)) / deals)
        return tally.result(first.name, second.name, rules, seed)


class _Tally:
    """Sums over matches. Margins are kept whole, times the opponents, so that ties are exact."""

    def __init__(self, players: int) -> None:
        self.players = players
        self.hands, self.margins, self.made, self.opponents_made = np.zeros((4, MAX_HAND + 1))
        self.deal_margins: list[Ints] = []
        self.deal_wins: list[Floats] = []

    def add_hands(self, step: Step, seats: Ints) -> None:
        ended = np.flatnonzero(step.hand_size)
        own = (np.arange(len(ended)), seats[ended])
        points, made = step.rewards[ended], step.bids[ended] == step.tricks[ended]
        sizes = step.hand_size[ended]
        np.add.at(self.hands, sizes, 1)
        np.add.at(self.margins, sizes, points[own] * self.players - points.sum(axis=1))
        np.add.at(self.made, sizes, made[own])
        np.add.at(self.opponents_made, sizes, made.sum(axis=1) - made[own])

    def add_matches(self, env: BatchEnv, seats: Ints) -> None:
        scores, own = env.scores, (np.arange(len(env)), seats)
        margins = scores[own] * self.players - scores.sum(axis=1)
        winners = scores == scores.max(axis=1, keepdims=True)
        wins = winners[own] / winners.sum(axis=1) * ~env.truncated
        self.deal_margins.append(margins.reshape(-1, self.players).sum(axis=1))
        self.deal_wins.append(wins.reshape(-1, self.players).mean(axis=1))

    def result(self, bot: str, opponent: str, rules: Rules, seed: int) -> Evaluation:
        opponents, hands = self.players - 1, self.hands.sum()
        margins, wins = np.concatenate(self.deal_margins), np.concatenate(self.deal_wins)
        return Evaluation(
            bot=bot,
            opponent=opponent,
            rules=rules,
            seed=seed,
            deals=len(margins),
            matches=len(margins) * self.players,
            margin=float(margins.mean() / self.players / opponents),
            margin_ci95=half_width(margins) / self.players / opponents,
            margin_per_hand=float(self.margins.sum() / hands / opponents),
            win_share=float(wins.mean()),
            win_share_ci95=half_width(wins),
            bids_made=float(self.made.sum() / hands),
            opponent_bids_made=float(self.opponents_made.sum() / hands / opponents),
            deal_margins=margins / self.players / opponents,
            by_hand_size=tuple(
                HandSizeResult(
                    hand_size=size,
                    margin_per_hand=float(self.margins[size] / count / opponents),
                    bids_made=float(self.made[size] / count),
                    opponent_bids_made=float(self.opponents_made[size] / count / opponents),
                )
                for size, count in enumerate(self.hands)
                if count
            ),
        )


def _play(
    bot: Bot, opponent: Bot, rules: Rules, seed: int, numbers: Ints, tally: _Tally
) -> Iterator[float]:
    """Play the numbered matches into `tally`, yielding the fraction done."""
    players = rules.players
    env = BatchEnv(rules, len(numbers) * players, seed=seed, skip_forced=True)
    env.reset(matches=np.repeat(numbers, players))
    seats = np.tile(np.arange(players), len(numbers))
    cards, played = len(env) * sum(rules.hand_sizes), 0
    while not env.done.all():
        for player, is_its_seat in ((bot, np.equal), (opponent, np.not_equal)):
            rows = np.flatnonzero(is_its_seat(env.turn, seats) & ~env.done)
            if len(rows):
                step = take_turns(player, env, rows)
                tally.add_hands(step, seats[rows])
                played += int(step.hand_size.sum())
        yield env.done.mean() if rules.target_score else played / cards
    tally.add_matches(env, seats)


def take_turns(bot: Bot, env: BatchEnv, rows: Ints) -> Step:
    """Have a bot move at some tables, and blame it by name for an illegal move."""
    try:
        return env.play(bot.act(env.views(rows)), rows)
    except BotError:
        raise
    except KachufulError as error:
        raise BotError(f"{bot.name}: played illegally: {error}") from None
