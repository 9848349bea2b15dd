"""A run's whole state in one safetensors file.

There is no random state to keep: each update's chance comes from the seed, the update's number and
the worker's rank.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import safetensors.torch
from torch import Tensor, nn

from kachuful_agents.bots import shipped_file
from kachuful_env import KachufulError
from kachuful_env.support import as_name, check_version, locate, parse_json, write_atomically
from kachuful_train.config import Config

FORMAT_VERSION = 1
FILE_NAME = "checkpoint.safetensors"
MAX_FILE_BYTES = 4 * 1024**3
_SOURCES = "name champion, a run's folder or a checkpoint"


@dataclass
class Standing:
    """How far a run has come."""

    updates: int = 0
    decisions: int = 0
    seconds: float = 0.0
    workers: int = 1
    curve: list[dict[str, Any]] = field(default_factory=list)
    """Each point has `decisions`, `seconds`, `opponent`, `margin` and `margin_ci95`."""


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `model.*`, `optimizer.*` and `snapshot0.*` onwards."""

    config: Config
    standing: Standing
    tensors: dict[str, Tensor]

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """Read a checkpoint file, the one in a run's folder, or `champion`."""
        path = locate(source) or Path(source)
        if isinstance(source, str) and as_name(source) == "champion":
            path = shipped_file("champion.safetensors")
        path = path / FILE_NAME if path.is_dir() else path
        if path.suffix.lower() == ".onnx":
            raise KachufulError(f"{path}: is a bot file, which holds no checkpoint; {_SOURCES}")
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise KachufulError(f"is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            return cls.from_bytes(path.read_bytes())
        except OSError as error:
            raise KachufulError(f"{path}: can't be read: {error.strerror}; {_SOURCES}") from None
        except KachufulError as error:
            raise KachufulError(f"{path}: {error}") from None

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            tensors = safetensors.torch.load(content)
            header = parse_json(content[8 : 8 + int.from_bytes(content[:8], "little")])
            stored = parse_json(header["__metadata__"]["kachuful.checkpoint"])
            check_version(stored["version"], FORMAT_VERSION)
            return cls(Config.parse(stored["config"]), Standing(**stored["standing"]), tensors)
        except (safetensors.SafetensorError, KeyError, TypeError):
            raise KachufulError("is damaged, or is not a Kachuful checkpoint") from None

    def to_bytes(self) -> bytes:
        stored = {
            "version": FORMAT_VERSION,
            "config": self.config.to_dict(),
            "standing": asdict(self.standing),
        }
        tensors = {name: value.detach().cpu().contiguous() for name, value in self.tensors.items()}
        return safetensors.torch.save(tensors, {"kachuful.checkpoint": json.dumps(stored)})

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    def part(self, prefix: str) -> dict[str, Tensor]:
        """The tensors under one prefix, without it."""
        start = prefix + "."
        return {k.removeprefix(start): v for k, v in self.tensors.items() if k.startswith(start)}

    def weights_only(self) -> Self:
        """Enough to export or to train on from, but not to resume."""
        return replace(self, tensors=prefixed("model", self.part("model")))

    def load_into(self, model: nn.Module, prefix: str = "model") -> None:
        try:
            model.load_state_dict(self.part(prefix))
        except RuntimeError:
            raise KachufulError(
                "the checkpoint's weights are of another network; "
                "for a network of your own, pass it as `network=` in Python"
            ) from None


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": value for name, value in tensors.items()}
