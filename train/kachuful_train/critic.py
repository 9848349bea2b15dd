"""The critic, which sees the hidden cards and is never exported."""

import torch
from torch import Tensor, nn

from kachuful_train import feature_list
from kachuful_train.hidden import HIDDEN
from kachuful_train.tokens import Tokens, pool


class Critic(nn.Module):
    """Predicts the points of every seat, one value for each seat token."""

    def __init__(self, summary_width: int, width: int) -> None:
        super().__init__()
        self.seat = nn.Linear(feature_list.SEAT.width + len(HIDDEN), width)
        self.context = nn.Linear(summary_width + width, width)
        self.own, self.value = nn.Linear(width, width, bias=False), nn.Linear(width, 1)
        self.mover = nn.Linear(summary_width, width, bias=False)

    def forward(self, tokens: Tokens, hidden: Tensor, summary: Tensor) -> Tensor:
        seats = tokens.seats
        seat = self.seat(torch.cat([seats.features, hidden], 1)).relu_()
        table = pool(seat, seats.view, summary) * 0.25
        context = self.context(torch.cat([summary, table], 1)).index_select(0, seats.view)
        # The summary knows most about the seat to move, which so gets a path of its own.
        mover = seats.features[:, feature_list.SEAT.flags.index("me")].nonzero()[:, 0]
        joined = self.own(seat).add_(context).index_add_(0, mover, self.mover(summary))
        values: Tensor = self.value(joined.relu_())
        return values.flatten()
