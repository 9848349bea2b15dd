"""Bots that remember their match, and their seats at a single `Match`."""

import copy
from abc import abstractmethod
from collections import deque
from collections.abc import Mapping
from typing import Any, Self

from kachuful_agents.bots.base import Bot, BotError, Move
from kachuful_env import IllegalMoveError, Match, View, ViewBatch
from kachuful_env.engine import Ints
from kachuful_env.matches import closing_views


class StatefulBot(Bot):
    """A bot with a memory. It never plays itself: each seat of each match gets a `fresh` one."""

    answers_lone_views = False
    """Set this in a subclass whose `act` can move with no memory, and `serve` will take it."""

    @abstractmethod
    def choose(self, view: View) -> int | str:
        """One of `view.legal_moves`. It is asked only when there are several."""

    def fresh(self) -> Self:
        """A bot for one seat of a new match. Override it to share a network, and not copy it."""
        try:
            return copy.deepcopy(self)
        except (TypeError, RuntimeError) as error:  # as for a lock, or a tensor with a history
            raise BotError(f"{self.name}: can't be copied, so override fresh(): {error}") from error

    def on_hand_end(self, view: View, points: list[int]) -> None:
        """Is told of a finished hand: `view` has all its plays, and `points` are by seat."""

    def on_match_end(self, scores: list[int]) -> None:
        """Is told each seat's total, after the last `on_hand_end`."""

    def act(self, views: ViewBatch) -> Ints:
        raise _lone_views_refused(self)


def needs_whole_matches(bot: Bot) -> bool:
    return isinstance(bot, StatefulBot) and not bot.answers_lone_views


def require_lone_views(bot: Bot) -> None:
    if needs_whole_matches(bot):
        raise _lone_views_refused(bot)


def _lone_views_refused(bot: Bot) -> BotError:
    return BotError(f"{bot.name}: keeps state, so it can play whole matches but not lone views")


def fresh_for_seat(bot: StatefulBot) -> StatefulBot:
    """`bot.fresh()`, with no memory in common with `bot`, and so with any other seat."""
    made = bot.fresh()
    if made is bot or not isinstance(made, StatefulBot):
        raise BotError(f"{bot.name}: fresh() must return a new StatefulBot, as each seat needs one")
    originals = set(map(id, vars(bot).values()))
    for name, value in vars(made).items():
        if id(value) in originals:
            vars(made)[name] = _own_copy(value)
    return made


def _own_copy(value: Any) -> Any:
    """Plain data is copied, however it is nested. Other objects, such as a network, are shared."""
    if isinstance(value, dict | list | deque):
        copied = copy.copy(value)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            copied[key] = _own_copy(item)
        return copied
    if type(value) is tuple:
        return tuple(map(_own_copy, value))
    is_array = hasattr(value, "__array__") and not getattr(value, "requires_grad", False)
    return copy.deepcopy(value) if is_array or isinstance(value, set | bytearray) else value


def ask(bot: StatefulBot, view: View) -> int:
    """The number of a seated bot's move."""
    numbers = list(view.move_numbers.values())
    return numbers[0] if len(numbers) == 1 else view.move_number(bot.choose(view))


def notify_hand_end(bot: StatefulBot, view: View, is_last: bool) -> None:
    """Show a seated bot the end of a hand."""
    payoff = view.payoff
    results = zip(view.bids, view.tricks, strict=True)
    bot.on_hand_end(view, [payoff[bid or 0][tricks] for bid, tricks in results])
    if is_last:
        bot.on_match_end(view.scores)


class MatchSeating:
    """The bots of one `Match`, by seat, with a fresh one in place of each `StatefulBot`."""

    def __init__(self, bots: Mapping[int, Bot]) -> None:
        self._bots = dict(bots)
        self._fresh = {
            seat: fresh_for_seat(bot) for seat, bot in bots.items() if isinstance(bot, StatefulBot)
        }
        self._hands_told = dict.fromkeys(self._fresh, 0)

    def follow(self, match: Match) -> None:
        """Tell of the hands that have ended since the last call."""
        for seat, bot in self._fresh.items():
            for view, is_last in closing_views(match, seat, self._hands_told[seat]):
                self._hands_told[seat] += 1
                notify_hand_end(bot, view, is_last)

    def move(self, view: View) -> Move:
        """The answer of the bot in the view's seat."""
        bot = self._bots[view.seat]
        if view.seat not in self._fresh:
            return bot.move(view)
        try:
            number = ask(self._fresh[view.seat], view)
        except IllegalMoveError as error:
            raise BotError(f"{bot.name}: played illegally: {error}") from None
        return Move(bid=number) if view.bidding else Move(card=view.hand[number])
