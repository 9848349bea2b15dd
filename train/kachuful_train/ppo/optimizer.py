"""SOAP: Adam, run in the eigenbasis of each weight matrix's gradient covariance.

After Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam" (2024).
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

_BETA1, _BETA2, _EPSILON = 0.9, 0.99, 1e-8
_REFRESH = 20
"""Steps between updates of the eigenbases."""


class Soap:
    """Its whole state is `state`, a flat mapping of tensors, so a checkpoint needs no pickle."""

    def __init__(self, parameters: Iterable[tuple[str, nn.Parameter]], weight_decay: float) -> None:
        self._parameters, self._weight_decay = dict(parameters), weight_decay
        self.state = {"steps": torch.zeros((), dtype=torch.int64)}
        for name, weight in self._parameters.items():
            self.state[f"{name}.mean"] = torch.zeros_like(weight)
            self.state[f"{name}.square"] = torch.zeros_like(weight)
            for side, size in enumerate(weight.shape if _is_matrix(weight) else ()):
                self.state[f"{name}.covariance{side}"] = weight.new_zeros(size, size)
                self.state[f"{name}.basis{side}"] = torch.eye(size, device=weight.device)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        steps = int(self.state["steps"].add_(1))
        rate = learning_rate * (1 - _BETA2**steps) ** 0.5 / (1 - _BETA1**steps)
        for name, weight in self._parameters.items():
            if (raw := weight.grad) is None:
                continue
            mean, square = self.state[f"{name}.mean"], self.state[f"{name}.square"]
            gradient = raw
            if is_matrix := _is_matrix(weight):
                left, right = self.state[f"{name}.basis0"], self.state[f"{name}.basis1"]
                gradient = left.T @ gradient @ right
            mean.lerp_(gradient, 1 - _BETA1)
            square.lerp_(gradient.square(), 1 - _BETA2)
            direction = mean / square.sqrt().add_(_EPSILON)
            if is_matrix:
                kept = 1 - learning_rate * self._weight_decay
                weight.addmm_(left @ direction, right.T, beta=kept, alpha=-rate)
                self._track(name, raw, steps)
            else:
                weight.sub_(direction, alpha=rate)

    def _track(self, name: str, gradient: Tensor, steps: int) -> None:
        """Follow the covariances, and now and then turn the bases, and the moments, with them."""
        mean, square = self.state[f"{name}.mean"], self.state[f"{name}.square"]
        for side, matrix in enumerate((gradient, gradient.T)):
            covariance = self.state[f"{name}.covariance{side}"]
            covariance.addmm_(matrix, matrix.T, beta=_BETA2, alpha=1 - _BETA2)
            if steps % _REFRESH == 1:
                basis = self.state[f"{name}.basis{side}"]
                # One step of orthogonal iteration, from the old basis in order of eigenvalue.
                product = covariance @ basis
                order = (basis * product).sum(0).argsort(descending=True, stable=True)
                floor = 1e-6 * covariance.trace() / len(basis) + 1e-30
                turned = torch.linalg.qr((product + floor * basis)[:, order]).Q
                change = turned.T @ basis
                for moment, mixing in ((mean, change), (square, change.square())):
                    moment.copy_(moment @ mixing.T if side else mixing @ moment)
                basis.copy_(turned)


def _is_matrix(weight: Tensor) -> bool:
    return weight.dim() == 2 and min(weight.shape) > 1
