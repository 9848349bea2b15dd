"""SOAP: Adam, run in the eigenbasis of each weight matrix's gradient covariance.

After Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam" (2024).
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

_BETA1 = 0.9
_BETA2 = 0.99
_EPSILON = 1e-8
_REFRESH = 20
"""Steps between updates of the eigenbases."""


class Soap(torch.optim.Optimizer):
    """Vectors get plain Adam, and no weight decay."""

    # Torch's own wrappers import its compiler, which takes over a second and is never used here.
    add_param_group = inspect.unwrap(torch.optim.Optimizer.add_param_group)
    zero_grad = inspect.unwrap(torch.optim.Optimizer.zero_grad)

    def __init__(self, params: Iterable[nn.Parameter], lr: float, weight_decay: float = 0) -> None:
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        loss = torch.enable_grad()(closure)() if closure else None
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    if not self.state[weight]:
                        self.state[weight] = _new_state(weight)
                    state = self.state[weight]
                    _step(weight, weight.grad, state, group["lr"], group["weight_decay"])
        return loss


def _new_state(weight: Tensor) -> dict[str, Tensor]:
    state = {name: torch.zeros_like(weight) for name in ("mean", "square")}
    for side, size in enumerate(weight.shape if weight.dim() == 2 else ()):
        if min(weight.shape) > 1:
            state[f"covariance{side}"] = weight.new_zeros(size, size)
            state[f"basis{side}"] = torch.eye(size, device=weight.device)
    return state | {"step": torch.tensor(0, device="cpu")}


def _step(weight: Tensor, raw: Tensor, state: dict[str, Tensor], lr: float, decay: float) -> None:
    steps = int(state["step"].add_(1))
    is_matrix = "basis0" in state
    rate = lr * (1 - _BETA2**steps) ** 0.5 / (1 - _BETA1**steps)
    gradient = state["basis0"].T @ raw @ state["basis1"] if is_matrix else raw
    state["mean"].lerp_(gradient, 1 - _BETA1)
    state["square"].lerp_(gradient.square(), 1 - _BETA2)
    direction = state["mean"] / state["square"].sqrt().add_(_EPSILON)
    if not is_matrix:
        weight.sub_(direction, alpha=rate)
        return
    weight.addmm_(state["basis0"] @ direction, state["basis1"].T, beta=1 - lr * decay, alpha=-rate)
    for side, matrix in enumerate((raw, raw.T)):
        state[f"covariance{side}"].addmm_(matrix, matrix.T, beta=_BETA2, alpha=1 - _BETA2)
        if steps % _REFRESH == 1:
            _turn_basis(state, side)


def _turn_basis(state: dict[str, Tensor], side: int) -> None:
    """One step of orthogonal iteration, in order of eigenvalue. The moments turn with the basis."""
    covariance = state[f"covariance{side}"]
    basis = state[f"basis{side}"]
    product = covariance @ basis
    order = (basis * product).sum(0).argsort(descending=True, stable=True)
    floor = 1e-6 * covariance.trace() / len(basis) + 1e-30
    turned = torch.linalg.qr((product + floor * basis)[:, order]).Q
    change = turned.T @ basis
    for moment, mixing in ((state["mean"], change), (state["square"], change.square())):
        moment.copy_(moment @ mixing.T if side else mixing @ moment)
    basis.copy_(turned)


OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "soap": Soap,
    "adam": torch.optim.AdamW,  # which is Adam, unless `ppo.weight_decay` is set
}
"""By `ppo.optimizer`."""
