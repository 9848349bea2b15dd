"""JSON and YAML as plain data."""

import io
import itertools
import json
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.constructor import BaseConstructor, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, ReusedAnchorWarning, YAMLError
from ruamel.yaml.scanner import Scanner
from ruamel.yaml.tokens import ScalarToken

from kachuful_env.support.errors import KachufulError, quoted
from kachuful_env.support.files import read_text

MAX_SETTINGS_BYTES = 256 * 1024
MAX_NESTING = 16
MAX_VALUES = 100_000

_NOT_IN_WINDOWS_1252 = re.compile(r"[\x81\x8d\x8f\x90\x9d]")
"""A comment in another code page may be read as these, which YAML refuses even there."""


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
    plain = _NOT_IN_WINDOWS_1252.sub("\N{REPLACEMENT CHARACTER}", plain)
    reader = YAML(typ="safe", pure=True)
    reader.Scanner = _Scanner
    reader.Constructor = _TextConstructor
    try:
        with warnings.catch_warnings(action="ignore", category=ReusedAnchorWarning):
            node = reader.compose(plain)
        if node is None:
            return None
        _check_limits(node, 0, itertools.count(1))
        return reader.constructor.construct_document(node)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise KachufulError(f"{source}: {line}{problem[:200]}") from None
    except AssertionError:  # how the library refuses a %YAML line
        raise KachufulError(f"{source}: must be YAML 1.1 or 1.2") from None
    except (ValueError, OverflowError):
        raise KachufulError(f"{source}: holds an escape that is no character") from None
    except YAMLError:
        raise KachufulError(f"{source}: is not a text file") from None
    except RecursionError:
        raise KachufulError(f"{source}: is nested more than {MAX_NESTING} deep") from None


def dump_json(data: Any, indent: int | None = None) -> str:
    """JSON for a UTF-8 file: letters as they are, and escapes only for what can't be seen."""
    return re.sub(
        r"[^\x00-\x7e]",
        lambda found: found[0] if found[0].isprintable() else json.dumps(found[0])[1:-1],
        json.dumps(data, ensure_ascii=False, indent=indent),
    )


def dump_yaml(data: Any) -> str:
    """Plain data as block-style YAML, with its keys in their own order."""
    writer = YAML(typ="safe", pure=True)
    text = io.StringIO()
    writer.default_flow_style = False
    writer.width = sys.maxsize  # the library loses spaces where it folds a line
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(data, text)
    return text.getvalue()


def read_settings(path: Path) -> dict[str, Any]:
    """Read a YAML or JSON file of `name: value` settings."""
    data = parse_yaml(read_text(path, MAX_SETTINGS_BYTES), str(path))
    if data is None:
        raise KachufulError(f"{path}: is empty")
    if not isinstance(data, dict):
        raise KachufulError(f"{path}: must hold `name: value` lines, not {quoted(data)}")
    return data


class _Scanner(Scanner):
    """Reads `{schedule:[1]}` as the standard does. The library takes the colon into the key."""

    def scan_plain(self) -> Any:
        if self.flow_level and (key := re.match(r"[\w -]+(?=:[][{},])", self.reader.prefix(40))):
            start = self.reader.get_mark()
            self.reader.forward(key.end())
            return ScalarToken(key[0], True, start, self.reader.get_mark())
        return super().scan_plain()


class _TextConstructor(SafeConstructor):
    """Builds lists, mappings and null, and leaves all else as text."""

    yaml_constructors = {"tag:yaml.org,2002:null": SafeConstructor.construct_yaml_null}  # noqa: RUF012

    def construct_scalar(self, node: Node) -> Any:
        return super().construct_scalar(node).strip()

    def flatten_mapping(self, node: Node) -> None:
        merges = [pair for pair in node.value if pair[0].value == "<<"]
        if len(merges) > 1:  # as released files may write a merge list, the last winning
            listed = SequenceNode("tag:yaml.org,2002:seq", [value for _, value in reversed(merges)])
            node.value = [(merges[0][0], listed), *(p for p in node.value if p not in merges)]
        # Once it has merged, the library no longer looks for repeated keys.
        BaseConstructor.construct_mapping(self, node)
        super().flatten_mapping(node)


def _check_limits(node: Node, depth: int, counter: Iterator[int]) -> None:
    """Count values as they are used, since aliases can multiply a small file."""
    if depth > MAX_NESTING:
        raise RecursionError
    if next(counter) > MAX_VALUES:
        raise _refusal(node, f"holds more than {MAX_VALUES:,} values")
    if isinstance(node, SequenceNode):
        for item in node.value:
            _check_limits(item, depth + 1, counter)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise _refusal(key, "a key must be a name")
            _check_limits(value, depth + 1, counter)


def _refusal(node: Node, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
