"""What can't be derived from a field of `Rules` is held to agree with it."""

import json
import re
from pathlib import Path

import pytest

from kachuful_env import Rules

ROOT = Path(__file__).parents[1]
FIELDS = Rules.model_fields


def between(file, start, end):
    return (ROOT / file).read_text(encoding="utf-8").split(start, 1)[1].split(end, 1)[0]


def test_every_field_is_described():
    assert [name for name, field in FIELDS.items() if not field.description] == []


def test_the_bounds_are_those_of_the_rules():
    assert Rules.bounds()["players"] == (2, 16)
    assert Rules.bounds()["target_score"] == (1, 1_000_000)


def test_the_manuals_table_gives_each_field_with_its_default_and_bounds():
    table = between("docs/rules.md", "| Option | Default | Meaning |", "\n\n")
    rows = {name: row for name, *row in re.findall(r"\| `(\w+)` \| (.+?) \| (.+) \|", table)}
    assert list(rows) == list(FIELDS)
    for name, field in FIELDS.items():
        if field.default not in (None, ()):
            assert rows[name][0].strip("`") == json.dumps(field.default).strip('"')
    for name, (low, high) in Rules.bounds().items():
        assert f"{low:,} to {high:,}" in rows[name][1]


def test_the_javascript_reader_knows_each_field():
    listed = between("agents/js/src/rules.js", "const OPTIONS = [", "];")
    assert set(re.findall(r'"(\w+)"', listed)) == set(FIELDS)


def test_the_javascript_reader_has_the_same_bounds():
    source = (ROOT / "agents/js/src/rules.js").read_text(encoding="utf-8")
    checks = re.findall(r'whole\("rules", \w+, (\d+), (\d+), "(\w+)"\)', source)
    unread = ("max_hand", "target_score")  # they have no bearing on a view
    assert {name: (int(low), int(high)) for low, high, name in checks} == {
        name: bounds for name, bounds in Rules.bounds().items() if name not in unread
    }


@pytest.mark.parametrize("file", ["agents/js/src/types.js", "kachuful_app/table/static/types.js"])
def test_the_javascript_types_have_each_field(file):
    properties = between(file, "@typedef {object} Rules", "*/")
    assert set(re.findall(r"@property \{.+\} \[?(\w+)", properties)) == set(FIELDS)


def test_the_lobby_has_a_control_for_each_field():
    source = (ROOT / "kachuful_app/table/static/pages/options.js").read_text(encoding="utf-8")
    assert set(re.findall(r"(?:change\(|: )\{\s+(\w+)", source)) >= set(FIELDS)
