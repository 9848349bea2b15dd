"""A sweep's variants, arithmetic and files. A stub trains; docs/sweeps.md runs the real thing."""

import csv
import json
import math
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from commanding import kachuful
from extending import COUNTING, count_error
from kachuful_app.reports import sweep_csv, sweep_table
from kachuful_train import load_config, sweep, sweeping
from kachuful_train.distributed import World
from kachuful_train.ppo import Parts
from kachuful_train.run import describe_run, start_of
from kachuful_train.trainer import DivergedError
from playing import refused
from training import ROOT, tiny, untrained

VARY = {"ppo.optimizer": ["soap", "adam"], "ppo.clip": [0.3, 0.1]}


@pytest.fixture(autouse=True)
def trained(monkeypatch):
    """The configs trained. A margin is the seed, or under Adam twice that and 10.

    Playing to win wins 30% of matches, and the decisions made are `ppo.hands`.
    """
    configs = []

    def train(config, folder, resume_or_start, on_metrics, quiet, **parts):
        folder.mkdir(parents=True, exist_ok=True)
        describe_run(
            folder, config, World(), digest=start_of(config, None, Parts(**parts)).digest()
        )
        if config.ppo.clip == 9:
            raise DivergedError("the loss turned NaN")
        configs.append(config)
        if on_metrics:
            on_metrics(parts)
        margin = 2 * config.seed + 10 if config.ppo.optimizer == "adam" else config.seed
        point = {"decisions": config.ppo.hands, "margin": margin, "matches": 8}
        point["win_share"] = 0.3 if config.plays_to_win else 0.25
        result = {"version": 1, "curve": [point], "evaluations": [point]} | point
        (folder / "result.json").write_text(json.dumps(result))

    monkeypatch.setattr(sweeping, "train", train)
    return configs


def test_a_grid_trains_every_combination_from_every_seed_against_one_reference(trained, tmp_path):
    found = sweep("quick", tmp_path, VARY, overrides=["seed=5"], seeds=2, reference="random")
    assert [(c.seed, c.ppo.optimizer, c.ppo.clip) for c in trained] == [
        (seed, name, clip) for seed in (5, 6) for name in ("soap", "adam") for clip in (0.3, 0.1)
    ]
    assert {config.evaluation.baselines for config in trained} == {("random",)}
    assert (found[3].name, found[3].margins) == ("ppo.optimizer=adam ppo.clip=0.1", (20, 22))
    assert load_config(found[3].runs[1] / "config.yaml") == trained[-1]


def test_alone_changes_one_thing_at_a_time_and_leaves_other_configs_as_they_are(trained, tmp_path):
    found = sweep(["quick", "textbook"], tmp_path, VARY, alone=True)
    names = ["quick", "ppo.optimizer=adam", "ppo.clip=0.1", "textbook"]
    assert [each.name for each in found] == names
    assert trained[3] == load_config("textbook")


def test_a_sweep_goes_on_without_repeating_a_run_and_never_mixes_two_configs(trained, tmp_path):
    first = sweep("quick", tmp_path, seeds=2)
    (first[0].runs[1] / "result.json").unlink()
    sweep("quick", tmp_path, seeds=3, overrides=["workers=1"])
    assert [config.seed for config in trained] == [0, 1, 1, 2]
    with refused("began with another `decisions`"):
        sweep("quick", tmp_path, overrides=["decisions=5"])
    (first[0].runs[1] / "result.json").write_text("{}")
    with refused("remove it to measure again"):
        sweep("quick", tmp_path)


def test_any_value_gets_a_folder_of_its_own_inside_the_sweeps(tmp_path, monkeypatch):
    names, out = ["../a", "../A", ".._a", "x" * 200], tmp_path / "out"
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name in names:
        shutil.copy(ROOT / "tests/samples/run_v1/checkpoint.safetensors", name)
    found = sweep("quick", out, {"init": names}, seeds=2)
    assert {each.runs[0].parent.parent for each in found} == {out}
    assert len({str(each.runs[0]).lower() for each in found}) == 4


def test_the_command_writes_intervals_over_seeds_and_goes_past_a_run_that_diverges(tmp_path):
    vary = "--alone", "--vary", "ppo.optimizer=adam", "--vary", "ppo.clip=9"
    printed = kachuful("sweep", "--config", "quick", *vary, "--out", tmp_path)
    assert printed == (tmp_path / "sweep.md").read_text()
    # Student's t for three samples is 4.303, and their deviations are 1, 2 and 1.
    assert "| +1.00 ± 2.48 " in printed
    assert "| +12.00 ± 4.97 | +11.00 ± 2.48 " in printed
    assert "diverged, diverged, diverged" in printed
    _, adam, diverged = csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines())
    assert [float(adam[name]) for name in ("margin", "gain", "seed_2")] == [12, 11, 14]
    assert math.isnan(float(diverged["margin"]))
    with Image.open(tmp_path / "sweep.png") as picture:
        assert picture.format == "PNG"


def test_a_sweep_goes_on_only_with_the_reference_that_it_began_with(tmp_path):
    reference = shutil.copy(ROOT / "tests/samples/bot_v1.onnx", tmp_path / "reference.onnx")
    sweep("quick", tmp_path / "out", {"ppo.clip": [0.3]}, seeds=2, reference=reference)
    shutil.copy(ROOT / "checkpoints/easy.onnx", reference)
    with refused("reference.onnx` is not what it was"):
        sweep("quick", tmp_path / "out", {"ppo.clip": [0.3, 0.3001]}, seeds=2, reference=reference)


