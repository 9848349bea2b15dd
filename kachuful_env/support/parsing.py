"""JSON and YAML as plain data."""

import io
import itertools
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, ReusedAnchorWarning, YAMLError

from kachuful_env.support.errors import KachufulError, quoted
from kachuful_env.support.files import read_text

MAX_SETTINGS_BYTES = 256 * 1024
MAX_NESTING = 16
MAX_VALUES = 100_000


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
        with warnings.catch_warnings(action="ignore", category=ReusedAnchorWarning):
            node = YAML(typ="safe", pure=True).compose(plain)
        return None if node is None else _plain(node, 0, itertools.count(1))
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise KachufulError(f"{source}: {line}{problem}") from None
    except AssertionError:  # how the library refuses a %YAML line
        raise KachufulError(f"{source}: must be YAML 1.1 or 1.2") from None
    except (ValueError, OverflowError):
        raise KachufulError(f"{source}: holds an escape that is no character") from None
    except YAMLError:
        raise KachufulError(f"{source}: is not a text file") from None
    except RecursionError:
        raise KachufulError(f"{source}: is nested more than {MAX_NESTING} deep") from None


def dump_yaml(data: Any) -> str:
    """Plain data as block-style YAML, with its keys in their own order."""
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = False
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


def _plain(node: Node, depth: int, values: Iterator[int]) -> Any:
    """A node as plain data, counting the values, since aliases can multiply a small file.

    The library's constructor has no such limit, and lets a repeated key pass beside a merge.
    """
    if depth > MAX_NESTING:
        raise RecursionError
    if next(values) > MAX_VALUES:
        raise _refusal(node, f"holds more than {MAX_VALUES:,} values")
    if isinstance(node, ScalarNode):
        return None if str(node.tag).endswith(":null") else node.value.strip()
    if isinstance(node, SequenceNode):
        return [_plain(item, depth + 1, values) for item in node.value]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, child in node.value:
        if not isinstance(key, ScalarNode):
            raise _refusal(key, "a key must be a name")
        if key.value in own:
            raise _refusal(key, f"{quoted(key.value)} is given twice")
        value = _plain(child, depth + 1, values)
        if key.value != "<<":
            own[key.value] = value
            continue
        for mapping in reversed(value) if isinstance(value, list) else [value]:  # the first wins
            if not isinstance(mapping, dict):
                raise _refusal(key, f"<< merges mappings, not {quoted(mapping)}")
            merged |= mapping
    return merged | own


def _refusal(node: Node, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
