"""Playing one update's hands, and keeping what PPO needs: steps 1 to 3 of docs/method.md."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kachuful_agents.arena import Seating
from kachuful_agents.bots import SELF_PLAY, Bot, League
from kachuful_env import BatchEnv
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
from kachuful_train.models import Model, ModelBot
from kachuful_train.ppo.advantages import ESTIMATORS, LOG_FLOOR, draw_moves, sum_by
from kachuful_train.ppo.parts import Parts
from kachuful_train.ppo.targets import Decisions, gather_targets, hands_at, joined_targets
from kachuful_train.ppo.values import VALUERS, Valuation, Valuer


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
    seat_counts: Tensor
    """`[decisions]`: how many seats the critic valued."""
    afterstates: Tensor
    """`[those seats of every decision, features]`, of the move made."""
    returns: Tensor
    """`[those seats of every decision, values]`: the critic's targets."""
    outcomes: Tensor
    """`[decisions, MOVES, any OUTCOMES]`: the mover's chances after each candidate, else 0."""
    win_chances: Tensor
    """`[decisions]`: the mover's, as the hand ended."""
    targets: dict[str, Tensor]
    """A user's, each with a row for every decision."""
    bids_made: float


class _Step(NamedTuple):
    """One decision at each table where it was the learner's turn."""

    tokens: Tokens
    log_probabilities: Tensor
    moves: Tensor
    valuation: Valuation
    targets: dict[str, Tensor]


@torch.no_grad()
def play_hands(
    env: BatchEnv, model: Model, league: League, opponent_at: Tensor, config: Config, parts: Parts
) -> Experience:
    """Play every table to the end of its hand, against the league's bot `opponent_at` it."""
    valuer = VALUERS[config.network.critic](env, model, config, parts.reward)
    players = as_tensor(env.players)
    opponents = league.bots
    learner_seat = (torch.rand(len(env), device=model.device) * players).long()
    learner_seat[0] = as_tensor(env.turn)[0]  # so that even the smallest batch holds a decision
    seating = _seat_opponents(env, opponents, opponent_at, learner_seat)

    steps: list[_Step] = []
    live = torch.arange(len(env), device=model.device)
    while len(live):
        turn = as_tensor(env.turn)[live]
        mover = torch.where(turn == learner_seat[live], SELF_PLAY, opponent_at[live])
        if len(rows := live[mover == SELF_PLAY]):
            steps.append(_step(env, model, valuer, rows, turn[mover == SELF_PLAY], parts))
            seating.play(as_array(steps[-1].moves), as_array(rows))
        for index, bot in enumerate(opponents):
            if len(rows := live[mover == index]):
                seating.take_turns(bot, as_array(rows))
        live = live[~as_tensor(env.done)[live]]

    estimator = ESTIMATORS[config.ppo.advantage](td_weight=config.ppo.outcome_weight)
    decay = config.ppo.gae_lambda ** (1 / valuer.steps_per_round(opponent_at == SELF_PLAY))
    valuations = [step.valuation for step in steps]
    returns = estimator.returns(
        seats=[each.seats for each in valuations],
        expected=[each.expected for each in valuations],
        chosen=[each.chosen for each in valuations],
        final=valuer.final(),
        decay=decay.repeat_interleave(players)[:, None],
    )

    whole = Valuation(*map(torch.cat, zip(*valuations, strict=True)))
    moves = torch.cat([step.moves for step in steps])
    movers = starts(whole.seat_counts) + whole.mover
    td_error = _td_error(whole, returns, movers)
    # The outcome of the move made is learned from its return, and not from the critic alone.
    whole.outcomes[torch.arange(len(moves), device=moves.device), moves] = returns[movers, 1:]
    _, surplus = final_results(env, model.reads_stakes)
    return Experience(
        tokens=TokenStore([step.tokens for step in steps]),
        moves=moves,
        log_probabilities=torch.cat([step.log_probabilities for step in steps]),
        advantages=estimator.advantages(
            whole.candidate_weights, whole.move_values, moves, td_error
        ),
        seat_counts=whole.seat_counts,
        afterstates=whole.afterstates,
        returns=returns,
        outcomes=whole.outcomes,
        win_chances=final_chances(env)[whole.seats[movers]],
        targets=joined_targets([step.targets for step in steps]),
        bids_made=float((surplus == 0).float().mean()),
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


def _step(
    env: BatchEnv, model: Model, valuer: Valuer, rows: Tensor, turn: Tensor, parts: Parts
) -> _Step:
    """Draw a move at each of the tables `rows` by the policy, and value the decisions."""
    views = env.views(as_array(rows))
    tokens = model.describe(views)
    log_probabilities = model(tokens)
    if not log_probabilities.sum().isfinite():
        raise FloatingPointError("the network's output")
    probabilities = log_probabilities.clamp(min=LOG_FLOOR).exp_() * tokens.legal
    moves = draw_moves(probabilities, torch.rand(len(rows), device=rows.device))
    valuation = valuer.value(rows, turn, tokens, probabilities, moves)

    targets = {}
    if parts.targets:
        hands = hands_at(env, rows)
        decisions = Decisions(views, tokens, hands, log_probabilities, moves, ModelBot(model))
        targets = gather_targets(parts.targets, decisions)
    return _Step(tokens, log_probabilities, moves, valuation, targets)


def _td_error(valuation: Valuation, returns: Tensor, movers: Tensor) -> Tensor:
    """Of each move made, in the mover's reward. `movers` are their rows among the seats valued."""
    errors = returns - valuation.chosen
    decision = torch.repeat_interleave(valuation.seat_counts)
    of_points = sum_by(decision, errors[:, 0] * valuation.point_weights, len(movers))
    return of_points + (errors[movers, 1:] * valuation.outcome_rewards).sum(1)
