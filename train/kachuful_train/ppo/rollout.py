"""Playing one update's hands, and keeping what PPO needs of each decision.

What has a value for each seat is ragged: the seats of one table, and then those of the next.
"""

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
    AFTERSTATE_FEATURES,
    OUTCOMES,
    REACH,
    Tokens,
    TokenStore,
    as_array,
    as_tensor,
    describe_afterstates,
    final_chances,
    final_results,
    pool,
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

_POINTS, _SURPLUS = map(AFTERSTATE_FEATURES.index, ("points", "surplus"))
_LEAST_CANDIDATE = 0.08
"""The least chance of a move being valued when the network is to predict every move's outcome."""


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
    """`[the seats of every decision, values]`: the critic's targets."""
    outcomes: Tensor
    """`[decisions, MOVES, any OUTCOMES]`: the mover's chances after each candidate, else 0."""
    win_chances: Tensor
    """`[decisions]`: the mover's, as the hand ended."""
    bids_made: float


class _Decisions(NamedTuple):
    """One decision at each of some tables. The fields from `rewarded` on are by seat.

    A seat's *values* are its points, and under `network.stakes` the chance of each outcome too.
    """

    log_probabilities: Tensor
    moves: Tensor
    players: Tensor
    turn: Tensor
    weights: Tensor
    """`[tables, MOVES]`, of the candidates."""
    values: Tensor
    """`[tables, MOVES]`, of the candidates to the seat that moves."""
    outcomes: Tensor
    """`[tables, MOVES, any OUTCOMES]`: the chances that the critic gives that seat."""
    worth: Tensor
    """`[tables, any OUTCOMES]`: its reward for each after the move made, beyond the points."""
    rewarded: Tensor
    """What the seat's points count in the mover's reward."""
    expected: Tensor
    """Its values, averaged over the candidates."""
    chosen: Tensor
    """Its values after the move made."""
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
    seating = _seat_opponents(env, opponents, opponent_at, learner_seat)
    tokens, steps, seats = [], [], []
    while len(live):
        turn = as_tensor(env.turn)[live]
        mover = torch.where(turn == learner_seat[live], SELF_PLAY, opponent_at[live])
        if len(rows := live[mover == SELF_PLAY]):
            tokens.append(model.describe(env.views(as_array(rows))))
            steps.append(_decide(env, rows, turn[mover == SELF_PLAY], tokens[-1], model, config))
            seats.append(spans(first_seat[rows], players[rows])[0])
            seating.play(as_array(steps[-1].moves), as_array(rows))
        for index, bot in enumerate(opponents):
            if len(rows := live[mover == index]):
                seating.take_turns(bot, as_array(rows))
        live = live[~as_tensor(env.done)[live]]

    # Against an opponent the learner decides once in a round of the table, else at every seat.
    decay = config.ppo.gae_lambda ** torch.where(opponent_at == SELF_PLAY, 1 / players, 1.0)
    points, surplus = final_results(env, model.stakes)
    expected, chosen = [step.expected for step in steps], [step.chosen for step in steps]
    final, decay = _exact(points, surplus, model), decay.repeat_interleave(players)[:, None]
    returns = torch.cat(lambda_returns(seats, expected, chosen, final, decay))
    made = _Decisions(*map(torch.cat, zip(*steps, strict=True)))
    own = starts(made.players) + made.turn
    made.outcomes[torch.arange(len(own), device=own.device), made.moves] = returns[own, 1:]
    return Experience(
        tokens=TokenStore(tokens),
        log_probabilities=made.log_probabilities,
        advantages=_advantages(made, returns, own, config.ppo.outcome_weight),
        players=made.players,
        afterstates=made.afterstates,
        returns=returns,
        outcomes=made.outcomes,
        win_chances=final_chances(env)[torch.cat(seats)[own]],
        bids_made=float((surplus == 0).float().mean()),
    )


