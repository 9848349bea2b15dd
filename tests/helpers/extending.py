"""Parts that a researcher might add. They are named here so that workers can import them."""

import torch
from torch import nn

from kachuful_train import Network


class Counter(Network):
    """Ours, with a head that guesses how many cards of the first suit each seat holds."""

    def __init__(self, config):
        super().__init__(config)
        self.count = nn.Linear(config.token_width, 1)

    def forward(self, tokens):
        said = super().forward(tokens)
        return said._replace(extras={"count": self.count(said.embeddings.seats)[:, 0]})


class Contrary(Network):
    """Has our weights and no others, but prefers the moves that ours would shun."""

    def forward(self, tokens):
        said = super().forward(tokens)
        return said._replace(logits=-said.logits)


def first_suit(decisions):
    return decisions.hands[:, :, 0].sum(2) + torch.rand(1) / 100


def count_error(batch):
    seats = batch.tokens.seats
    errors = batch.prediction.extras["count"] - batch.targets["count"][seats.view, seats.place]
    return errors.square() @ batch.weights[seats.view]


COUNTING = {
    "network": Counter,
    "targets": {"count": first_suit},
    "losses": {"count": count_error},
}
