"""The critic, which sees the hidden cards and is never exported."""

import torch
from torch import Tensor, nn

from kachuful_train.features import OUTLOOK_FEATURES, pool
from kachuful_train.models.layers import CentredLinear


class Critic(nn.Module):
    """Predicts every seat's points from its outlook and the mean of the table's.

    It takes no seat's side. A critic built on the view of the seat to move changes its mind at
    every turn, and those changes swamp the differences between moves.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.seat = CentredLinear(len(OUTLOOK_FEATURES), width)
        self.own, self.table = CentredLinear(width, width), CentredLinear(width, width)
        self.value = CentredLinear(width, 1)
        nn.init.constant_(self.value.bias, 0.5)

    def forward(self, outlooks: Tensor, players: Tensor) -> Tensor:
        """A value for each row of `outlooks`, of which each position has `players`."""
        position = torch.repeat_interleave(players)
        seat = self.seat(outlooks).relu_()
        table = self.table(pool(seat, position, players) / players[:, None])
        values: Tensor = self.value(self.own(seat).add_(table.index_select(0, position)).relu_())
        return values.flatten()
