"""Playing one update's hands, and keeping what PPO needs of each decision."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kachuful_agents.arena import take_turns
from kachuful_env import BatchEnv
from kachuful_env.layout import Bools, Floats, Ints
from kachuful_train.advantages import advantages_by_seat, movers_advantage
from kachuful_train.config import Config
from kachuful_train.hidden import hidden_features, point_units
from kachuful_train.league import SELF_PLAY, League
from kachuful_train.model import Model
from kachuful_train.tokens import Tokens, TokenStore


@dataclass(frozen=True)
class Experience:
    """The learner's unforced decisions in a batch of finished hands."""

    tokens: TokenStore
    moves: Tensor
    """`[decisions]`."""
    log_probabilities: Tensor
    """`[decisions]`, of those moves when they were made."""
    advantages: Tensor
    """`[decisions]`, each in the reward of the seat that made it."""
    hidden: Tensor
    """`[seat tokens, features]`."""
    returns: Tensor
    """`[seat tokens]`: the critic's targets."""
    bids_made: float


class _Decisions(NamedTuple):
    """One decision at each of some tables."""

    tables: Ints
    seats: Ints
    tokens: Tokens
    hidden: Tensor
    moves: Ints
    log_probabilities: Floats
    values: Floats
    """`[tables, seats]`."""


@torch.no_grad()
def play_hands(
    env: BatchEnv, model: Model, league: League, config: Config, rng: np.random.Generator
) -> Experience:
    """Play every table of `env` to the end of its hand."""
    opponents, opponent_at = league.opponents, league.draw(len(env), rng)
    learner_seat = rng.integers(env.players)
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
                steps.append(_decide(env, rows, seated[rows], model, config.ppo.playouts, rng))
                step = env.play(steps[-1].moves, rows)
            else:
                step = take_turns(opponents[index], env, rows)
            points[rows], made[rows] = step.rewards, step.bids == step.tricks
    scaled = points / point_units(env)[:, None]
    # Against an opponent the learner decides once in a round of the table, else at every seat.
    rounds = np.where(opponent_at == SELF_PLAY, 1 / env.players, 1.0)
    decay = config.ppo.gae_lambda**rounds
    return _gather(steps, scaled, decay, seated, config.reward, float(made[seated].mean()))


def _decide(
    env: BatchEnv, rows: Ints, seated: Bools, model: Model, playouts: int, rng: np.random.Generator
) -> _Decisions:
    tokens = model.describe(env.views(rows))
    hidden = torch.from_numpy(hidden_features(env, rows, playouts)).to(model.device)
    log_probabilities, seat_values = (output.cpu().numpy() for output in model(tokens, hidden))
    if not np.isfinite(log_probabilities).all():
        raise FloatingPointError("the network's output")
    totals = np.exp(log_probabilities).cumsum(axis=1, dtype=np.float64)
    moves = (totals > rng.random((len(rows), 1)) * totals[:, -1:]).argmax(axis=1)
    values = np.zeros(seated.shape, np.float32)
    values[seated] = seat_values
    chosen = log_probabilities[np.arange(len(rows)), moves]
    return _Decisions(rows, env.turn[rows], tokens, hidden, moves, chosen, values)


def _gather(
    steps: list[_Decisions],
    points: Floats,
    decay: Floats,
    seated: Bools,
    reward: str,
    bids_made: float,
) -> Experience:
    tables, seats, tokens, hidden, moves, log_probabilities, values = zip(*steps, strict=True)
    by_seat = np.concatenate(advantages_by_seat(tables, values, points, decay))
    present = seated[np.concatenate(tables)]
    advantages = movers_advantage(by_seat, np.concatenate(seats), present.sum(axis=1), reward)
    device = hidden[0].device
    return Experience(
        tokens=TokenStore(tokens),
        moves=torch.from_numpy(np.concatenate(moves)).to(device),
        log_probabilities=torch.from_numpy(np.concatenate(log_probabilities)).to(device),
        advantages=torch.from_numpy(advantages).to(device, torch.float32),
        hidden=torch.cat(hidden),
        returns=torch.from_numpy((by_seat + np.concatenate(values))[present]).to(device),
        bids_made=bids_made,
    )
