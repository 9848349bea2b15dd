"""What the critic makes of each decision, whether it sees the deal or only the mover's view.

It is step 2 of docs/method.md. A seat's *values* are the points that the critic expects for it,
and under `network.stakes` the chance of each *outcome* too: of its tricks less its bid. A *move's
value* is the one number that the values after it are worth in the mover's reward.

What is given for each seat is ragged: the seats of one table, and then those of the next.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor

from kachuful_agents.features import CONTESTED, OUTCOMES, REACH
from kachuful_env import BatchEnv
from kachuful_env.envs import RewardFunction, last_hand_rewards, table_records
from kachuful_train.config import Config
from kachuful_train.features import (
    AFTERSTATE_FEATURES,
    Tokens,
    as_tensor,
    describe_afterstates,
    final_results,
    pool,
    spans,
    starts,
)
from kachuful_train.models import Model
from kachuful_train.ppo.advantages import candidate_weights, reward_weights, sum_by

_POINTS = AFTERSTATE_FEATURES.index("points")
_SURPLUS = AFTERSTATE_FEATURES.index("surplus")
_LEAST_CANDIDATE = 0.08
"""The least chance of a move being valued when the network is to predict every move's outcome."""
_POINTS_BESIDE_WINNING = 0.02
"""What the margin still counts where the match is at stake, so that no faint hope outweighs it."""


class Valuation(NamedTuple):
    """Of one decision at each of some tables. The fields from `seats` on are by seat valued."""

    seat_counts: Tensor
    """`[tables]`: how many seats are valued."""
    mover: Tensor
    """`[tables]`: which of them moves."""
    candidate_weights: Tensor
    """`[tables, MOVES]`, and 0 for a move that is no candidate."""
    move_values: Tensor
    """`[tables, MOVES]`, of the candidates."""
    outcomes: Tensor
    """`[tables, MOVES, any OUTCOMES]`: the mover's chances after each candidate."""
    outcome_rewards: Tensor
    """`[tables, any OUTCOMES]`: its reward for each after the move made, beyond the points."""
    seats: Tensor
    """The seat's place among those of all tables."""
    point_weights: Tensor
    """What its points count in the mover's reward."""
    expected: Tensor
    """Its values, averaged over the candidates."""
    chosen: Tensor
    """Its values after the move made."""
    afterstates: Tensor
    """Its features after the move made."""


class Valuer(ABC):
    """Asks the critic about one batch of hands. A `reward` function stands for the points."""

    def __init__(
        self, env: BatchEnv, model: Model, config: Config, reward: RewardFunction | None
    ) -> None:
        self.env = env
        self.model = model
        self.config = config
        self.reward = reward
        self.players = as_tensor(env.players)
        self.first_seat = starts(self.players)

    @abstractmethod
    def value(
        self, rows: Tensor, turn: Tensor, tokens: Tokens, probabilities: Tensor, moves: Tensor
    ) -> Valuation:
        """Of the decisions at the tables `rows`, before their `moves` are made."""

    @abstractmethod
    def final(self) -> Tensor:
        """`[all seats, values]`, once the hands are over."""

    @abstractmethod
    def steps_per_round(self, self_play: Tensor) -> Tensor:
        """`[tables]`: how often a seat is valued in one round of its table."""

    def _results(self) -> tuple[Tensor, Tensor]:
        """Each seat's points, and its tricks less its bid."""
        points, surplus = final_results(self.env, self.model.reads_stakes)
        if self.reward is None:
            return points, surplus
        rewards = torch.from_numpy(last_hand_rewards(self.reward, table_records(self.env)))
        seated = torch.arange(rewards.shape[1], device=points.device) < self.players[:, None]
        return rewards.to(points)[seated], surplus


