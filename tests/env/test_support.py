"""Text, YAML, writing files and the count of cores."""

import errno
import fcntl
import os
from pathlib import Path

import pytest

from kachuful_env.support import (
    LOCK_NAME,
    PARTIAL_NAME,
    cores,
    dump_yaml,
    machine,
    new_file,
    parse_yaml,
    read_text,
    sole_writer,
    write_atomically,
    writing,
)
from playing import refused


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("players: 3 #à♠", "utf-8"),
        ("# coding: cp1252 é", "utf-8"),
        ("name: ÉÈÀÇ", "cp1252"),
        ("# ±÷§¶", "cp1252"),
        ("રમેશ", "utf-16"),
        ("init: café", "cp1252"),
        ("name: Søren", "utf-8"),
        ("name: 한국 😀\n", "utf-8"),
        ("", "utf-8"),
        ("", "utf-8-sig"),
    ],
)
def test_a_short_file_is_read_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 100) == text


def test_a_byte_that_windows_1252_lacks_spoils_nothing_else(tmp_path):
    (tmp_path / "file").write_bytes(b"init: caf\xe9 # \x81")
    assert read_text(tmp_path / "file", 100) == "init: café # \x81"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_far_into_a_file_counts_towards_its_encoding(tmp_path, encoding):
    text = "# plain\n" * 200_000 + "Søren"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 2**21) == text


def test_damaged_utf_16_is_refused(tmp_path):
    (tmp_path / "file").write_bytes("players: 3".encode("utf-16")[:-1])
    with refused("file: is damaged UTF-16 text"):
        read_text(tmp_path / "file", 100)


def test_a_stream_without_end_is_refused_at_the_limit():
    with refused("is larger than the limit of 100 bytes"):
        read_text(Path("/dev/zero"), 100)


def test_yaml_leaves_the_type_of_a_value_to_its_field():
    assert parse_yaml("[3e-4, off, 010, 1:30, ~, 'null']", "f") == [
        *("3e-4", "off", "010", "1:30"),
        *(None, "null"),
    ]


def test_own_keys_win_over_a_merge_list_and_its_first_mapping_over_the_rest():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"
    assert parse_yaml(text, "f")["c"] == {"x": "3", "y": "1", "z": "2"}


def test_a_bracket_may_follow_a_colon_with_no_space():
    text = "a: {b:[1], c:{d:}, e: 'f:[2]'}\ng: h,i:[3]"
    assert parse_yaml(text, "f") == {
        "a": {"b": ["1"], "c": {"d": None}, "e": "f:[2]"},
        "g": "h,i:[3]",
    }


def test_of_two_merge_keys_the_last_wins():
    text = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2}\nc: {<<: *b, z: 3, <<: {x: 4, z: 4}}"
    assert parse_yaml(text, "f")["c"] == {"x": "4", "y": "2", "z": "3"}


MULTIPLYING = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 20}]}}\n" for n in range(6)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<<: {x: 1}\ny: 1\ny: 2", 'line 3: while constructing a mapping, found duplicate key "y"'),
        ("x: 1\n<<: [3]", "line 2: while constructing a mapping, expected a mapping for merging"),
        ("a: !!null [1]", "line 1: expected a scalar node"),
        ("[1]: 2", "line 1: a key must be a name"),
        ("%YAML 1.3\n---\nx: 1", "must be YAML 1.1 or 1.2"),
        pytest.param(MULTIPLYING, "holds more than 100,000 values", id="aliases"),
        pytest.param("- " * 2000, "is nested more than 16 deep", id="deep"),
    ],
)
def test_bad_yaml_is_refused(text, message):
    with refused(message):
        parse_yaml(text, "f")


def without_locks(monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(writing, "_LEASE_SECONDS", 0.1)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_disk_without_locks_is_written_to(tmp_path, monkeypatch, code):
    without_locks(monkeypatch, code)
    for content in (b"old", b"new"):
        with sole_writer(tmp_path):
            write_atomically(tmp_path / "file", content)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_a_disk_without_locks_still_has_one_writer(tmp_path, monkeypatch):
    without_locks(monkeypatch, errno.ENOLCK)
    monkeypatch.setattr(writing, "_LEASE_SECONDS", 1)
    with sole_writer(tmp_path), refused("is taken"), sole_writer(tmp_path, "is taken"):
        pass


def test_without_locks_a_writer_that_died_on_another_machine_stops_nobody(tmp_path, monkeypatch):
    without_locks(monkeypatch, errno.ENOLCK)
    monkeypatch.setattr(writing, "_LEASE_SECONDS", 1)
    with monkeypatch.context() as patch:
        patch.setattr("socket.gethostname", lambda: "elsewhere")
        with sole_writer(tmp_path):
            left = (tmp_path / LOCK_NAME).read_text()
    assert "elsewhere" in left
    (tmp_path / LOCK_NAME).write_text(left)
    with sole_writer(tmp_path):
        pass
    assert not any(tmp_path.iterdir())


def test_writing_a_file_leaves_its_neighbours_alone(tmp_path):
    theirs = [tmp_path / name for name in ("file.partial", ".file.partial", ".file.lock", ".lock")]
    for each in theirs:
        each.write_text("mine")
    with sole_writer(tmp_path):
        write_atomically(tmp_path / "file", b"new")
    assert [each.read_text() for each in theirs] == ["mine"] * 4


@pytest.mark.parametrize("overwrite", [False, True])
def test_of_two_writers_of_a_file_the_first_wins_whole(tmp_path, overwrite):
    with new_file(tmp_path / "file", overwrite) as first:
        first.write(b"all of ")
        first.flush()
        for _ in range(2):
            with refused("file: another process is writing it"):
                write_atomically(tmp_path / "file", b"the second")
        first.write(b"the first")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["all of the first"]


def test_a_folder_has_one_writer_at_a_time_who_may_write_in_it(tmp_path):
    for _ in range(2):
        with sole_writer(tmp_path):
            write_atomically(tmp_path / "file", b"")
            with refused("is taken"), sole_writer(tmp_path, "is taken"):
                pass


def test_what_a_killed_writer_left_stops_nobody(tmp_path):
    for name in (f".file{LOCK_NAME}", f".file{PARTIAL_NAME}"):
        (tmp_path / name).write_text("stale")
    with new_file(tmp_path / "file") as file:
        file.write(b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_a_mistyped_folder_is_not_made(tmp_path):
    with refused("can't be written: No such file or directory"):
        write_atomically(tmp_path / "typo/file", b"")
    assert not any(tmp_path.iterdir())


def test_yaml_is_written_in_blocks_and_in_order():
    data = {"b": {"z": [1, 0.5], "a": None}, "a": "null"}
    assert dump_yaml(data) == "b:\n  z:\n  - 1\n  - 0.5\n  a: null\na: 'null'\n"


def test_a_long_yaml_value_keeps_every_space():
    data = {f"key{length}": "x" * length + "  y  z" for length in range(60, 100)}
    assert parse_yaml(dump_yaml(data), "f") == data


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "1600000 100000\n"}, 8),
        ({"job/cpu.max": "200000 100000\n", "job/step/cpu.max": "max 100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_cores_are_counted_within_a_containers_quota(tmp_path, monkeypatch, files, count):
    for name, text in (files | {"own": "3:cpu:/docker/1\n0::/job/step\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert cores() == count
