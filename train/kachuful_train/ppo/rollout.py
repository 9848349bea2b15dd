"""Playing one update's hands, and keeping what PPO needs of each decision."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kachuful_agents.arena import take_turns
from kachuful_agents.bots import SELF_PLAY, League
from kachuful_env import BatchEnv
from kachuful_env.engine import Bools, Floats, Ints
from kachuful_train.config import Config
from kachuful_train.features import (
    AFTERSTATE_FEATURES,
    Tokens,
    TokenStore,
    describe_afterstates,
    point_units,
)
from kachuful_train.models import Model
from kachuful_train.ppo.advantages import (
    draw_candidates,
    lambda_returns,
    own_reward,
    weighted_advantages,
)

_POINTS = AFTERSTATE_FEATURES.index("points")


@dataclass(frozen=True)
class Experience:
    """The learner's unforced decisions in a batch of finished hands."""

    tokens: TokenStore
    log_probabilities: Tensor
    """`[decisions, MOVES]`, when the moves were made."""
    advantages: Tensor
    """`[decisions, MOVES]`, weighted, each in the reward of the seat that moved."""
    contested: Ints
    """The decisions with more than one candidate, which are all that the policy learns from."""
    players: Tensor
    """`[decisions]`."""
    afterstates: Tensor
    """`[the seats of every decision, features]`, after the move made."""
    returns: Tensor
    """`[the seats of every decision]`: the critic's targets."""
    bids_made: float


class _Decisions(NamedTuple):
    """One decision at each of some tables."""

    tables: Ints
    seats: Ints
    tokens: Tokens
    log_probabilities: Floats
    moves: Ints
    weights: Floats
    """`[tables, MOVES]`, of the candidates."""
    values: Floats
    """`[tables, MOVES]`, of the candidates to the seat that moves."""
    expected: Floats
    """`[tables, seats]`: values averaged over the candidates."""
    chosen: Floats
    """`[tables, seats]`: values after the move made."""
    afterstates: Floats


@torch.no_grad()
def play_hands(
    env: BatchEnv, model: Model, league: League, config: Config, rng: np.random.Generator
) -> Experience:
    """Play every table of `env` to the end of its hand."""
    opponents, opponent_at = league.bots, league.draw(rng, len(env))
    learner_seat = rng.integers(env.players)
    learner_seat[0] = env.turn[0]  # so that even the smallest batch holds a decision
    seated = np.arange(env.max_players) < env.players[:, None]
    points, made = np.zeros(seated.shape), np.zeros(seated.shape, np.bool_)
    steps: list[_Decisions] = []
    while not env.done.all():
        for index in [*range(len(opponents)), SELF_PLAY]:
            learners_turn = (opponent_at == SELF_PLAY) | (env.turn == learner_seat)
            mover = np.where(learners_turn, SELF_PLAY, opponent_at)
            rows = np.flatnonzero((mover == index) & ~env.done)
            if not len(rows):
                continue
            if index == SELF_PLAY:
                steps.append(_decide(env, rows, seated[rows], model, config, rng))
                step = env.play(steps[-1].moves, rows)
            else:
                step = take_turns(opponents[index], env, rows)
            points[rows], made[rows] = step.rewards, step.bids == step.tricks
    # Against an opponent the learner decides once in a round of the table, else at every seat.
    decay = config.ppo.gae_lambda ** np.where(opponent_at == SELF_PLAY, 1 / env.players, 1.0)
    scaled = points / point_units(env)[:, None]
    return _gather(steps, scaled, decay, seated, config, float(made[seated].mean()))


def _decide(
    env: BatchEnv, rows: Ints, seated: Bools, model: Model, config: Config, rng: np.random.Generator
) -> _Decisions:
    tokens, seats = model.describe(env.views(rows)), env.turn[rows]
    log_probabilities = model(tokens).cpu().numpy()
    if not np.isfinite(log_probabilities).all():
        raise FloatingPointError("the network's output")
    probabilities = np.exp(log_probabilities)
    totals = probabilities.cumsum(axis=1, dtype=np.float64)
    moves = (totals > rng.random((len(rows), 1)) * totals[:, -1:]).argmax(axis=1)

    weights = draw_candidates(probabilities, moves, rng)
    owner, candidate = np.nonzero(weights)
    players = seated.sum(axis=1)[owner]
    afterstates, ended = describe_afterstates(env, rows[owner], candidate, config.ppo.playouts)
    inputs = (torch.from_numpy(array).to(model.device) for array in (afterstates, players))
    judged = model.critic(*inputs).cpu().numpy()
    by_seat = np.zeros((len(owner), seated.shape[1]), np.float32)
    by_seat[seated[owner]] = np.where(ended.repeat(players), afterstates[:, _POINTS], judged)

    values = np.zeros_like(weights)
    values[owner, candidate] = own_reward(by_seat, seats[owner], players, config.reward)
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    expected = np.add.reduceat(by_seat * weights[owner, candidate, None], firsts)
    is_made = candidate == moves[owner]
    after = expected, by_seat[is_made], afterstates[is_made.repeat(players)]
    return _Decisions(rows, seats, tokens, log_probabilities, moves, weights, values, *after)


def _gather(
    steps: list[_Decisions],
    points: Floats,
    decay: Floats,
    seated: Bools,
    config: Config,
    bids_made: float,
) -> Experience:
    def joined(field: str) -> np.ndarray:
        return np.concatenate([getattr(step, field) for step in steps])

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(steps[0].tokens.table.device)

    by_step = ([getattr(step, f) for step in steps] for f in ("tables", "expected", "chosen"))
    tables, expected, chosen = by_step
    returns = np.concatenate(lambda_returns(tables, expected, chosen, points, decay))
    present, weights = seated[joined("tables")], joined("weights")
    players = present.sum(axis=1)
    td_error = own_reward(returns - joined("chosen"), joined("seats"), players, config.reward)
    advantages = weighted_advantages(
        weights, joined("values"), joined("moves"), config.ppo.outcome_weight * td_error
    )
    return Experience(
        tokens=TokenStore([step.tokens for step in steps]),
        log_probabilities=tensor(joined("log_probabilities")),
        advantages=tensor(advantages),
        contested=np.flatnonzero(np.count_nonzero(weights, axis=1) > 1),
        players=tensor(players),
        afterstates=tensor(joined("afterstates")),
        returns=tensor(returns[present]),
        bids_made=bids_made,
    )
