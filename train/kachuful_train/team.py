"""The workers of a run: `torch.distributed` ranks that share gradients and little else."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor, nn

from kachuful_env import KachufulError


class WorkerLostError(KachufulError):
    """Another worker has stopped, so this one can't go on."""


@dataclass(frozen=True)
class Team:
    """One worker's place among all of them. Every method must be called by all at once."""

    rank: int = 0
    size: int = 1
    device: torch.device = torch.device("cpu")  # noqa: RUF009 - immutable

    @property
    def leads(self) -> bool:
        """Whether this is the worker that logs and saves."""
        return self.rank == 0

    def share_of(self, total: int) -> int:
        """This worker's part of some work, rounded up."""
        return -(-total // self.size)

    def sum(self, values: Sequence[float]) -> list[float]:
        return self._sum(torch.tensor(values, dtype=torch.float64, device=self.device)).tolist()

    def adopt(self, tensors: Sequence[Tensor]) -> None:
        """Overwrite `tensors` with the leader's."""
        for tensor in tensors if self.size > 1 else ():
            moved = tensor.detach().to(self.device)
            with _together():
                dist.broadcast(moved, 0)
            tensor.detach().copy_(moved)

    def tell(self, message: bytes) -> bytes:
        """The leader's `message`."""
        length = int(self.sum([len(message) * self.leads])[0])
        content = torch.zeros(length, dtype=torch.uint8)
        if self.leads and length:
            content = torch.frombuffer(bytearray(message), dtype=torch.uint8)
        self.adopt([content] if length else [])
        return content.numpy().tobytes()

    def average_gradients(self, model: nn.Module, max_norm: float) -> Tensor:
        """Average the gradients in one message and clip them; returns their norm before that."""
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
        flat = self._sum(torch.cat([gradient.flatten() for gradient in gradients]))
        norm: Tensor = flat.norm() / self.size
        flat *= (max_norm / (norm + 1e-12)).clamp(max=1) / self.size
        for weight, part in zip(weights, flat.split([w.numel() for w in weights]), strict=True):
            weight.grad = part.view_as(weight)
        return norm

    def _sum(self, values: Tensor) -> Tensor:
        if self.size > 1:
            with _together():
                dist.all_reduce(values)
        return values


@contextlib.contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise WorkerLostError(
            "a worker has stopped, so the run has too; --resume goes on from the last checkpoint"
        ) from error
