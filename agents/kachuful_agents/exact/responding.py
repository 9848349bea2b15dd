"""A bot's exact exploitability: what a best response gains in each seat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kachuful_agents.bots import (
    Bot,
    BotError,
    BotLike,
    open_bot,
    require_lone_views,
    varies_by_deal,
)
from kachuful_agents.exact.tree import Tree
from kachuful_agents.exact.values import margins_and_gains
from kachuful_env import Rules, load_rules
from kachuful_env.engine import Floats, Ints
from kachuful_env.rules import RulesLike

_VIEWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Exploitability:
    """A bot among its own copies, in one hand. Lists go in bidding order, with the dealer last."""

    bot: str
    rules: Rules
    nash_conv: float
    """The sum of `gains`, which is 0 only at a Nash equilibrium."""
    gains: list[float]
    """The points of margin that a best response adds in each seat."""
    margins: list[float]
    """The bot's own margin in each seat."""
    mixed: bool
    """Whether it was judged by its probabilities, and not by its one move."""
    one_draw: bool
    """Whether it draws but gives no probabilities, so that the figures are of one draw only."""
    deals: int
    information_sets: int
    histories: int

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON data."""
        return vars(self) | {"rules": self.rules.to_dict()}


def exploitability(
    bot: BotLike,
    rules: RulesLike | Tree = None,
    *,
    mixed: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Exploitability:
    """Judge `bot` as it plays: by its probabilities if it draws its moves, else by its one move.

    One that draws but gives no probabilities is judged by one draw. `mixed` judges any bot by its
    probabilities. A `Tree` may stand for its rules, and so be reused.
    """
    with open_bot(bot) as player:
        require_lone_views(player)
        tree = rules if isinstance(rules, Tree) else Tree(load_rules(rules))
        moves, probabilities = _ask(player, tree, mixed, progress)
        if probabilities is not None and not mixed:
            unsure = 1 + probabilities[1:].max(axis=1).argsort()[:256]
            mixed = varies_by_deal(player, tree.views(unsure))
        spread = np.arange(1, len(moves), 1 + len(moves) // 64)
        one_draw = probabilities is None and varies_by_deal(player, tree.views(spread))

    policy = probabilities if mixed and probabilities is not None else np.eye(tree.width)[moves]
    margins, gains = margins_and_gains(tree, policy)
    sizes = tree.deals, len(moves) - 1, len(tree.ends)
    return Exploitability(
        player.name, tree.rules, sum(gains), gains, margins, mixed, one_draw, *sizes
    )


def _ask(
    bot: Bot, tree: Tree, mixed: bool, progress: Callable[[float], None] | None
) -> tuple[Ints, Floats | None]:
    """The bot's move at every information set, and its probabilities if it has them."""
    count = len(tree.legal)
    moves = np.zeros(count, np.int64)
    probabilities: Floats | None = np.ones(tree.legal.shape)
    for start in range(1, count, _VIEWS_AT_ONCE):
        sets = np.arange(start, min(start + _VIEWS_AT_ONCE, count))
        moves[sets], chances = bot.act_with_probabilities(tree.views(sets))
        made = np.arange(tree.width) == moves[sets, None]
        if not (made & tree.legal[sets]).any(axis=1).all():
            raise BotError(f"{bot.name}: played illegally")
        if chances is None and mixed:
            raise BotError(f"{bot.name}: gives no probabilities, so it can't be judged as mixed")
        if chances is None or probabilities is None:
            probabilities = None
        else:
            kept = chances[:, : tree.width] * tree.legal[sets]
            probabilities[sets] = kept / kept.sum(axis=1, keepdims=True, dtype=np.float64)
        if progress:
            progress(sets[-1] / count)
    return moves, probabilities
