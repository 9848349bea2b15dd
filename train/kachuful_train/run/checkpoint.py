"""A run's whole state in one safetensors file.

There is no random state to keep: each update's chance comes from the seed, the update's number and
the rank.
"""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors.torch
from torch import Tensor, nn
from torch.optim import Optimizer

from kachuful_agents.bots import BUILT_IN_BOTS, SHIPPED_WEIGHTS, shipped_file
from kachuful_env import KachufulError
from kachuful_env.support import (
    check_version,
    expand,
    locate,
    parse_json,
    quoted,
    shipped_name,
    write_atomically,
)
from kachuful_train.config import Config
from kachuful_train.models import Model, NetworkFactory, freeze_centres

FORMAT_VERSION = 1
CHECKPOINT_NAME = "checkpoint.safetensors"
SB3_CHECKPOINT_NAME = "sb3.safetensors"
MAX_FILE_BYTES = 4 * 1024**3
_ADDED_PROGRESS = ("stages", "exploitability_curve")
"""Stored apart from the rest, where every reader of version 1 allows them."""
_SOURCES = "name champion, reference, a run's folder or a checkpoint"


def kept_name(decisions: int) -> str:
    """Of a checkpoint that a run keeps. The names sort in the order of their writing."""
    return f"checkpoint-{decisions:012d}.safetensors"


