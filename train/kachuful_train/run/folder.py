"""A run's folder: what it holds, and that no two runs ever share one."""

import contextlib
import platform
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError
from kachuful_env.support import (
    LOCK_NAME,
    dump_json,
    dump_yaml,
    locate,
    sole_writer,
    write_atomically,
)
from kachuful_train.config import Config, RunConfig, load_config
from kachuful_train.distributed import World
from kachuful_train.run.checkpoint import CHECKPOINT_NAME, Checkpoint

RUN_VERSION = 1
CONFIG_NAME = "config.yaml"
BOT_NAME = "bot.onnx"
_FACTS_NAME = "run.json"
_LIBRARIES = ("kachuful", "torch", "numpy", "numba", "onnx", "onnxruntime", "safetensors")
_FREE_TO_CHANGE = {"decisions", "workers", "device", "checkpoint_every", "evaluation"}


@contextlib.contextmanager
def claimed(folder: Path, resume: bool, *, resumable: bool = True) -> Iterator[None]:
    """Hold a folder for one run: an empty one, or with `resume` one that holds a run."""
    try:
        if resume:
            _require_run(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if not resume and any(path.name != LOCK_NAME for path in folder.iterdir()):
            raise KachufulError(
                f"{folder}: is not empty, and a run is never overwritten; "
                f"{'go on with --resume, or ' * resumable}choose another --out"
            )
    except OSError as error:
        raise KachufulError(f"{folder}: can't be used for a run: {error.strerror}") from None
    with sole_writer(folder, "another process is training there now"):
        yield


def _require_run(folder: Path) -> None:
    """A run with no checkpoint begins again, so it must be ours, and hold no bot to lose."""
    saved = locate(folder / CHECKPOINT_NAME)
    if not locate(folder / CONFIG_NAME) or not (saved or locate(folder / _FACTS_NAME)):
        raise KachufulError(f"{folder}: holds no run to resume")
    if not saved and locate(folder / BOT_NAME):
        raise KachufulError(
            f"{folder}: holds a bot but no {CHECKPOINT_NAME} to go on from, "
            "and a run is never overwritten; choose another --out"
        )


def describe_run(
    folder: Path, config: RunConfig, world: World, libraries: Sequence[str] = ()
) -> None:
    """Write the resolved config, and what else it takes to repeat the run."""
    write_atomically(folder / CONFIG_NAME, dump_yaml(config.to_dict()).encode())
    facts = {
        "seed": config.seed,
        "workers": world.size,
        "device": world.device.type,
        "python": platform.python_version(),
        "libraries": {name: metadata.version(name) for name in (*_LIBRARIES, *libraries)},
    }
    write_json(folder / _FACTS_NAME, facts)


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, dump_json({"version": RUN_VERSION} | data, indent=2).encode() + b"\n")


def config_to_resume(folder: Path, source: str | None, overrides: list[str]) -> Config:
    """The config of a resumed run: its own, with any overrides, unless `source` is given."""
    if source is None:
        _require_run(folder)
    return load_config(source or folder / CONFIG_NAME, overrides)


def last_checkpoint(folder: Path, config: Config) -> Checkpoint | None:
    """What a resumed run goes on from; None if it stopped before it could save."""
    if not (folder / CHECKPOINT_NAME).exists():
        return None
    checkpoint = Checkpoint.load(folder / CHECKPOINT_NAME)
    before, now = checkpoint.config.to_dict(), config.to_dict()
    for name in now:
        if name not in _FREE_TO_CHANGE and before[name] != now[name]:
            raise KachufulError(
                f"{folder}: the run began with another `{name}`, and a resumed run may change only "
                f"{', '.join(sorted(_FREE_TO_CHANGE))}; "
                f"`kachuful train --resume --out {folder}` keeps the run's own config, "
                f"and a new run with init={folder} may change anything"
            )
    return checkpoint


def default_folder(name: str, resume: bool) -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: the first unused, or to resume the last used."""
    latest = folder = Path("runs", name)
    number = 1
    while folder.exists():
        latest, number = folder, number + 1
        folder = Path("runs", f"{name}-{number}")
    return latest if resume else folder
