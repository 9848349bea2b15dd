"""Our bots as OpenSpiel's policies, and its policies as our bots."""

from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from kachuful_agents.bots import (
    Bot,
    BotLike,
    UnplayableError,
    load_bot,
    require_lone_views,
    sample_moves,
    varies_by_deal,
)
from kachuful_agents.openspiel.game import Game, State
from kachuful_env import BatchEnv, View, ViewBatch
from kachuful_env.engine import MOVES, Floats, Ints
from kachuful_env.views import view_records


def as_policy(bot: BotLike, game: Game, *, mixed: bool = False) -> Any:
    """The bot as it plays: its probabilities if it draws its moves or if `mixed`, else its move."""
    return _BotPolicy(load_bot(bot), game, mixed)


def as_bot(policy: Any, game: Game, *, seed: int = 0) -> Bot:
    """A bot that draws its moves from a policy of `game`, and plays no other game."""
    return _PolicyBot(policy, game, seed)


class _BotPolicy(Policy):  # type: ignore[misc]
    def __init__(self, bot: Bot, game: Game, mixed: bool) -> None:
        super().__init__(game, list(range(game.num_players())))
        require_lone_views(bot)
        self._bot = bot
        self._mixed = mixed or varies_by_deal(bot, _some_views(game))

    def action_probabilities(self, state: State, player_id: int | None = None) -> dict[int, float]:
        view = state.view(player_id)
        if view is None:
            return {}
        views = ViewBatch.of([view])
        view_records(views)["nonce"] = 0  # as where `exploitability` asks it
        (move,), probabilities = self._bot.act_with_probabilities(views)
        weights = (
            probabilities[0] if self._mixed and probabilities is not None else np.eye(MOVES)[move]
        )
        actions = _actions(self.game, view)
        total = sum(float(weights[number]) for number in actions)
        return {action: float(weights[number]) / total for number, action in actions.items()}


class _PolicyBot(Bot):
    draws_moves = True

    def __init__(self, policy: Any, game: Game, seed: int) -> None:
        self.name = type(policy).__name__
        self._policy = policy
        self._game = game
        self._seed = seed

    def act(self, views: ViewBatch) -> Ints:
        return self.act_with_probabilities(views)[0]

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        weights = np.zeros((len(views), MOVES))
        for row, view in enumerate(views):
            if view.rules != self._game.rules:
                raise UnplayableError(self.name, "can play only the rules of its game", row)
            chances = self._policy.action_probabilities(self._game.state_at(view, 0))
            for number, action in _actions(self._game, view).items():
                # The trace makes a policy that has nothing for any legal move choose evenly.
                weights[row, number] = chances.get(action, 0) + 1e-30
        weights /= weights.sum(axis=1, keepdims=True)
        return sample_moves(weights, views, self._seed), weights


def _actions(game: Game, view: View) -> dict[int, int]:
    """The action for the number of each legal move."""
    return {
        number: game.encoding.action_of(move, view) for move, number in view.move_numbers.items()
    }


def _some_views(game: Game) -> ViewBatch:
    env = BatchEnv(game.rules, 64, seed=0, skip_forced=True)
    views: list[View] = []
    while len(rows := np.flatnonzero(~env.done)):
        turn = env.views(rows)
        views += turn
        env.play(sample_moves(turn.legal().astype(float), turn, 0), rows)
    return ViewBatch.of(views)