@dataclass
class Progress:
    """How far a run has come."""

    updates: int = 0
    decisions: int = 0
    seconds: float = 0.0
    workers: int = 1
    curve: list[dict[str, Any]] = field(default_factory=list)
    """Each point has `decisions`, `seconds`, `opponent`, `margin` and `margin_ci95`."""
    inherited: int = 0
    """The decisions that went into the weights that it began from."""
    stages: list[int] = field(default_factory=list)
    """Those that it has learned in, in order. Older checkpoints don't say."""
    exploitability_curve: list[dict[str, Any]] = field(default_factory=list)
    """Each point has `decisions`, `seconds`, `nash_conv` and `mixed`."""

    @property
    def total(self) -> int:
        return self.inherited + self.decisions


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `model.*`, `optimizer.*` and `snapshot0.*` onwards."""

    config: Config
    progress: Progress
    tensors: dict[str, Tensor]
    own_network: str | None = None
    """The class of a user's network, whose weights alone would not show it. Older files lack it."""

    file_name: ClassVar[str] = CHECKPOINT_NAME
    header_key: ClassVar[str] = "kachuful.checkpoint"
    config_class: ClassVar[Any] = Config

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """Read a checkpoint file, the one in a run's folder, or a shipped one."""
        path = expand(source)
        if isinstance(source, str) and not locate(source):
            bot = shipped_name(re.sub(r":[\d.]+s?$", "", source), BUILT_IN_BOTS)
            if bot not in (None, *SHIPPED_WEIGHTS):
                raise KachufulError(f"{source}: this built-in bot has no checkpoint; {_SOURCES}")
        if name := shipped_name(source, SHIPPED_WEIGHTS):
            path = shipped_file(f"{name}.safetensors")
        if path.suffix.lower() == ".onnx":
            raise KachufulError(f"{path}: is a bot file, which holds no checkpoint; {_SOURCES}")
        try:
            path = path / cls.file_name if path.is_dir() else path
            path.open("rb").close()  # safetensors would not say why it can't
            if path.stat().st_size > MAX_FILE_BYTES:
                raise KachufulError(f"is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            with safetensors.safe_open(path, "pt") as file:
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
                return cls.from_header(file.metadata()[cls.header_key], tensors)
        except (safetensors.SafetensorError, KeyError, TypeError):
            raise KachufulError(f"{path}: is damaged, or is not a Kachuful checkpoint") from None
        except OSError as error:
            reason = error.strerror or error
            raise KachufulError(f"{path}: can't be read: {reason}; {_SOURCES}") from None
        except KachufulError as error:
            raise KachufulError(f"{path}: {error}") from None

    @classmethod
    def from_header(cls, header: str | bytes, tensors: dict[str, Tensor]) -> Self:
        stored = parse_json(header)
        check_version(stored["version"], FORMAT_VERSION)
        added = {name: stored.get(name, []) for name in _ADDED_PROGRESS}
        progress = Progress(**stored["standing"], **added)
        own_network = stored.get("own_network")
        return cls(cls.config_class.parse(stored["config"]), progress, tensors, own_network)

    @classmethod
    def of(
        cls,
        config: Any,
        progress: Progress,
        model: nn.Module,
        optimizer: Optimizer | None = None,
        snapshots: Sequence[nn.Module] = (),
    ) -> Self:
        tensors = _prefixed("model", model.state_dict())
        states = optimizer.state if optimizer else {}
        for name, weight in model.named_parameters():
            tensors |= _prefixed(f"optimizer.{name}", states.get(weight, {}))
            if (step := tensors.pop(f"optimizer.{name}.step", None)) is not None:
                tensors["optimizer.steps"] = step  # the same for every weight
        for index, snapshot in enumerate(snapshots):
            tensors |= _prefixed(f"snapshot{index}", snapshot.state_dict())
        # Copies, as safetensors refuses tied weights.
        copies = {k: v.detach().to("cpu", copy=True).contiguous() for k, v in tensors.items()}
        is_own = isinstance(model, Model) and model.has_own_network
        return cls(config, progress, copies, type(model.network).__name__ if is_own else None)

    @property
    def header(self) -> str:
        """All but the tensors."""
        standing = asdict(self.progress)
        added = {name: standing.pop(name) for name in _ADDED_PROGRESS}
        stored = {"config": self.config.to_dict(), "standing": standing} | added
        if self.own_network:
            stored["own_network"] = self.own_network
        return json.dumps({"version": FORMAT_VERSION} | stored)

    @property
    def stage_numbers(self) -> list[int]:
        """The stages that these weights have learned in; by the budget, if the file doesn't say."""
        last, _ = self.config.stage_at(max(self.progress.decisions - 1, 0))
        return self.progress.stages or list(range(last + 1))

    @property
    def stages(self) -> list[Config]:
        """The config as it held in each of those. The last says what the weights play for."""
        staged = self.config.staged()
        if not set(self.stage_numbers) <= set(range(len(staged))):
            raise KachufulError("the checkpoint's list of stages is damaged")
        return [staged[number] for number in self.stage_numbers]

    @property
    def snapshots(self) -> list[str]:
        """The prefix of each, oldest first."""
        return list(itertools.takewhile(self.part, map("snapshot{}".format, itertools.count())))

    def save(self, path: Path) -> None:
        write_atomically(path, safetensors.torch.save(self.tensors, {self.header_key: self.header}))

    def part(self, prefix: str) -> dict[str, Tensor]:
        """The tensors under one prefix, without it."""
        start = prefix + "."
        return {k.removeprefix(start): v for k, v in self.tensors.items() if k.startswith(start)}

    def weights_only(self) -> Self:
        """Enough to export or to train on from, but not to resume."""
        return replace(self, tensors=_prefixed("model", self.part("model")))

    def require_network(self, network: NetworkFactory | None) -> None:
        if self.own_network and network is None:
            raise KachufulError(
                f"the checkpoint is of a network of your own, {quoted(self.own_network)}; "
                "pass it as `network=` in Python"
            )

    def model(self, network: NetworkFactory | None = None) -> Model:
        """The trained model, playing for what it last learned to, with its means fixed."""
        self.require_network(network)
        last = self.stages[-1]
        to_win = last.reward == "win"
        model = Model.seeded(self.config.seed, self.config.network, network, to_win)
        if to_win and last.network.least_chance:
            model.knows_standings = not all(rules.target_score for rules in last.rule_sets()[0])
        self.load_into(model)
        freeze_centres(model)
        return model.eval()

    def load_into(self, model: Model, prefix: str = "model") -> None:
        try:
            model.load_state_dict(self.part(prefix))
        except RuntimeError:
            raise KachufulError(
                "the checkpoint's weights are of another network; "
                "for a network of your own, pass it as `network=` in Python"
            ) from None

    def load_optimizer(self, optimizer: Optimizer, model: nn.Module) -> None:
        """Fill in a fresh optimizer's state, which a step with no gradient has it lay out."""
        stored = {
            w: state for n, w in model.named_parameters() if (state := self.part(f"optimizer.{n}"))
        }
        for weight in stored:
            weight.grad = weight.new_zeros(weight.shape)
        optimizer.step()
        try:
            for weight, state in stored.items():
                for key, value in optimizer.state[weight].items():
                    value.copy_(self.tensors["optimizer.steps"] if key == "step" else state[key])
        except (KeyError, RuntimeError):
            raise KachufulError("the checkpoint's optimizer state is damaged") from None


def _prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": value for name, value in tensors.items()}
