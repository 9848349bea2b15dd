"""A run's folder: what it holds, and that no two runs ever share one."""

import contextlib
import platform
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError
from kachuful_env.support import (
    BUILT_IN,
    LOCK_NAME,
    MAX_SETTINGS_BYTES,
    PARTIAL_NAME,
    dump_json,
    dump_yaml,
    locate,
    parse_json,
    quoted,
    read_text,
    sole_writer,
    write_atomically,
)
from kachuful_train.config import Config, RunConfig, as_text, load_config
from kachuful_train.distributed import World
from kachuful_train.run.checkpoint import CHECKPOINT_NAME, SB3_CHECKPOINT_NAME, Checkpoint
from kachuful_train.run.digest import DIGEST_NAME, Digest, bot_probes

RUN_VERSION = 1
CONFIG_NAME = "config.yaml"
BOT_NAME = "bot.onnx"
START_NAME = "start.onnx"
_FACTS_NAME = "run.json"
_FIRST_WRITTEN = (_FACTS_NAME, CONFIG_NAME)
_LEFTOVERS = {LOCK_NAME}.union(
    *({f".{name}{PARTIAL_NAME}", f".{name}{LOCK_NAME}"} for name in _FIRST_WRITTEN)
)
"""What a kill leaves beside the first files."""
_LIBRARIES = ("kachuful", "torch", "numpy", "numba", "onnx", "onnxruntime", "safetensors")
_FREE_TO_CHANGE = {"decisions", "workers", "device", "checkpoint_every", "keep_every", "evaluation"}


@contextlib.contextmanager
def claimed(folder: Path, resume: bool, kind: type[Checkpoint] = Checkpoint) -> Iterator[None]:
    """Hold a folder for one run: an empty one, or with `resume` one that holds a run."""

    def require() -> None:
        if resume:
            require_run(folder, kind)
        elif not _is_unused(folder):
            first = min(path.name for path in folder.iterdir() if path.name not in _LEFTOVERS)
            why = (
                "and a run is never overwritten; go on with --resume, or"
                if holds_run(folder) or (folder / kind.file_name).exists()
                else f"and holds no run, but {quoted(first)}; empty it, or"
            )
            raise KachufulError(f"{folder}: is not empty, {why} choose another --out")

    try:
        require()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KachufulError(f"{folder}: can't be used for a run: {error.strerror}") from None
    with sole_writer(folder, "another process is training there now"):
        require()  # again, since another run may have come and gone before the lock was ours
        yield


def holds_run(folder: Path) -> bool:
    """Whether a run has begun there. One that died any sooner leaves its folder unused."""
    ours = locate(folder / CHECKPOINT_NAME) or _has_our_facts(folder)
    return bool(ours and locate(folder / CONFIG_NAME))


def _is_unused(folder: Path) -> bool:
    """Whether it holds no more than a new run writes before its config."""
    names = {path.name for path in folder.iterdir()} - _LEFTOVERS if folder.exists() else set()
    return not names or (names == {_FACTS_NAME} and _has_our_facts(folder))


def _has_our_facts(folder: Path) -> bool:
    with contextlib.suppress(KachufulError, KeyError, TypeError):
        facts = parse_json(read_text(folder / _FACTS_NAME, MAX_SETTINGS_BYTES))
        return "kachuful" in facts["libraries"]
    return False


def require_run(folder: Path, kind: type[Checkpoint] = Checkpoint) -> None:
    """A run with no checkpoint begins again, so it must be ours, and hold no bot to lose."""
    if not holds_run(folder):
        raise KachufulError(f"{folder}: holds no run to resume")
    if locate(folder / kind.file_name):
        return
    for name, command in ((CHECKPOINT_NAME, "train"), (SB3_CHECKPOINT_NAME, "sb3")):
        if locate(folder / name):
            raise KachufulError(f"{folder}: holds a run that `kachuful {command} --resume` resumes")
    if locate(folder / BOT_NAME):
        raise KachufulError(
            f"{folder}: holds a bot but no {kind.file_name} to go on from, "
            "and a run is never overwritten; choose another --out"
        )


def describe_run(
    folder: Path,
    config: RunConfig,
    world: World,
    libraries: Sequence[str] = (),
    digest: Digest | None = None,
) -> None:
    """Write the resolved config, and what else it takes to repeat the run.

    It refuses to go on with a part that was replaced. By default the parts are the config's bots.
    """
    digest = digest or Digest(
        bot_probes("opponent", config.opponents.bots, config.base_rules)
        | bot_probes("baseline", config.evaluation.baselines, config.base_rules)
    )
    begun = any(locate(folder / name) for name in (CHECKPOINT_NAME, SB3_CHECKPOINT_NAME))
    if begun:
        digest.require_same(folder / DIGEST_NAME)
    facts = {
        "seed": config.seed,
        "workers": world.size,
        "device": world.device.type,
        "python": platform.python_version(),
        "libraries": {name: metadata.version(name) for name in (*_LIBRARIES, *libraries)},
    }
    write_json(folder / _FACTS_NAME, facts)
    # After the facts, since a config with no facts beside it could be the user's own.
    write_atomically(folder / CONFIG_NAME, dump_yaml(config.to_dict()).encode())
    digest.save(folder / DIGEST_NAME, keep=begun)


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, dump_json({"version": RUN_VERSION} | data, indent=2).encode() + b"\n")


def config_to_resume(folder: Path, source: str | None, overrides: list[str]) -> Config:
    """The config of a resumed run: its own, with any overrides, unless `source` is given."""
    if source is None:
        require_run(folder)
    return load_config(source or folder / CONFIG_NAME, overrides)


def last_checkpoint(folder: Path, config: Config) -> Checkpoint | None:
    """What a resumed run goes on from; None if it stopped before it could save."""
    if not (folder / CHECKPOINT_NAME).exists():
        return None
    checkpoint = Checkpoint.load(folder / CHECKPOINT_NAME)
    advice = (
        f"`kachuful train --resume --out {folder}` keeps the run's own config, "
        f"and a new run with init={as_text(folder)} may change anything"
    )
    require_same_config(folder, checkpoint.config, config, advice)
    return checkpoint


def require_same_config(folder: Path, stored: RunConfig, config: RunConfig, advice: str) -> None:
    before = stored.to_dict()
    now = config.to_dict()
    for name in now:
        if name not in _FREE_TO_CHANGE and before[name] != now[name]:
            field = _first_difference(name, before[name], now[name])
            raise KachufulError(
                f"{folder}: the run began with another `{field}`, and a resumed run may change "
                f"only {', '.join(sorted(_FREE_TO_CHANGE & now.keys()))}; {advice}"
            )


def _first_difference(name: str, before: Any, now: Any) -> str:
    """A section's name is followed by that of its field."""
    if not isinstance(before, dict) or not isinstance(now, dict):
        return name
    differing = (key for key in before | now if before.get(key, ...) != now.get(key, ...))
    return f"{name}.{next(differing)}"


def default_folder(name: str, resume: bool) -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: the first unused, or to resume the last used."""
    name = name.removeprefix(BUILT_IN)
    latest = folder = Path("runs", name)
    number = 1
    while folder.exists():
        latest = folder
        number += 1
        folder = Path("runs", f"{name}-{number}")
    return latest if resume else folder
