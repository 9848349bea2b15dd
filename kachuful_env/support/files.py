"""Reading files as people save them, and writing files so that a crash loses nothing."""

import codecs
import contextlib
import io
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from kachuful_env.support.errors import KachufulError, quoted

MAX_SETTINGS_BYTES = 256 * 1024
MAX_NESTING = 16
MAX_VALUES = 100_000


def expand(name: str | Path) -> Path:
    """A path as a shell reads it: `~` is a home folder, unless there is no such user."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises for such a name


def locate(name: str | Path) -> Path | None:
    """The file or folder that a person named, or None if there is none."""
    try:
        path = expand(name)
        return path if name and path.exists() else None
    except OSError as error:
        raise KachufulError(f"{quoted(str(name))}: {error.strerror}") from None


def read_text(path: Path, limit: int) -> str:
    """Read at most `limit` bytes of UTF-8, UTF-16 or Windows text."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise KachufulError(f"{path}: can't be read: {error.strerror}") from None
    if len(raw) > limit:
        raise KachufulError(f"{path}: is larger than the limit of {limit:,} bytes")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def read_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """Stream a text file's lines that aren't blank, numbered, each at most `limit` characters."""
    try:
        with path.open("rb") as raw:
            wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            file = io.TextIOWrapper(raw, "utf-16" if wide else "utf-8", errors="replace")
            for number in itertools.count(1):
                if not (line := file.readline(limit + 1)):
                    return
                if len(line) > limit:
                    raise KachufulError(
                        f"{path}: line {number}: is longer than the limit of {limit:,} characters"
                    )
                # Files joined end to end carry a byte-order mark at each seam.
                if (line := line.lstrip("\ufeff")).strip():
                    yield number, line
    except OSError as error:
        raise KachufulError(f"{path}: can't be read: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` whole or not at all."""
    with new_file(path, overwrite=True) as file:
        file.write(content)


@contextlib.contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only once it is whole."""
    if not overwrite and locate(path):
        raise KachufulError(f"{path}: already exists; choose another name, or remove it")
    partial = path.parent / (path.name + ".partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise KachufulError(f"{path}: can't be written: {error.strerror}") from None
    finally:
        if partial.is_file():
            partial.unlink()


def parse_json(text: str | bytes) -> Any:
    """Parse JSON, refusing a repeated key, which `json.loads` lets win silently."""

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, value in pairs:
            if key in result:
                raise KachufulError(f"{quoted(key)} is given twice")
            result[key] = value
        return result

    try:
        return json.loads(text, object_pairs_hook=mapping)
    except KachufulError:
        raise
    except RecursionError:
        raise KachufulError("not usable JSON: it is nested too deeply") from None
    except ValueError as error:
        raise KachufulError(f"not valid JSON: {error}") from None


def parse_yaml(text: str, source: str) -> Any:
    """Parse YAML or JSON, leaving every scalar but null as text.

    The field that receives a value decides its type, so `3e-4` and `off` mean what they seem to.
    """
    plain = text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)
    try:
        node = yaml.compose(plain, yaml.SafeLoader)
        return None if node is None else _Converter().convert(node, 0)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise KachufulError(f"{source}: {line}{problem}") from None
    except (ValueError, OverflowError):
        raise KachufulError(f"{source}: holds an escape that is no character") from None
    except yaml.YAMLError:
        raise KachufulError(f"{source}: is not a text file") from None
    except RecursionError:
        raise KachufulError(f"{source}: is nested more than {MAX_NESTING} deep") from None


def read_settings(path: Path) -> dict[str, Any]:
    """Read a YAML or JSON file of `name: value` settings."""
    data = parse_yaml(read_text(path, MAX_SETTINGS_BYTES), str(path))
    if data is None:
        raise KachufulError(f"{path}: is empty")
    if not isinstance(data, dict):
        raise KachufulError(f"{path}: must hold `name: value` lines, not {quoted(data)}")
    return data


class _Converter:
    """Turns YAML nodes into plain data, counting them, since aliases can multiply a small file."""

    def __init__(self) -> None:
        self.values = 0

    def convert(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if depth > MAX_NESTING:
            raise RecursionError
        if self.values > MAX_VALUES:
            raise _refusal(node, f"holds more than {MAX_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        return None if node.tag.endswith(":null") else node.value.strip()

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal(key, "a key must be a name")
            if key.value in own:
                raise _refusal(key, f"{quoted(key.value)} is given twice")
            converted = self.convert(value, depth + 1)
            if key.value == "<<" and isinstance(converted, dict):
                merged |= converted
            else:
                own[key.value] = converted
        return merged | own


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
