"""Finding a config, reading it, and applying `section.key=value` overrides."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError, load_rules
from kachuful_env.support import (
    BUILT_IN,
    as_name,
    locate,
    parse_yaml,
    quoted,
    read_settings,
    shipped_name,
    tidy_keys,
    unknown,
)
from kachuful_train.config.fields import GENTLE, Config, Schedule, as_text

MAX_EXTENDS = 8


def shipped_configs() -> dict[str, Path]:
    """The configs that come with the package, by name."""
    folder = Path(str(resources.files("kachuful_train.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_config(
    source: str | Path | Mapping[str, Any], overrides: Iterable[str], for_sweep: bool = False
) -> dict[str, Any]:
    """The unvalidated settings of a file, a shipped config or a mapping, with overrides applied."""
    overrides = list(overrides)
    data = _read(source, overrides, None, for_sweep)
    init = tidy_keys(data).get("init")
    return _read(source, overrides, init, for_sweep) if init else data


def _read(
    source: str | Path | Mapping[str, Any], overrides: list[str], init: object, for_sweep: bool
) -> dict[str, Any]:
    data = (
        copy.deepcopy(dict(source))
        if isinstance(source, Mapping)
        else _read_file(_find(source), init, for_sweep)
    )
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not key.strip():
            raise KachufulError(f"{quoted(override)}: an override is written section.key=value")
        data = _changed(data, key.split("."), parse_yaml(text, key))
    return data


def load_config(source: str | Path | Mapping[str, Any], overrides: Iterable[str] = ()) -> Config:
    """Read and validate a config: a file, a shipped one by name (`quick`), or a mapping."""
    label = "config" if isinstance(source, Mapping) else Path(source).name
    return Config.parse(read_config(source, overrides), label)


def _read_file(path: Path, init: object, for_sweep: bool, depth: int = 0) -> dict[str, Any]:
    """A file's settings, as overrides of the config that it `extends`.

    Under an `init` other than its own, a shipped config loses its schedules, which would undo a
    trained bot. For a sweep, `quick` loses its final deals, which are too few to compare by.
    """
    data = read_settings(path)
    is_shipped = any(map(path.samefile, shipped_configs().values()))
    if is_shipped and init not in (None, data.get("init")):
        for section, name in itertools.product([data, *data.get("stages", [])], GENTLE):
            section.get("ppo", {}).pop(name, None)
    if for_sweep and is_shipped and path.stem == "quick":
        del data["evaluation"]["final_deals"]
    _anchor_files(data, path)
    if not (keys := [key for key in data if as_name(key) == "extends"]):
        return data
    if depth == MAX_EXTENDS:
        raise KachufulError(f"{path}: extends: leads in a circle, or through over {depth} files")
    base = data.pop(keys[0])
    if not isinstance(base, str) or not base.strip():
        raise KachufulError(f"{path}: extends: must name a config, not {quoted(base)}")
    try:
        found = _find(base)
    except KachufulError as error:
        raise KachufulError(f"{path}: extends: {error}") from None
    merged = _read_file(found, init, for_sweep, depth + 1)
    own = tidy_keys(data)
    # Its own stages come last, so that its other fields change only stages that it inherits.
    for name in sorted(own, key=lambda name: name == "stages"):
        merged = _changed(merged, [name], own[name])
    return merged


def _find(source: str | Path) -> Path:
    shipped = shipped_configs()
    if name := shipped_name(source, shipped, Path.is_file):
        return shipped[name]
    if (path := locate(source)) and not path.is_dir():
        return path
    if Path(source).suffix or as_text(source) != Path(source).name:
        raise KachufulError(f"{source}: there is no such config file")
    raise KachufulError(f"config {unknown(str(source), shipped)} (or name a file)")


def _anchor_files(data: dict[str, Any], config: Path) -> None:
    """A file that a config names is looked for beside the config first."""
    for key, value in data.items():
        if as_name(key) not in ("rules", "extends") or not isinstance(value, str):
            continue
        if (config.parent / value).is_file():
            if as_name(key) == "extends" and as_name(value) in shipped_configs():
                raise KachufulError(
                    f"{config}: extends: {quoted(value)} is both built in and a file beside it; "
                    f"write ./{value} for yours, or {BUILT_IN}{value} for ours"
                )
            data[key] = as_text(config.parent / value)


def _changed(data: dict[str, Any], place: list[str], given: Any) -> dict[str, Any]:
    """`data` after one override. A section keeps the fields that the override leaves out."""
    for path, value in _leaves(place, given):
        key = ".".join(path)
        section = as_name(path[0])
        data = _with_value(data, path, value, key)
        # An override holds in every stage, but a position in one mix means nothing in another.
        if isinstance(data.get("stages"), list) and not (section == "mix" and path[1:]):
            data["stages"] = [
                _with_value(stage, path, value, key)
                if isinstance(stage, dict) and section in tidy_keys(stage)
                else stage
                for stage in data["stages"]
            ]
    return data


def _leaves(path: list[str], value: Any) -> Iterator[tuple[list[str], Any]]:
    """Each field that `value` sets. A rule, such as a scoring, is one value, and so is a list."""
    names = [as_name(each) for each in path]
    is_whole = names[0] in ("mix", "stages") or (names[0] == "rules" and len(names) > 1)
    if is_whole or not isinstance(value, dict):
        yield path, value
        return
    for name, inner in tidy_keys(value).items():
        yield from _leaves([*path, name], inner)


def _with_value(data: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    name = as_name(path[0])
    rest = path[1:]
    if isinstance(data, list):
        if not name.isdecimal() or int(name) >= len(data):
            raise KachufulError(
                f"{key}: {quoted(name)} is not a position from 0 to {len(data) - 1}"
            )
        data = data.copy()  # an alias may share it
        data[int(name)] = _with_value(data[int(name)], rest, value, key)
        return data
    if name in Schedule.model_fields and isinstance(data, str | int | float):
        data = {"start": data, "end": data}
    if data is not None and not isinstance(data, dict):
        raise KachufulError(f"{key}: {quoted(data)} is one value, with no {quoted(name)} to set")
    section = tidy_keys(data or {})
    if name == "rules" and rest and isinstance(section.get(name), str):
        rules = load_rules(section[name])
        section[name] = rules.model_dump(mode="json", include=rules.model_fields_set)
    return section | {name: _with_value(section.get(name), rest, value, key)}