class DealValuer(Valuer):
    """Values every seat in the afterstate of each candidate move, hidden cards included."""

    def value(
        self, rows: Tensor, turn: Tensor, tokens: Tokens, probabilities: Tensor, moves: Tensor
    ) -> Valuation:
        # The candidates of all tables, in one list: each has a table and a move.
        least = _LEAST_CANDIDATE if self.model.reads_stakes else 0
        weights = candidate_weights(probabilities, moves, torch.rand_like(probabilities), least)
        table, move = weights.nonzero().unbind(1)
        is_made = move == moves[table]

        # The values of every seat after every candidate: each row has a seat and a candidate.
        players = tokens.players[table]
        seat, candidate = spans(starts(tokens.players)[table], players)
        afterstates, ended = describe_afterstates(
            self.env, rows[table], move, players, self.config.ppo.playouts, self.model.reads_stakes
        )
        values = self.model.critic(afterstates, players)
        if self.reward is None:
            known = ended.index_select(0, candidate).nonzero()[:, 0]
            values[known] = self._exact(afterstates[known, _POINTS], afterstates[known, _SURPLUS])

        # What each candidate is worth to the mover.
        point_weights, outcome_rewards = _reward_terms(
            tokens, turn, table, move, self.config.reward
        )
        points = sum_by(candidate, values[:, 0] * point_weights.index_select(0, seat), len(table))
        chances = values.index_select(0, starts(players) + turn[table])[:, 1:]
        move_values = torch.zeros_like(weights)
        move_values[table, move] = points + (chances * outcome_rewards).sum(1)
        outcomes = weights.new_zeros(*weights.shape, chances.shape[1])
        outcomes[table, move] = chances

        row_weights = weights[table, move].index_select(0, candidate)[:, None]
        made = is_made.index_select(0, candidate).nonzero()[:, 0]
        return Valuation(
            seat_counts=tokens.players,
            mover=turn,
            candidate_weights=weights,
            move_values=move_values,
            outcomes=outcomes,
            outcome_rewards=outcome_rewards[is_made],
            seats=spans(self.first_seat[rows], tokens.players)[0],
            point_weights=point_weights,
            expected=pool(values * row_weights, seat, point_weights),
            chosen=values.index_select(0, made),
            afterstates=afterstates.index_select(0, made),
        )

    def final(self) -> Tensor:
        return self._exact(*self._results())

    def steps_per_round(self, self_play: Tensor) -> Tensor:
        """Against an opponent the learner decides once in a round, else at every seat."""
        return torch.where(self_play, self.players, 1)

    def _exact(self, points: Tensor, surplus: Tensor) -> Tensor:
        """The values of seats whose hand is over."""
        if not self.model.reads_stakes:
            return points[:, None]
        outcomes = torch.arange(OUTCOMES, device=points.device) - REACH
        return torch.cat([points[:, None], surplus.clamp(-REACH, REACH)[:, None] == outcomes], 1)


class ViewValuer(Valuer):
    """Values the mover's reward alone, from its view. Every legal move is a candidate."""

    def value(
        self, rows: Tensor, turn: Tensor, tokens: Tokens, probabilities: Tensor, moves: Tensor
    ) -> Valuation:
        move_values = self.model.critic(tokens, by_move=self.config.ppo.advantage == "all_moves")
        return Valuation(
            seat_counts=torch.ones_like(turn),
            mover=torch.zeros_like(turn),
            candidate_weights=probabilities,
            move_values=move_values,
            outcomes=move_values.new_zeros(*move_values.shape, 0),
            outcome_rewards=move_values.new_zeros(len(rows), 0),
            seats=self.first_seat[rows] + turn,
            point_weights=move_values.new_ones(len(rows)),
            expected=(probabilities * move_values).sum(1, keepdim=True),
            chosen=move_values.gather(1, moves[:, None]),
            afterstates=move_values.new_zeros(len(rows), 0),
        )

    def final(self) -> Tensor:
        points, _ = self._results()
        table = torch.repeat_interleave(self.players)
        others = sum_by(table, points, len(self.players))[table] - points
        is_mover = torch.zeros_like(table, dtype=torch.bool)
        weight = reward_weights(is_mover, self.players[table], self.config.reward)
        return (points + weight * others)[:, None]

    def steps_per_round(self, self_play: Tensor) -> Tensor:
        return torch.ones_like(self.players)


VALUERS: dict[str, type[Valuer]] = {"deal": DealValuer, "view": ViewValuer}
"""By `network.critic`."""


def _reward_terms(
    tokens: Tokens, turn: Tensor, table: Tensor, move: Tensor, reward: str
) -> tuple[Tensor, Tensor]:
    """What each seat's points count, and what each candidate's outcomes are worth beyond them."""
    stakes = tokens.stakes
    view = tokens.seats.view
    is_mover = tokens.seats.place == turn[view]
    if stakes is None or reward != "win":
        weights = reward_weights(is_mover, tokens.players[view], reward)
        return weights, weights.new_zeros(len(table), OUTCOMES if stakes else 0)

    margin = reward_weights(is_mover, tokens.players[view], "margin")
    weights = stakes.weights + _POINTS_BESIDE_WINNING * stakes.match[view, CONTESTED] * margin

    # A card is played for the bid already made, whose rows come first. A bid has a row of its own.
    rewards = torch.cat([stakes.own, stakes.bids])[:, 2]
    is_bid_token = tokens.legal & tokens.bidding[:, None]
    bid_token = is_bid_token.flatten().cumsum(0).view_as(is_bid_token) - 1
    row = torch.where(tokens.bidding[table], len(stakes.own) + bid_token[table, move], table)
    return weights, rewards[row]
