"""The `torch.distributed` ranks of a run, which share gradients and little else."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor, nn

from kachuful_env import KachufulError


class RankLostError(KachufulError):
    """Another rank has stopped, so this one can't go on."""


@dataclass(frozen=True)
class World:
    """One rank among all of them; rank 0 logs and saves. All must call a method together."""

    rank: int = 0
    size: int = 1
    device: torch.device = torch.device("cpu")  # noqa: RUF009 - immutable

    def share_of(self, total: int) -> int:
        """This rank's part of some work, rounded up."""
        return -(-total // self.size)

    def sum(self, numbers: Sequence[float]) -> list[float]:
        totals = torch.tensor(numbers, dtype=torch.float64, device=self.device)
        if self.size > 1:
            with collective():
                dist.all_reduce(totals)
        return totals.tolist()

    def any(self, flag: bool) -> bool:
        """Whether it is true on some rank."""
        return self.sum([flag])[0] > 0

    def broadcast(self, message: bytes = b"") -> bytes:
        """Rank 0's `message`, which the others leave out."""
        if self.size == 1:
            return message
        length = int(self.sum([len(message)])[0])
        content = torch.frombuffer(bytearray(message or length), dtype=torch.uint8).to(self.device)
        with collective():
            dist.broadcast(content, src=0)
        return content.cpu().numpy().tobytes()

    def average_gradients(self, weights: Sequence[nn.Parameter]) -> None:
        """A weight that a minibatch did not reach counts as having a gradient of zero."""
        for weight in weights:
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
        self._average([weight.grad for weight in weights if weight.grad is not None])

    def average_buffers(self, model: nn.Module) -> None:
        """Bring together the running statistics that each rank kept of its own minibatches."""
        saved = model.state_dict().keys()
        self._average([b for k, b in model.named_buffers() if k in saved and b.is_floating_point()])

    def _average(self, tensors: list[Tensor]) -> None:
        """In place, and in one message."""
        if self.size > 1 and tensors:
            flat = torch.cat([each.flatten() for each in tensors]) / self.size
            with collective():
                dist.all_reduce(flat)
            for each, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                each.copy_(part.view_as(each))


@contextlib.contextmanager
def collective() -> Iterator[None]:
    """Around a step that needs every rank: report its failure as the loss of one."""
    try:
        yield
    except RuntimeError as error:
        raise RankLostError(
            f"a worker has stopped or can't be reached, so the run has stopped ({cause(error)}); "
            "--resume goes on from the last checkpoint"
        ) from error


def abort_collectives() -> None:
    """Make NCCL give up its waits, so that they and any later ones fail. Any thread may call it."""
    group = dist.group.WORLD
    if group is not None and group.name() == "nccl":
        group.abort()


def cause(error: Exception) -> str:
    """What torch said, on one line and without its C++ stack."""
    return " ".join(str(error).partition("Exception raised from")[0].split())
