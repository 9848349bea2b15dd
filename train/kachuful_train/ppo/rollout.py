"""Playing one update's hands, and keeping what PPO needs of each decision."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kachuful_agents.arena import Seating
from kachuful_agents.bots import SELF_PLAY, Bot, League
from kachuful_env import BatchEnv
from kachuful_env.envs import RewardFunction
from kachuful_train.config import Config
from kachuful_train.features import (
    Tokens,
    TokenStore,
    as_array,
    as_tensor,
    final_chances,
    final_results,
    starts,
)
from kachuful_train.models import Model
from kachuful_train.ppo.advantages import ESTIMATORS, LOG_FLOOR, draw_moves, sum_by
from kachuful_train.ppo.values import VALUERS, Valuation


@dataclass(frozen=True)
class Experience:
    """The learner's unforced decisions in a batch of finished hands."""

    tokens: TokenStore
    moves: Tensor
    """`[decisions]`."""
    log_probabilities: Tensor
    """`[decisions, MOVES]`, when the moves were made."""
    advantages: Tensor
    """`[decisions, MOVES]`, weighted, each in the reward of the seat that moved."""
    valued: Tensor
    """`[decisions]`: how many seats the critic valued."""
    afterstates: Tensor
    """`[those seats of every decision, features]`, of the move made."""
    returns: Tensor
    """`[those seats of every decision, values]`: the critic's targets."""
    outcomes: Tensor
    """`[decisions, MOVES, any OUTCOMES]`: the mover's chances after each candidate, else 0."""
    win_chances: Tensor
    """`[decisions]`: the mover's, as the hand ended."""
    bids_made: float


@torch.no_grad()
def play_hands(
    env: BatchEnv,
    model: Model,
    league: League,
    opponent_at: Tensor,
    config: Config,
    reward: RewardFunction | None = None,
) -> Experience:
    """Play every table to the end of its hand, against the league's bot `opponent_at` it."""
    valuer = VALUERS[config.network.critic](env, model, config, reward)
    estimator = ESTIMATORS[config.ppo.advantage](config.ppo.outcome_weight)
    players, opponents = as_tensor(env.players), league.bots
    learner_seat = (torch.rand(len(env), device=model.device) * players).long()
    learner_seat[0] = as_tensor(env.turn)[0]  # so that even the smallest batch holds a decision
    seating = _seat_opponents(env, opponents, opponent_at, learner_seat)
    live = torch.arange(len(env), device=model.device)
    tokens, decisions, steps = [], [], []
    while len(live):
        turn = as_tensor(env.turn)[live]
        mover = torch.where(turn == learner_seat[live], SELF_PLAY, opponent_at[live])
        if len(rows := live[mover == SELF_PLAY]):
            tokens.append(seen := model.describe(env.views(as_array(rows))))
            log_probabilities, probabilities, moves = _decide(model, seen)
            decisions.append((log_probabilities, moves))
            steps.append(valuer.value(rows, turn[mover == SELF_PLAY], seen, probabilities, moves))
            seating.play(as_array(moves), as_array(rows))
        for index, bot in enumerate(opponents):
            if len(rows := live[mover == index]):
                seating.take_turns(bot, as_array(rows))
        live = live[~as_tensor(env.done)[live]]

    decay = config.ppo.gae_lambda ** (1 / valuer.steps_per_round(opponent_at == SELF_PLAY))
    returns = estimator.returns(
        seats=[step.seats for step in steps],
        expected=[step.expected for step in steps],
        chosen=[step.chosen for step in steps],
        final=valuer.final(),
        decay=decay.repeat_interleave(players)[:, None],
    )
    log_probabilities, moves = map(torch.cat, zip(*decisions, strict=True))
    made = Valuation(*map(torch.cat, zip(*steps, strict=True)))
    own = starts(made.valued) + made.mover
    made.outcomes[torch.arange(len(own), device=own.device), moves] = returns[own, 1:]
    td_error = _td_error(made, returns, own)
    return Experience(
        tokens=TokenStore(tokens),
        moves=moves,
        log_probabilities=log_probabilities,
        advantages=estimator.advantages(made.weights, made.values, moves, td_error),
        valued=made.valued,
        afterstates=made.afterstates,
        returns=returns,
        outcomes=made.outcomes,
        win_chances=final_chances(env)[made.seats[own]],
        bids_made=float((final_results(env, model.stakes)[1] == 0).float().mean()),
    )


def _seat_opponents(
    env: BatchEnv, opponents: list[Bot], opponent_at: Tensor, learner_seat: Tensor
) -> Seating:
    seating = Seating(env)
    if opponents:  # so that self-play copies nothing to the host
        seats = torch.arange(env.max_players, device=opponent_at.device)
        places = torch.where(seats == learner_seat[:, None], SELF_PLAY, opponent_at[:, None])
        seating.seat(opponents, places.cpu().numpy(), np.arange(len(env)))
    return seating


def _decide(model: Model, tokens: Tokens) -> tuple[Tensor, Tensor, Tensor]:
    """The policy's log-probabilities and probabilities, and a move drawn by them."""
    log_probabilities = model(tokens)
    if not log_probabilities.sum().isfinite():
        raise FloatingPointError("the network's output")
    probabilities = log_probabilities.clamp(min=LOG_FLOOR).exp_() * tokens.legal
    uniform = torch.rand(len(probabilities), device=probabilities.device)
    return log_probabilities, probabilities, draw_moves(probabilities, uniform)


def _td_error(made: Valuation, returns: Tensor, own: Tensor) -> Tensor:
    """Of each move made, in the mover's reward."""
    errors, decision = returns - made.chosen, torch.repeat_interleave(made.valued)
    of_points = sum_by(decision, errors[:, 0] * made.rewarded, len(own))
    return of_points + (errors[own, 1:] * made.worth).sum(1)
