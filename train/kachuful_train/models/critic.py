"""The critics, which are never exported."""

import torch
from torch import Tensor, nn

from kachuful_agents.features import OUTCOMES
from kachuful_train.config import NetworkConfig
from kachuful_train.features import AFTERSTATE_FEATURES, Tokens, pool
from kachuful_train.models.layers import CentredLinear, short_softmax
from kachuful_train.models.network import Network


class Critic(nn.Module):
    """Predicts every seat's points in an afterstate, from its features and the table's mean.

    It takes no seat's side. A critic built on the view of the seat to move changes its mind at
    every turn, and those changes swamp the differences between moves.
    """

    def __init__(self, width: int, outcomes: bool = False) -> None:
        super().__init__()
        self.seat = CentredLinear(len(AFTERSTATE_FEATURES), width)
        self.own = CentredLinear(width, width)
        self.table = CentredLinear(width, width)
        self.value = CentredLinear(width, 1)
        nn.init.constant_(self.value.bias, 0.5)
        self.outcome = CentredLinear(width, OUTCOMES, gain=0.1) if outcomes else None

    def forward(self, afterstates: Tensor, players: Tensor) -> Tensor:
        """For each seat of afterstates with so many `players`: points, and any outcomes."""
        position = torch.repeat_interleave(players)
        seat = self.seat(afterstates).relu_()
        table = self.table(pool(seat, position, players) / players[:, None])
        hidden = self.own(seat).add_(table.index_select(0, position)).relu_()
        points: Tensor = self.value(hidden)
        if self.outcome is None:
            return points
        return torch.cat([points, short_softmax(self.outcome(hidden))], 1)


class ViewCritic(nn.Module):
    """Predicts the mover's reward from its view alone, with a network like the policy's."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.network = Network(config)

    def forward(self, tokens: Tokens, by_move: bool) -> Tensor:
        """`[views, MOVES]`: the value of each move, or else the view's own for all of them."""
        scores: Tensor = self.network(tokens).logits * tokens.legal
        mean = scores.sum(1, keepdim=True) / tokens.legal.sum(1, keepdim=True)
        return scores if by_move else mean.expand_as(scores)
