"""Finding a config, reading it, and applying `section.key=value` overrides."""

import copy
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError, load_rules
from kachuful_env.support import (
    as_name,
    locate,
    parse_yaml,
    quoted,
    read_settings,
    tidy_keys,
    unknown,
)
from kachuful_train.config.fields import Config

MAX_EXTENDS = 8


def shipped_configs() -> dict[str, Path]:
    """The configs that come with the package, by name."""
    folder = Path(str(resources.files("kachuful_train.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_config(source: str | Path | Mapping[str, Any], overrides: Iterable[str]) -> dict[str, Any]:
    """The unvalidated settings of a file, a shipped config or a mapping, with overrides applied."""
    data = copy.deepcopy(dict(source)) if isinstance(source, Mapping) else _read_file(_find(source))
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not key.strip():
            raise KachufulError(f"{quoted(override)}: an override is written section.key=value")
        path, value = key.split("."), parse_yaml(text, key)
        data = _with_value(data, path, value, key)
        # An override holds in every stage, but a position in one mix means nothing in another.
        stages = data["stages"] if isinstance(data.get("stages"), list) else []
        for index, stage in enumerate([] if as_name(path[0]) == "mix" and path[1:] else stages):
            if isinstance(stage, dict) and as_name(path[0]) in tidy_keys(stage):
                stages[index] = _with_value(stage, path, value, key)
    return data


def load_config(source: str | Path | Mapping[str, Any], overrides: Iterable[str] = ()) -> Config:
    """Read and validate a config: a file, a shipped one by name (`quick`), or a mapping."""
    label = "config" if isinstance(source, Mapping) else Path(source).name
    return Config.parse(read_config(source, overrides), label)


def _read_file(path: Path, depth: int = 0) -> dict[str, Any]:
    """A file's settings, over those of the config that it `extends`."""
    data = read_settings(path)
    _anchor_files(data, path.parent)
    if not (keys := [key for key in data if as_name(key) == "extends"]):
        return data
    if depth == MAX_EXTENDS:
        raise KachufulError(f"{path}: extends: leads in a circle, or through over {depth} files")
    return tidy_keys(_read_file(_find(str(data.pop(keys[0]))), depth + 1)) | tidy_keys(data)


def _find(source: str | Path) -> Path:
    path, shipped = locate(source), shipped_configs()
    if path and not path.is_dir():
        return path
    if Path(source).suffix or len(Path(source).parts) > 1:
        raise KachufulError(f"{source}: there is no such config file")
    if as_name(str(source)) not in shipped:
        raise KachufulError(f"config {unknown(str(source), shipped)} (or name a file)")
    return shipped[as_name(str(source))]


def _anchor_files(data: dict[str, Any], folder: Path) -> None:
    """A file that a config names is looked for beside the config first."""
    for key, value in data.items():
        if (
            as_name(key) in ("rules", "extends")
            and isinstance(value, str)
            and (folder / value).is_file()
        ):
            data[key] = str(folder / value)


def _with_value(data: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    name, rest = as_name(path[0]), path[1:]
    if isinstance(data, list):
        if not name.isdecimal() or int(name) >= len(data):
            raise KachufulError(
                f"{key}: {quoted(name)} is not a position from 0 to {len(data) - 1}"
            )
        data = data.copy()  # an alias may share it
        data[int(name)] = _with_value(data[int(name)], rest, value, key)
        return data
    if data is not None and not isinstance(data, dict):
        raise KachufulError(f"{key}: {quoted(data)} is one value, with no {quoted(name)} to set")
    section = tidy_keys(data or {})
    if name == "rules" and rest and isinstance(section.get(name), str):
        rules = load_rules(section[name])
        section[name] = rules.model_dump(mode="json", include=rules.model_fields_set)
    return section | {name: _with_value(section.get(name), rest, value, key)}
