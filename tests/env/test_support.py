"""Text, YAML and the count of cores."""

import os

import pytest

from kachuful_env.support import cores, dump_yaml, machine, parse_yaml, read_text
from playing import refused


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("players: 3 #à♠", "utf-8"),
        ("# coding: cp1252 é", "utf-8"),
        ("name: ÉÈÀÇ", "cp1252"),
        ("# ±÷§¶", "cp1252"),
        ("રમેશ", "utf-16"),
        ("", "utf-8"),
        ("", "utf-8-sig"),
    ],
)
def test_a_short_file_is_read_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 100) == text


def test_bytes_in_no_known_encoding_are_refused(tmp_path):
    (tmp_path / "file").write_bytes(b"a\x81\x8d")
    with refused("is not a text file in UTF-8, UTF-16 or Windows-1252"):
        read_text(tmp_path / "file", 100)


def test_yaml_leaves_the_type_of_a_value_to_its_field():
    assert parse_yaml("[3e-4, off, 010, 1:30, ~, 'null']", "f") == [
        *("3e-4", "off", "010", "1:30"),
        *(None, "null"),
    ]


def test_own_keys_win_over_a_merge_list_and_its_first_mapping_over_the_rest():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"
    assert parse_yaml(text, "f")["c"] == {"x": "3", "y": "1", "z": "2"}


MULTIPLYING = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 20}]}}\n" for n in range(6)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<<: {x: 1}\ny: 1\ny: 2", 'line 3: "y" is given twice'),
        ("x: 1\n<<: [3]", 'line 2: << merges mappings, not "3"'),
        ("%YAML 1.3\n---\nx: 1", "must be YAML 1.1 or 1.2"),
        pytest.param(MULTIPLYING, "holds more than 100,000 values", id="aliases"),
        pytest.param("- " * 2000, "is nested more than 16 deep", id="deep"),
    ],
)
def test_bad_yaml_is_refused(text, message):
    with refused(message):
        parse_yaml(text, "f")


def test_yaml_is_written_in_blocks_and_in_order():
    data = {"b": {"z": [1, 0.5], "a": None}, "a": "null"}
    assert dump_yaml(data) == "b:\n  z:\n  - 1\n  - 0.5\n  a: null\na: 'null'\n"


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "1600000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_cores_are_counted_within_a_containers_quota(tmp_path, monkeypatch, files, count):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert cores() == count
