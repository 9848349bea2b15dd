"""What the critic makes of each decision, whether it sees the deal or only the mover's view.

What has a value for each seat is ragged: the seats of one table, and then those of the next.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor

from kachuful_agents.features import OUTCOMES, REACH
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

_POINTS, _SURPLUS = map(AFTERSTATE_FEATURES.index, ("points", "surplus"))
_LEAST_CANDIDATE = 0.08
"""The least chance of a move being valued when the network is to predict every move's outcome."""


class Valuation(NamedTuple):
    """Of one decision at each of some tables. The fields from `seats` on are by seat valued.

    A seat's *values* are its points, and under `network.stakes` the chance of each outcome too.
    """

    valued: Tensor
    """`[tables]`: how many seats are."""
    mover: Tensor
    """`[tables]`: which of them moves."""
    weights: Tensor
    """`[tables, MOVES]`, of the candidates."""
    values: Tensor
    """`[tables, MOVES]`, of the candidates to the seat that moves."""
    outcomes: Tensor
    """`[tables, MOVES, any OUTCOMES]`: the chances that the critic gives that seat."""
    worth: Tensor
    """`[tables, any OUTCOMES]`: its reward for each after the move made, beyond the points."""
    seats: Tensor
    """The seat's place among those of all tables."""
    rewarded: Tensor
    """What its points count in the mover's reward."""
    expected: Tensor
    """Its values, averaged over the candidates."""
    chosen: Tensor
    """Its values after the move made."""
    afterstates: Tensor


class Valuer(ABC):
    """Asks the critic about one batch of hands. A `reward` function stands for the points."""

    def __init__(
        self, env: BatchEnv, model: Model, config: Config, reward: RewardFunction | None
    ) -> None:
        self.env, self.model, self.config, self.reward = env, model, config, reward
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
        points, surplus = final_results(self.env, self.model.stakes)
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
        players, least = tokens.players, _LEAST_CANDIDATE * self.model.stakes
        weights = candidate_weights(probabilities, moves, torch.rand_like(probabilities), least)
        owner, move = weights.nonzero().unbind(1)
        seated, is_made = players[owner], move == moves[owner]
        seat, candidate = spans(starts(players)[owner], seated)
        afterstates, ended = describe_afterstates(
            self.env, rows[owner], move, seated, self.config.ppo.playouts, self.model.stakes
        )
        by_seat = self.model.critic(afterstates, seated)
        if self.reward is None:
            known = ended.index_select(0, candidate).nonzero()[:, 0]
            by_seat[known] = self._exact(afterstates[known, _POINTS], afterstates[known, _SURPLUS])

        rewarded, worth = _rewards(tokens, turn, owner, move, self.config.reward)
        chances = by_seat.index_select(0, starts(seated) + turn[owner])[:, 1:]
        points = sum_by(candidate, by_seat[:, 0] * rewarded.index_select(0, seat), len(owner))
        values = torch.zeros_like(weights)
        outcomes = weights.new_zeros(*weights.shape, worth.shape[1])
        values[owner, move], outcomes[owner, move] = points + (chances * worth).sum(1), chances

        share = weights[owner, move].index_select(0, candidate)[:, None]
        made = is_made.index_select(0, candidate).nonzero()[:, 0]
        return Valuation(
            valued=players,
            mover=turn,
            weights=weights,
            values=values,
            outcomes=outcomes,
            worth=worth[is_made],
            seats=spans(self.first_seat[rows], players)[0],
            rewarded=rewarded,
            expected=pool(by_seat * share, seat, rewarded),
            chosen=by_seat.index_select(0, made),
            afterstates=afterstates.index_select(0, made),
        )

    def final(self) -> Tensor:
        return self._exact(*self._results())

    def steps_per_round(self, self_play: Tensor) -> Tensor:
        """Against an opponent the learner decides once in a round, else at every seat."""
        return torch.where(self_play, self.players, 1)

    def _exact(self, points: Tensor, surplus: Tensor) -> Tensor:
        """The values of seats whose hand is over."""
        offs = torch.arange(OUTCOMES * self.model.stakes, device=points.device) - REACH
        return torch.cat([points[:, None], surplus.clamp(-REACH, REACH)[:, None] == offs], 1)


class ViewValuer(Valuer):
    """Values the mover's reward alone, from its view. Every legal move is a candidate."""

    def value(
        self, rows: Tensor, turn: Tensor, tokens: Tokens, probabilities: Tensor, moves: Tensor
    ) -> Valuation:
        values = self.model.critic(tokens, by_move=self.config.ppo.advantage == "all_moves")
        return Valuation(
            valued=torch.ones_like(turn),
            mover=torch.zeros_like(turn),
            weights=probabilities,
            values=values,
            outcomes=values.new_zeros(*values.shape, 0),
            worth=values.new_zeros(len(rows), 0),
            seats=self.first_seat[rows] + turn,
            rewarded=values.new_ones(len(rows)),
            expected=(probabilities * values).sum(1, keepdim=True),
            chosen=values.gather(1, moves[:, None]),
            afterstates=values.new_zeros(len(rows), 0),
        )

    def final(self) -> Tensor:
        points, table = self._results()[0], torch.repeat_interleave(self.players)
        others = sum_by(table, points, len(self.players))[table] - points
        is_mover = torch.zeros_like(table, dtype=torch.bool)
        weight = reward_weights(is_mover, self.players[table], self.config.reward)
        return (points + weight * others)[:, None]

    def steps_per_round(self, self_play: Tensor) -> Tensor:
        return torch.ones_like(self.players)


VALUERS: dict[str, type[Valuer]] = {"deal": DealValuer, "view": ViewValuer}
"""By `network.critic`."""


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