def _seat_opponents(
    env: BatchEnv, opponents: list[Bot], opponent_at: Tensor, learner_seat: Tensor
) -> Seating:
    is_learners = torch.arange(env.max_players, device=opponent_at.device) == learner_seat[:, None]
    places = torch.where(is_learners, SELF_PLAY, opponent_at[:, None])
    seating = Seating(env)
    seating.seat(opponents, places.cpu().numpy(), np.arange(len(env)))
    return seating


def _decide(
    env: BatchEnv, rows: Tensor, turn: Tensor, tokens: Tokens, model: Model, config: Config
) -> _Decisions:
    log_probabilities, players = model(tokens), tokens.players
    if not log_probabilities.sum().isfinite():
        raise FloatingPointError("the network's output")
    probabilities = log_probabilities.clamp(min=LOG_FLOOR).exp_() * tokens.legal
    moves = draw_moves(probabilities, torch.rand(len(rows), device=rows.device))
    least = _LEAST_CANDIDATE * model.stakes
    weights = candidate_weights(probabilities, moves, torch.rand_like(probabilities), least)

    owner, move = weights.nonzero().unbind(1)
    seated, is_made = players[owner], move == moves[owner]
    seat, candidate = spans(starts(players)[owner], seated)
    afterstates, ended = describe_afterstates(
        env, rows[owner], move, seated, config.ppo.playouts, model.stakes
    )
    by_seat = model.critic(afterstates, seated)
    known = ended.index_select(0, candidate).nonzero()[:, 0]
    by_seat[known] = _exact(afterstates[known, _POINTS], afterstates[known, _SURPLUS], model)

    rewarded, worth = _rewards(tokens, turn, owner, move, config.reward)
    chances = by_seat.index_select(0, starts(seated) + turn[owner])[:, 1:]
    points = _sum_by(candidate, by_seat[:, 0] * rewarded.index_select(0, seat), len(owner))
    values, outcomes = torch.zeros_like(weights), weights.new_zeros(*weights.shape, worth.shape[1])
    values[owner, move], outcomes[owner, move] = points + (chances * worth).sum(1), chances

    share = weights[owner, move].index_select(0, candidate)[:, None]
    expected = pool(by_seat * share, seat, rewarded)
    made = is_made.index_select(0, candidate).nonzero()[:, 0]
    after = rewarded, expected, by_seat.index_select(0, made), afterstates.index_select(0, made)
    return _Decisions(
        log_probabilities, moves, players, turn, weights, values, outcomes, worth[is_made], *after
    )


def _rewards(
    tokens: Tokens, turn: Tensor, owner: Tensor, move: Tensor, reward: str
) -> tuple[Tensor, Tensor]:
    """What each seat's points count, and what each candidate's outcomes are worth beyond them."""
    view, stakes = tokens.seats.view, tokens.stakes
    if stakes is None or reward != "win":
        weights = reward_weights(tokens.seats.place == turn[view], tokens.players[view], reward)
        return weights, weights.new_zeros(len(owner), OUTCOMES if stakes else 0)
    bid_token = (tokens.legal & tokens.bidding[:, None]).flatten().cumsum(0).view_as(tokens.legal)
    row = torch.where(tokens.bidding[owner], len(turn) - 1 + bid_token[owner, move], owner)
    return stakes.weights, torch.cat([stakes.own, stakes.bids])[row, 2]


def _exact(points: Tensor, surplus: Tensor, model: Model) -> Tensor:
    """The values of seats whose hand is over."""
    offs = torch.arange(OUTCOMES * model.stakes, device=points.device) - REACH
    return torch.cat([points[:, None], surplus.clamp(-REACH, REACH)[:, None] == offs], 1)


def _advantages(made: _Decisions, returns: Tensor, own: Tensor, outcome_weight: float) -> Tensor:
    errors, decision = returns - made.chosen, torch.repeat_interleave(made.players)
    td_error = _sum_by(decision, errors[:, 0] * made.rewarded, len(own))
    td_error += (errors[own, 1:] * made.worth).sum(1)
    return weighted_advantages(made.weights, made.values, made.moves, outcome_weight * td_error)


def _sum_by(index: Tensor, values: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add_(0, index, values)
