"""The linear layer that the network and the critic are built of."""

import torch
from torch import Tensor, nn

_SAMPLE = 512
_RATE = 0.05


class CentredLinear(nn.Linear):
    """A linear layer whose input has its running mean taken off.

    Features and ReLU outputs are mostly positive, so without this each step shifts a unit for all
    inputs alike. At useful learning rates most units then end up always on or always off, and the
    network is close to linear. Outside training it is a plain linear layer, and is exported as one.
    """

    centre: Tensor
    batches: Tensor
    frozen = False

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=gain / inputs**0.5)
        nn.init.zeros_(self.bias)
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, x: Tensor) -> Tensor:
        if self.training and not self.frozen and torch.is_grad_enabled() and len(x):
            rate = self.batches.add_(1).reciprocal().clamp(min=_RATE)
            self.centre = self.centre.lerp(x.detach()[:_SAMPLE].mean(0), rate)
        return nn.functional.linear(x, self.weight, self.bias - self.weight @ self.centre)


def freeze_centres(model: nn.Module) -> None:
    """Fix the means, which under other rules would drift and so spoil trained weights."""
    for layer in model.modules():
        if isinstance(layer, CentredLinear):
            layer.frozen = True


def short_softmax(logits: Tensor) -> Tensor:
    """Over a last axis of a few numbers, for which torch's own is several times as slow."""
    if logits.dim() > 2:  # as in a bot file
        return logits.softmax(-1)
    return logits.T.softmax(0).T
