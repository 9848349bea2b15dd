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

    def tell(self, message: bytes) -> bytes:
        """The leader's `message`."""
        length = int(self.sum([len(message) * self.leads])[0])
        own = bytearray(message if self.leads else length)
        content = self._sum(torch.frombuffer(own, dtype=torch.uint8).to(self.device))
        return content.cpu().numpy().tobytes()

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

    def average_buffers(self, model: nn.Module) -> None:
        """Bring together the running statistics that each worker kept of its own minibatches."""
        saved = model.state_dict().keys()
        buffers = [
            b for name, b in model.named_buffers() if name in saved and b.is_floating_point()
        ]
        flat = self._sum(torch.cat([buffer.flatten() for buffer in buffers])) / self.size
        for buffer, part in zip(buffers, flat.split([b.numel() for b in buffers]), strict=True):
            buffer.copy_(part.view_as(buffer))

    def _sum(self, values: Tensor) -> Tensor:
        if self.size > 1:
            with together():
                dist.all_reduce(values)
        return values


@contextlib.contextmanager
def together() -> Iterator[None]:
    """Around a step that needs every worker: report its failure as the loss of one."""
    try:
        yield
    except RuntimeError as error:
        raise WorkerLostError(
            "a worker has stopped, so the run has too; --resume goes on from the last checkpoint"
        ) from error
