"""Files of release dbf1d26 open whole, and today's files have every field that its had.

Never rewrite a sample. The rooms are opened in test_routes.py.
"""

import json
import shutil
from pathlib import Path

import pytest

from commanding import kachuful
from kachuful_agents import load_bot
from kachuful_env import View, load_records, load_rules, save_records
from kachuful_train import export, load_config, train

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASE = Path(__file__).with_name("dbf1d26")


def read(path):
    return json.loads(path.read_text())


def fields(data, path=""):
    """The path and the type of every value, taking the items of a list as one."""
    if isinstance(data, dict):
        return {each for key, value in data.items() for each in fields(value, f"{path}.{key}")}
    if isinstance(data, list):
        return {each for value in data for each in fields(value, f"{path}[]")}
    return {(path, "number" if type(data) in (int, float) else type(data).__name__)}


def within(today, released):
    """`today` without the keys that were added since."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: within(today[key], released[key]) for key in released if key in today}
    return today


def assert_plays_as_released(path):
    with load_bot(path) as bot:
        for case in read(RELEASE / "moves.json"):
            move = bot.move(View.from_dict(case["view"]))
            assert move.probabilities == pytest.approx(case["probabilities"], abs=1e-5)


def test_a_released_bot_file_plays_as_it_did():
    assert_plays_as_released(SAMPLES / "bot_v1.onnx")


def test_a_released_checkpoint_exports_the_same_bot(tmp_path):
    export(SAMPLES / "run_v1/checkpoint.safetensors", tmp_path / "bot.onnx")
    assert_plays_as_released(tmp_path / "bot.onnx")


def test_a_released_run_resumes_and_writes_every_field_again(tmp_path):
    released = SAMPLES / "run_v1"
    run = shutil.copytree(released, tmp_path / "run")
    before = read(released / "result.json")
    longer = load_config(run / "config.yaml", [f"decisions={before['decisions'] + 1}"])
    (run / "result.json").unlink()
    train(longer, run, resume=True, quiet=True)
    after = read(run / "result.json")
    assert after["updates"] == before["updates"] + 1
    assert within(after["curve"][0], before["curve"][0]) == before["curve"][0]
    assert fields(before) - fields(after) == set()


def test_a_new_run_has_the_released_files_and_fields(tmp_path):
    train(SAMPLES / "run_v1/config.yaml", tmp_path, quiet=True)
    names = {each.name for each in (SAMPLES / "run_v1").iterdir()} | {"bot.onnx", "curve.png"}
    assert names <= {each.name for each in tmp_path.iterdir()}
    for name in ("run.json", "result.json"):
        assert fields(read(SAMPLES / "run_v1" / name)) - fields(read(tmp_path / name)) == set()


def test_a_released_config_opens_whole():
    released = read(RELEASE / "read.json")["run_v1/config.yaml"]
    assert within(load_config(SAMPLES / "run_v1/config.yaml").to_dict(), released) == released


def test_what_a_config_leaves_out_has_its_released_default():
    released = read(RELEASE / "default_config.json")
    assert within(load_config({}).to_dict(), released) == released


def test_a_released_rules_file_opens_whole():
    released = read(RELEASE / "read.json")["rules_v1.yaml"]
    assert within(load_rules(SAMPLES / "rules_v1.yaml").to_dict(), released) == released


def test_a_released_sb3_config_with_every_field_runs_as_written(tmp_path):
    released = SAMPLES / "sb3_run_v1"
    assert "the bot is" in kachuful("sb3", "--config", released / "config.yaml", "--out", tmp_path)
    stored, written = ((each / "config.yaml").read_text() for each in (released, tmp_path))
    assert set(stored.splitlines()) - set(written.splitlines()) == set()
    for name in ("run.json", "result.json"):
        assert fields(read(released / name)) - fields(read(tmp_path / name)) == set()


def test_a_released_record_opens_whole(tmp_path):
    save_records(tmp_path / "again.jsonl", load_records(SAMPLES / "record_v1.jsonl"))
    released, today = (
        [json.loads(line) for line in path.read_text().splitlines()]
        for path in (SAMPLES / "record_v1.jsonl", tmp_path / "again.jsonl")
    )
    assert [within(new, old) for new, old in zip(today, released, strict=True)] == released


def test_a_tournament_writes_every_released_field_and_column(tmp_path):
    options = ["--deals", 2, "--players", 3, "--workers", 1, "--out", tmp_path]
    kachuful("tournament", "heuristic", "random", *options)
    folders = (SAMPLES / "tournament_v1", tmp_path)
    released, today = (fields(read(each / "tournament.json")) for each in folders)
    assert released - today == set()
    for name in ("ranking.csv", "cross_table.csv"):
        old, new = ((each / name).read_text().splitlines()[0].split(",") for each in folders)
        assert new[: len(old)] == old
    assert "heuristic" in (tmp_path / "report.html").read_text()
