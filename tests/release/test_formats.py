"""Files of releases dbf1d26 and edcf2f1 open whole, and today's have every field that theirs had.

Never rewrite a sample. Each release wrote its own, and the folders beside this file hold what that
release made of them. Files that nothing reads back, such as pictures, are left out of the samples.
"""

import csv
import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from commanding import kachuful
from kachuful_agents import load_bot
from kachuful_app.table.storage import Storage
from kachuful_env import View, load_records, load_rules, save_records
from kachuful_train import exploit, export, load_config, train

SAMPLES = Path(__file__).parents[1] / "samples"
FIRST = Path(__file__).with_name("dbf1d26")
SECOND = Path(__file__).with_name("edcf2f1")
VARIANT = "ppo.clip=0.2"
RUNS = {FIRST: SAMPLES / "run_v1", SECOND: SAMPLES / "edcf2f1/sweep" / VARIANT / "seed-0"}
"""The second plays to win, and has stages, a mix of rules and a snapshot."""

each_release = pytest.mark.parametrize("release", RUNS, ids=lambda release: release.name)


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
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(within, today, released))
    return today


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def assert_plays_as_released(path, release, touching=()):
    """A new export gives cards that are `touching` the mean of the values that they had."""
    with load_bot(path) as bot:
        for case in read(release / "moves.json"):
            reply = bot.move(View.from_dict(case["view"])).to_dict()
            assert reply["probabilities"] == pytest.approx(case["probabilities"], abs=1e-5)
            for name, value in case.get("values", {}).items():
                if touching and name != "win" and value.keys() >= set(touching):
                    value.update(dict.fromkeys(touching, fmean(map(value.get, touching))))
                assert reply["values"][name] == pytest.approx(value, abs=1e-4)


@pytest.mark.parametrize(
    ("path", "release"),
    [
        (SAMPLES / "bot_v1.onnx", FIRST),
        (RUNS[SECOND] / "bot.onnx", SECOND),
        (SAMPLES / "edcf2f1/portable.onnx", SECOND),
    ],
    ids=lambda path: path.name,
)
def test_a_released_bot_file_plays_as_it_did(path, release):
    assert_plays_as_released(path, release)


def test_a_released_checkpoint_exports_the_same_bot(tmp_path):
    export(RUNS[FIRST] / "checkpoint.safetensors", tmp_path / "bot.onnx")
    assert_plays_as_released(tmp_path / "bot.onnx", FIRST)


@each_release
def test_a_released_run_resumes_and_writes_every_field_again(release, tmp_path):
    run = shutil.copytree(RUNS[release], tmp_path / "run")
    before = read(run / "result.json")
    longer = load_config(run / "config.yaml", [f"decisions={before['decisions'] + 1}"])
    (run / "result.json").unlink()
    train(longer, run, resume=True, quiet=True)
    after = read(run / "result.json")
    assert after["updates"] == before["updates"] + 1
    assert within(after["curve"][0], before["curve"][0]) == before["curve"][0]
    assert fields(before) - fields(after) == set()


def test_a_released_sweep_goes_on_with_the_same_bots_and_a_new_run_has_their_fields(tmp_path):
    # As if it had stopped before its first export, and were now given a third seed.
    out = shutil.copytree(SAMPLES / "edcf2f1/sweep", tmp_path / "sweep")
    for name in ("bot.onnx", "result.json"):
        (out / VARIANT / "seed-0" / name).unlink()
    config = SAMPLES / "edcf2f1/tiny.yaml"
    kachuful("sweep", "--config", config, "--vary", VARIANT, "--seeds", 3, "--out", out)

    (released,) = rows(SAMPLES / "edcf2f1/sweep/sweep.csv")
    (today,) = rows(out / "sweep.csv")
    assert released.keys() <= today.keys()
    for seed in ("seed_0", "seed_1"):
        assert float(today[seed]) == pytest.approx(float(released[seed]))
    assert_plays_as_released(out / VARIANT / "seed-0", SECOND, touching=("QH", "KH"))

    new_run = out / VARIANT / "seed-2"
    for run in RUNS.values():
        names = {each.name for each in run.iterdir()} | {"bot.onnx", "curve.png"}
        assert names <= {each.name for each in new_run.iterdir()}
        for name in ("run.json", "result.json"):
            assert fields(read(run / name)) - fields(read(new_run / name)) == set()


