"""A sweep's variants, arithmetic and files. A stub trains; docs/sweeps.md runs the real thing."""

import csv
import json
import math
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PIL import Image

from commanding import kachuful
from extending import COUNTING, count_error
from kachuful_agents import evaluate, exploitability
from kachuful_app import reports
from kachuful_app.reports import sweep_csv, sweep_plot, sweep_table
from kachuful_train import judge, load_config, sweep
from kachuful_train.distributed import World
from kachuful_train.ppo import Parts
from kachuful_train.run import RESULT_SEED, describe_run, start_of
from kachuful_train.trainer import DivergedError
from playing import refused
from training import ROOT, tiny, untrained

VARY = {"ppo.optimizer": ["soap", "adam"], "ppo.clip": [0.3, 0.1]}
SMALL = "rules={players: 2, schedule: [2], suits: 2, ranks: 3}"


@pytest.fixture(autouse=True)
def trained(monkeypatch):
    """The configs trained. A margin is the seed, or under Adam twice that and 10.

    NashConv is a tenth of that. Playing to win wins 30%, and the decisions made are `ppo.hands`.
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
        if config.evaluation.exploitability != "none":
            exact = {"decisions": config.ppo.hands, "nash_conv": margin / 10}
            result |= {"exploitability": exact, "exploitability_curve": [exact]}
        (folder / "result.json").write_text(json.dumps(result))

    monkeypatch.setattr("kachuful_train.sweeping.running.train", train)
    monkeypatch.setattr(reports, "sweep_plot", lambda *_: b"")  # a picture takes a second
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
    assert trained[3] == load_config(
        "textbook", ["evaluation={baselines: heuristic, final_deals: 1000}"]
    )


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


def test_the_command_writes_intervals_over_seeds_and_goes_past_a_run_that_diverges(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(reports, "sweep_plot", sweep_plot)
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
    assert ElementTree.parse(tmp_path / "sweep.svg").getroot().tag.endswith("svg")
    assert (adam["rank"], diverged["rank"]) == ("1", "")
    assert (adam["budget"], adam["deals"]) == ("5000000", "1000")
    for fact in (
        "on 1,000 deals",
        "leaves out the luck of the deals",
        "Judged under standard rules, 4 players.",
        "5,000,000 decisions.",
    ):
        assert fact in printed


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
    _, win = csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines())
    assert [win[name] for name in ("lead_ci95", "gain_ci95")] == ["nan", "nan"]
    assert list(win)[-3:] == ["lead_seed_0", "lead_seed_1", "lead_seed_2"]
    assert (float(win["seed_2"]), float(win["lead_seed_2"])) == pytest.approx((2, 5))
    assert float(win["margin_ci95"]) == pytest.approx(2.484, abs=1e-3)


def test_a_sweep_that_logs_exploitability_ranks_the_least_exploitable_first(tmp_path):
    vary = {"ppo.optimizer": ["adam", "soap"]}
    variants = sweep("quick", tmp_path, vary, overrides=[SMALL, "evaluation.exploitability=mixed"])
    table = " ".join(sweep_table(variants).split())
    assert "adam | 2 | 1.2000 ± 0.4968 |" in table
    assert "soap | 1 | 0.1000 ± 0.2484 | +1.1000 ± 0.2484 |" in table
    assert "NashConv is of each bot's probabilities" in table


def test_a_sweep_goes_on_with_the_deals_and_points_that_it_began_with(trained, tmp_path):
    released = "evaluation={every: 5e5, early_points: 0, deals: 200, final_deals: 1000}"
    sweep("quick", tmp_path, overrides=[released], seeds=2)
    (variant,) = sweep("quick", tmp_path, seeds=3)
    assert (variant.deals, trained[2].evaluation) == (1000, trained[0].evaluation)
    for change in ("baselines=random", "final_deals=1001", "exploitability=mixed"):
        with refused("`kachuful judge` measures its runs again"):
            sweep("quick", tmp_path, overrides=[f"evaluation.{change}"])


def test_a_sweep_has_more_deals_than_quick_unless_they_were_chosen(tmp_path):
    def deals(config, out, *overrides):
        return sweep(config, tmp_path / out, overrides=overrides, seeds=2)[0].deals

    (tmp_path / "plain.yaml").write_text("extends: textbook")
    (tmp_path / "few.yaml").write_text("{extends: quick, evaluation: {final_deals: 400}}")
    assert deals(tmp_path / "plain.yaml", "a") == 1000
    assert deals(tmp_path / "few.yaml", "b") == 400
    assert deals("quick", "c", "evaluation.final_deals=400") == 400
    assert deals("quick", "c") == 400


def test_a_narrower_sweep_is_refused_so_that_no_run_drops_out(tmp_path):
    sweep("quick", tmp_path, {"ppo.clip": [0.3, 0.1]})
    for clips, seeds in (([0.3], 3), ([0.3, 0.1], 2)):
        with refused("would drop out of the sweep"):
            sweep("quick", tmp_path, {"ppo.clip": clips}, seeds=seeds)
    assert [len(each.seeds) for each in judge(tmp_path)] == [3, 3]


def test_curves_are_read_at_the_same_decisions_and_without_a_seed_that_diverged(tmp_path):
    (variant,) = sweep("quick", tmp_path)
    curves = (), ((0, 0), (10, 1)), ((0, 2), (20, 6))
    decisions, margins = replace(variant, curves=curves).aligned_curves()
    assert (decisions.tolist(), margins.tolist()) == ([0, 10], [[0, 1], [2, 4]])
    assert not variant.aligned_curves(exact=True)[1].size


@pytest.fixture
def finished(tmp_path):
    """A sweep of the small game, with a bot file in each run, the last unlike the others."""
    vary = {"ppo.optimizer": ["soap", "adam"]}
    for variant in sweep("quick", tmp_path, vary, overrides=[SMALL], seeds=2):
        for run in variant.runs:
            shutil.copy(ROOT / "tests/samples/bot_v1.onnx", run / "bot.onnx")
    shutil.copy(ROOT / "checkpoints/easy.onnx", variant.runs[1] / "bot.onnx")
    return tmp_path


def test_a_finished_sweep_is_judged_again_with_no_training_and_keeps_its_reports(finished, trained):
    kachuful("judge", finished)
    before = {path: path.read_bytes() for path in finished.rglob("*") if path.is_file()}
    options = "--reference", "random", "--by", "win", "--deals", 9, "rules.hook=false"
    printed = kachuful("judge", finished, *options)
    assert len(trained) == 4
    assert {path: path.read_bytes() for path in before} == before
    assert printed == (finished / "judged-2.md").read_text()
    assert "+10.00, +12.00" in (finished / "judged-1.md").read_text()

    rules = load_config({}, [SMALL, "rules.hook=false"]).base_rules
    runs = sorted(finished.glob("ppo.optimizer=adam/seed-*"))
    found = [evaluate(run, "random", rules, deals=9, seed=RESULT_SEED) for run in runs]
    assert ", ".join(f"{each.lead('win')[0]:+.2f}" for each in found) in printed
    assert "The lead over random is in wins per 100 matches, on 9 deals" in printed
    judged, learned = (line for line in printed.splitlines() if " under " in line)
    assert ("hook=false" in judged, "hook=false" in learned) == (True, False)


def test_any_sweep_of_a_small_game_can_be_judged_by_exploitability(finished):
    _, adam = judge(finished, by="exploitability", mixed=True, quiet=True)
    exact = [exploitability(run, adam.rules, mixed=True).nash_conv for run in adam.runs]
    assert list(adam.leads) == exact


def test_variants_of_other_rules_can_be_compared_under_the_same(tmp_path):
    vary = {"rules.hook": [True, False]}
    for variant in sweep("quick", tmp_path, vary, overrides=[SMALL], seeds=2):
        for run in variant.runs:
            shutil.copy(ROOT / "checkpoints/easy.onnx", run / "bot.onnx")
    assert "Judged under standard rules, 2 players" in sweep_table(judge(tmp_path))
    first, second = judge(tmp_path, overrides=["rules.hook=true"], deals=2, quiet=True)
    assert second.gain_over(first)[0] == 0
    assert "ranks=3 (rules.hook=false)." in sweep_table([first, second])


def test_a_sweep_with_no_listing_is_known_by_its_folders_if_all_its_runs_ended(finished):
    (finished / "sweep.json").unlink()
    adam, soap = judge(finished)
    assert (adam.name, adam.margins, soap.margins) == ("ppo.optimizer=adam", (10, 12), (0, 1))
    (adam.runs[0] / "result.json").unlink()
    with refused("seed-0: has not finished"):
        judge(finished)


def test_a_bad_judging_is_refused_and_writes_no_report(finished):
    faults = {
        "--by wins": 'did you mean "win"?',
        "--mixed": "kinds of exploitability",
        "--by exploitability --deals 5": "takes no reference or deals",
        "--by exploitability --reference random": "takes no reference or deals",
        "--deals 1": "deals must be a whole number from 2",
        "--reference nobody": '"nobody" is unknown',
        "decisions=5": "only the rules can be changed",
        "--by exploitability rules=standard": "too large for exact results",
    }
    for arguments, message in faults.items():
        assert message in kachuful("judge", finished, *arguments.split())
    assert "holds no finished sweep" in kachuful("judge", finished / "nowhere")
    (finished / "ppo.optimizer=adam/seed-0/bot.onnx").unlink()
    assert "has lost its bot.onnx" in kachuful("judge", finished, "--deals", 2)
    (finished / "ppo.optimizer=soap/seed-0/result.json").unlink()
    assert "has no result for its bot.onnx" in kachuful("judge", finished)
    (finished / "sweep.json").write_text("[]")
    assert "sweep.json: is damaged" in kachuful("judge", finished)
    assert not list(finished.glob("judged*"))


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
        ("evaluation.exploitability=mixed", "too large for exact results"),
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
