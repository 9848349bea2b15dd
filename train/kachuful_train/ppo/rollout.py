"""Playing one update's hands, and keeping what PPO needs of each decision.

What has a value for each seat is ragged: the seats of one table, and then those of the next.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from kachuful_agents.arena import take_turns
from kachuful_agents.bots import SELF_PLAY, League
from kachuful_env import BatchEnv
from kachuful_train.config import Config
from kachuful_train.features import (
    AFTERSTATE_FEATURES,
    Tokens,
    TokenStore,
    as_array,
    as_tensor,
    describe_afterstates,
    final_points,
    spans,
    starts,
)
from kachuful_train.models import Model
from kachuful_train.ppo.advantages import (
    LOG_FLOOR,
    candidate_weights,
    draw_moves,
    lambda_returns,
    reward_weights,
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
    players: Tensor
    """`[decisions]`."""
    afterstates: Tensor
    """`[the seats of every decision, features]`, of the move made."""
    returns: Tensor
    """`[the seats of every decision]`: the critic's targets."""
    bids_made: float


class _Decisions(NamedTuple):
    """One decision at each of some tables. The fields from `rewarded` on are by seat."""

    log_probabilities: Tensor
    moves: Tensor
    players: Tensor
    weights: Tensor
    """`[tables, MOVES]`, of the candidates."""
    values: Tensor
    """`[tables, MOVES]`, of the candidates to the seat that moves."""
    rewarded: Tensor
    """What the seat's points count in the mover's reward."""
    expected: Tensor
    """Its value, averaged over the candidates."""
    chosen: Tensor
    """Its value after the move made."""
    afterstates: Tensor


@torch.no_grad()
def play_hands(
    env: BatchEnv, model: Model, league: League, opponent_at: Tensor, config: Config
) -> Experience:
    """Play every table to the end of its hand, against the league's bot `opponent_at` it."""
    players, opponents = as_tensor(env.players), league.bots
    learner_seat = (torch.rand(len(env), device=model.device) * players).long()
    learner_seat[0] = as_tensor(env.turn)[0]  # so that even the smallest batch holds a decision
    live, first_seat = torch.arange(len(env), device=model.device), starts(players)
    tokens, steps, seats = [], [], []
    while len(live):
        turn = as_tensor(env.turn)[live]
        mover = torch.where(turn == learner_seat[live], SELF_PLAY, opponent_at[live])
        if len(rows := live[mover == SELF_PLAY]):
            tokens.append(model.describe(env.views(as_array(rows))))
            steps.append(_decide(env, rows, turn[mover == SELF_PLAY], tokens[-1], model, config))
            seats.append(spans(first_seat[rows], players[rows])[0])
            env.play(as_array(steps[-1].moves), as_array(rows))
        for index, bot in enumerate(opponents):
            if len(rows := live[mover == index]):
                take_turns(bot, env, as_array(rows))
        live = live[~as_tensor(env.done)[live]]

    # Against an opponent the learner decides once in a round of the table, else at every seat.
    decay = config.ppo.gae_lambda ** torch.where(opponent_at == SELF_PLAY, 1 / players, 1.0)
    points, made = final_points(env)
    expected, chosen = [step.expected for step in steps], [step.chosen for step in steps]
    returns = lambda_returns(seats, expected, chosen, points, decay.repeat_interleave(players))
    joined = _Decisions(*map(torch.cat, zip(*steps, strict=True)))
    return _experience(joined, TokenStore(tokens), torch.cat(returns), config, float(made.mean()))


def _decide(
    env: BatchEnv, rows: Tensor, turn: Tensor, tokens: Tokens, model: Model, config: Config
) -> _Decisions:
    log_probabilities, players = model(tokens), tokens.players
    if not log_probabilities.sum().isfinite():
        raise FloatingPointError("the network's output")
    probabilities = log_probabilities.clamp(min=LOG_FLOOR).exp_() * tokens.legal
    moves = draw_moves(probabilities, torch.rand(len(rows), device=rows.device))
    weights = candidate_weights(probabilities, moves, torch.rand_like(probabilities))

    owner, move = weights.nonzero().unbind(1)
    first, seated = starts(players), players[owner]
    seat, candidate = spans(first[owner], seated)
    afterstates, ended = describe_afterstates(env, rows[owner], move, seated, config.ppo.playouts)
    judged = model.critic(afterstates, seated)
    by_seat = torch.where(ended.index_select(0, candidate), afterstates[:, _POINTS], judged)

    view = tokens.seats.view
    rewarded = reward_weights(tokens.seats.place == turn[view], players[view], config.reward)
    values = torch.zeros_like(weights)
    values[owner, move] = _sum_by(candidate, by_seat * rewarded.index_select(0, seat), len(owner))
    share = weights[owner, move].index_select(0, candidate)
    expected = _sum_by(seat, by_seat * share, len(view))
    made = (move == moves[owner]).index_select(0, candidate).nonzero()[:, 0]
    after = expected, by_seat.index_select(0, made), afterstates.index_select(0, made)
    return _Decisions(log_probabilities, moves, players, weights, values, rewarded, *after)


def _experience(
    made: _Decisions, tokens: TokenStore, returns: Tensor, config: Config, bids_made: float
) -> Experience:
    decision = torch.repeat_interleave(made.players)
    td_error = _sum_by(decision, (returns - made.chosen) * made.rewarded, len(made.moves))
    td_error *= config.ppo.outcome_weight
    advantages = weighted_advantages(made.weights, made.values, made.moves, td_error)
    return Experience(
        tokens,
        made.log_probabilities,
        advantages,
        made.players,
        made.afterstates,
        returns,
        bids_made,
    )


def _sum_by(index: Tensor, values: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add_(0, index, values)