def test_a_released_sweep_is_judged_again_and_keeps_its_report(tmp_path):
    released = SAMPLES / "edcf2f1/sweep"
    out = shutil.copytree(released, tmp_path / "sweep")
    assert "Trained under a mix of rules" in kachuful("judge", out, "--by", "margin")
    assert (out / "sweep.csv").read_bytes() == (released / "sweep.csv").read_bytes()
    (before,) = rows(released / "sweep.csv")
    (today,) = rows(out / "judged-1.csv")
    for name in ("margin", "margin_ci95", "seed_0", "seed_1"):
        assert float(today[name]) == pytest.approx(float(before[name]))


def test_a_released_exploit_resumes_and_finds_the_same_margins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RUNS[SECOND], "run")
    shutil.copytree(SAMPLES / "edcf2f1/exploit", "exploit")
    overrides = [
        *("decisions=100", "workers=1", "device=cpu"),
        *("ppo.hands=32", "ppo.minibatches=2", "ppo.optimizer=adam"),
        *("evaluation.deals=2", "evaluation.final_deals=2"),
    ]
    found = exploit(
        "run", {"max_hand": 3}, deals=2, out="exploit", resume=True, overrides=overrides, quiet=True
    ).to_dict()
    released = read(SECOND / "exploit_result.json")
    assert fields(released) - fields(found) == set()
    for name in ("decisions", "start_margin", "final_margin", "gain_ci95", "win_gain"):
        assert found[name] == pytest.approx(released[name])


@each_release
def test_a_released_config_opens_whole(release):
    released = read(release / "run_config.json")
    assert within(load_config(RUNS[release] / "config.yaml").to_dict(), released) == released


def test_what_a_config_leaves_out_has_its_released_default():
    released = read(SECOND / "default_config.json")
    assert within(load_config({}).to_dict(), released) == released


def test_a_released_rules_file_opens_whole():
    released = read(FIRST / "rules.json")
    assert within(load_rules(SAMPLES / "rules_v1.yaml").to_dict(), released) == released


def test_a_released_sb3_config_with_every_field_runs_as_written(tmp_path):
    released = SAMPLES / "sb3_run_v1"
    assert "the bot is" in kachuful("sb3", "--config", released / "config.yaml", "--out", tmp_path)
    stored, written = ((each / "config.yaml").read_text() for each in (released, tmp_path))
    assert set(stored.splitlines()) - set(written.splitlines()) == set()
    for name in ("run.json", "result.json"):
        assert fields(read(released / name)) - fields(read(tmp_path / name)) == set()


@pytest.mark.parametrize("name", ["record_v1.jsonl", "record_v2.jsonl"])
def test_a_released_record_opens_whole(name, tmp_path):
    save_records(tmp_path / name, load_records(SAMPLES / name))
    released, today = (
        [json.loads(line) for line in (folder / name).read_text().splitlines()]
        for folder in (SAMPLES, tmp_path)
    )
    assert within(today, released) == released


def test_a_released_room_with_latecomers_is_saved_again_whole(tmp_path):
    released = SAMPLES / "rooms_v2"
    (room,) = Storage(shutil.copytree(released, tmp_path / "old")).load()
    with Storage(tmp_path / "new") as storage:
        storage.save(room)
    stored = read(released / "open/BCDF.json")
    again = read(tmp_path / "new/open/BCDF.json")
    assert load_rules(again.pop("rules")) == load_rules(stored.pop("rules"))
    assert within(again, stored) == stored
    assert (tmp_path / "new/BCDF-1.jsonl").read_text() == (released / "BCDF-1.jsonl").read_text()


def test_a_tournament_writes_every_field_and_column_of_each_version(tmp_path):
    options = ["--deals", 2, "--players", 3, "--workers", 1, "--out", tmp_path]
    kachuful("tournament", "heuristic", "random", *options)
    today = read(tmp_path / "tournament.json")
    for sample in ("tournament_v1", "edcf2f1/tournament", "tournament_v2"):
        assert fields(read(SAMPLES / sample / "tournament.json")) - fields(today) == set()
        for table in (SAMPLES / sample).glob("*.csv"):
            columns = list(rows(table)[0])
            assert list(rows(tmp_path / table.name)[0])[: len(columns)] == columns
    assert today["version"] == read(SAMPLES / "tournament_v2/tournament.json")["version"]
    assert "heuristic" in (tmp_path / "report.html").read_text()