def test_every_run_gets_the_users_parts_and_a_sweep_goes_on_only_with_those(trained, tmp_path):
    vary, told = {"ppo.loss_weights.count": [0, 2]}, []
    sweep("quick", tmp_path, vary, seeds=2, on_metrics=told.append, **COUNTING)
    assert [config.ppo.loss_weights["count"].start for config in trained] == [0, 2, 0, 2]
    assert told == [COUNTING | {"reward": None}] * 4
    doubled = {"losses": {"count": lambda batch: 2 * count_error(batch)}}
    with refused("its loss `count` is not what it was"):
        sweep("quick", tmp_path, vary, seeds=2, **COUNTING | doubled)


def test_a_reward_function_goes_to_the_variants_that_ask_for_it_or_else_to_all(trained, tmp_path):
    options = {"seeds": 2, "reward": lambda bids, *_: bids}
    sweep("quick", tmp_path / "some", {"reward": ["margin", "function"]}, **options)
    sweep("quick", tmp_path / "all", **options)
    assert [config.reward for config in trained] == ["margin", "function"] * 2 + ["function"] * 2
    with refused("would replace the rewards that the variants differ in"):
        sweep("quick", tmp_path / "none", {"reward": ["margin", "points"]}, **options)


def test_a_setting_need_take_effect_only_in_some_variants(trained, tmp_path):
    vary = {"opponents.snapshot_share": [0, 0.3]}
    sweep("quick", tmp_path, vary, overrides=["opponents.snapshot_every=9"], seeds=2)
    assert [config.opponents.snapshot_every for config in trained[:2]] == [1_000_000, 9]


def test_a_sweep_in_which_a_variant_plays_to_win_is_judged_by_wins(tmp_path):
    printed = kachuful(
        "sweep", "--config", "quick", "--vary", "reward=margin,win", "--out", tmp_path
    )
    assert "| +5.00 on every seed | +5.00 on every seed " in printed
    assert "is in wins per 100 matches" in printed


@pytest.mark.parametrize(
    ("key", "values", "reason"),
    [("rules.players", [4, 5], "other rules"), ("ppo.hands", [2310, 20263], "unequal decisions")],
)
def test_no_gain_is_given_between_unlike_variants(tmp_path, key, values, reason):
    first, second = variants = sweep("quick", tmp_path, {key: values}, seeds=2)
    with refused(reason):
        second.gain_over(first)
    assert f"| none: {reason} " in sweep_table(variants)
    assert f"| {second.decisions[0]:,} " in sweep_table(variants)
    assert math.isnan(float(list(csv.DictReader(sweep_csv(variants).splitlines()))[1]["gain"]))


def test_a_lead_in_wins_stays_within_what_a_share_can_be(tmp_path):
    (variant,) = sweep("quick", tmp_path, overrides=["reward=win"], seeds=2)
    poor = replace(variant, wins=(-24.58, -19.38))
    low, high = poor.lead_interval
    assert -25 <= low < poor.lead < high <= 75
    assert f"| -21.98 ({low:+.2f} to {high:+.2f}) " in sweep_table([poor])


def test_variants_that_end_with_the_same_weights_are_no_finding(tmp_path):
    variants = sweep("quick", tmp_path, {"ppo.max_gradient_norm": [1, 1000, 2000]}, seeds=2)
    for variant, blocks in zip(variants, (0, 1, 1), strict=True):
        for run in variant.runs:
            untrained(tiny(f"network.blocks={blocks}"), run)
    assert sweep_table(variants).count("the setting had no effect") == 1
    assert "| none: the setting had no effect " in sweep_table(variants[1:])


def test_a_value_may_hold_commas_within_brackets(trained, tmp_path):
    kachuful("sweep", "--config", "quick", "--vary", "rules.schedule=[1, 2],[3]", "--out", tmp_path)
    assert [list(config.base_rules.hand_sizes) for config in trained[:2]] == [[1, 2], [3]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--vary ppo.optimizer", "is written section.key=A,B"),
        ("--vary ppo.optimizer=", "needs a list of values"),
        ("--vary ppo.optimizer=soap,adm", 'did you mean "adam"?'),
        ("--vary ppo.clip=1 --vary ppo.clip=2", "is given twice"),
        ("--vary seed=1,2", "can't be varied"),
        ("--vary reward=margin,function", "needs that function"),
        ("--vary opponents.bots=random,nobody opponents.bot_share=1", '"nobody" is unknown'),
        ("--vary init=champion,nowhere", "nowhere: can't be read"),
        ("--vary network.centred=true,false init=champion", "network.centred: can't be false"),
        ("--vary ppo.playouts=6,0 network.critic=view", "ppo.playouts can't take effect"),
        ("--vary opponents.snapshot_share=0,0.3 decisions=1e5", "snapshot_share can't take effect"),
        ("--vary ppo.clip=1,2 opponents.snapshots=2", "opponents.snapshots: can't take effect"),
        ("--seeds 1", "seeds must be a whole number from 2"),
        ("--seeds 600 --vary ppo.clip=1,2", "at most 1,000 runs"),
        ("evaluation.baselines=[]", "name a reference"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(tmp_path, arguments, message):
    assert message in kachuful("sweep", "--config", "quick", "--out", tmp_path, *arguments.split())
    assert not list(tmp_path.iterdir())


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "sweep.csv").write_text("mine")
    assert "already exists" in kachuful("sweep", "--config", "quick", "--out", tmp_path)
