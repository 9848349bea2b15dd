"""The examples and the learning benchmark do what they say, with tiny budgets."""

import json
import re
import runpy
import sys

import pytest
import torch
from PIL import Image

from kachuful_agents import evaluate, load_bot
from kachuful_env import Match
from kachuful_train.run import Checkpoint
from training import BRIEF, ROOT, TINY


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a script in an empty folder, and return what it prints."""

    def run_script(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        runpy.run_path(str(ROOT / script), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run_script


def margins(printed):
    return {name: float(margin) for name, margin in re.findall(r"against (\S+): (\S+) ±", printed)}


def stored_margins(folder):
    """A run's final margins, rounded as the examples print them."""
    evaluations = json.loads((folder / "result.json").read_text())["evaluations"]
    return {each["opponent"]: round(each["margin"], 1) for each in evaluations}


def write_result(folder, **changes):
    point = {"decisions": 9, "seconds": 90, "opponent": "heuristic", "margin": 2, "margin_ci95": 1}
    result = {"version": 1, "workers": 1, "decisions": 9, "seconds": 90}
    folder.mkdir()
    (folder / "result.json").write_text(
        json.dumps(result | {"curve": [point], "evaluations": [point | {"deals": 4}]} | changes)
    )


def test_a_network_trained_through_the_aec_loop_beats_random_play(run):
    printed = run("examples/own_training.py", "--matches", "60", "--deals", "30", "--out", "a.onnx")
    assert margins(printed)["random"] > 5
    assert margins(printed)["heuristic"] < margins(printed)["random"]
    assert load_bot("a.onnx").metadata.requires["players"] == [4]


def test_the_training_example_never_overwrites_a_bot(run, tmp_path, capsys):
    (tmp_path / "own_training.onnx").write_text("mine")
    with pytest.raises(SystemExit):
        run("examples/own_training.py", "--matches", "1", "--deals", "2")
    assert "own_training.onnx exists" in capsys.readouterr().err
    assert (tmp_path / "own_training.onnx").read_text() == "mine"


def test_a_clone_learns_its_teachers_choices_and_beats_random_play(run):
    sizes = ["--matches", "100", "--epochs", "3", "--deals", "20"]
    printed = run("examples/clone.py", "heuristic", *sizes)
    agreements = [float(each) for each in re.findall(r"agrees in (\S+)%", printed)]
    assert agreements[-1] > max(agreements[0], 50)
    assert margins(printed)["random"] > 5


def test_the_bot_written_by_hand_beats_random_play(run):
    found = margins(run("examples/own_bot.py", "--deals", "10"))
    assert found.keys() == {"random", "heuristic", "champion"}
    assert found["random"] > 5
    assert found["champion"] < 0


def test_our_trainer_trains_the_network_that_it_is_given(run, tmp_path):
    found = margins(run("examples/own_network.py", "--out", "mine", *TINY))
    assert found == stored_margins(tmp_path / "mine")
    assert "heuristic" in found
    view = Match(seed=0).view()
    assert load_bot("mine").move(view).bid in view.legal_moves
    assert "model.network.embed.0.weight" in Checkpoint.load("mine").tensors


def test_a_transformer_with_tied_weights_and_index_add_trains_and_exports(run, tmp_path):
    printed = run("examples/transformer.py", "--out", "mine", *TINY, "decisions=1")
    assert margins(printed) == stored_margins(tmp_path / "mine")
    assert "does not match its checksum" in printed
    weights = Checkpoint.load("mine").part("model.network")
    assert weights["bid_score.weight"].equal(weights["card_score.weight"])


def test_our_trainer_learns_from_a_function_and_reports_each_update(run, tmp_path):
    printed = run("examples/own_reward.py", "--out", "mine", *TINY, "decisions=1")
    stored = Checkpoint.load("mine")
    assert margins(printed) == stored_margins(tmp_path / "mine")
    assert printed.startswith(f"{stored.progress.decisions:,} decisions: ")
    assert stored.config.reward == "function"


def test_a_head_learns_to_guess_the_rivals_cards(run):
    settings = [*TINY, "ppo.minibatches=8", "ppo.learning_rate=0.02"]
    printed = run("examples/rivals_cards.py", "--out", "mine", *settings)
    errors = [float(error) for error in re.findall(r"the error is (\S+)", printed)]
    assert errors[-1] < errors[0] * 0.75
    assert load_bot("mine").metadata.origin["network"] == "Guesser"


def test_the_kl_penalty_draws_the_policy_to_the_frozen_one(run):
    pace = ["decisions=3000", "ppo={minibatches: 8, learning_rate: 0.02, loss_weights: {kl: 5}}"]
    printed = run("examples/kl_penalty.py", "--out", "mine", *TINY, *pace, "rules.schedule=[1]")
    divergences = [float(each) for each in re.findall(r"the divergence is (\S+)", printed)]
    assert divergences[-1] < divergences[0] / 2


def test_the_ablation_prints_each_switchs_gain_over_the_whole_method(run, monkeypatch):
    def train(config, folder, **_):
        folder.parent.mkdir(parents=True, exist_ok=True)
        margin = config.ppo.playouts + 10 * (config.network.critic == "deal")
        margin *= config.seed
        write_result(folder, evaluations=[{"margin": margin, "win_share": 0.25, "matches": 8}])

    monkeypatch.setattr("kachuful_train.sweeping.running.train", train)
    assert run("examples/ablation.py").splitlines() == [
        "against heuristic: +16.0 ± 39.7",
        "ppo.playouts=0 gains -6.0 ± 14.9",
        "network.critic=view gains -10.0 ± 24.8",
    ]


def test_the_exploitability_study_plots_each_entropy_beside_cfr(run, monkeypatch):
    def train(config, folder, **_):
        assert config.evaluation.exploitability == "mixed"
        folder.parent.mkdir(parents=True, exist_ok=True)
        point = {"decisions": 9, "nash_conv": config.ppo.entropy.end * (1 + config.seed)}
        exact = {"exploitability": point, "exploitability_curve": [point | {"decisions": 0}, point]}
        write_result(folder, evaluations=[{"margin": 0, "win_share": 0.5, "matches": 8}], **exact)

    monkeypatch.setattr("kachuful_train.sweeping.running.train", train)
    *_, ppo, cfr = run("examples/studies/exploitability.py", "rules.ranks=2").splitlines()
    assert ppo == "PPO, entropy 0.25: 0.500 ± 0.621"
    assert 0 <= float(cfr.split()[-1]) < 0.001
    with Image.open("runs/exploitability/exploitability.png") as picture:
        assert picture.format == "PNG"


def test_the_belief_study_plots_each_weights_gain_over_none(run, monkeypatch):
    def train(config, folder, network, losses, **_):
        assert (network.__name__, list(losses)) == ("Guesser", ["cards"])
        folder.parent.mkdir(parents=True, exist_ok=True)
        margin = config.seed * (1 + config.ppo.loss_weights["cards"].end)
        write_result(folder, evaluations=[{"margin": margin, "win_share": 0.25, "matches": 8}])

    monkeypatch.setattr("kachuful_train.sweeping.running.train", train)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert run("examples/studies/belief.py", *TINY).splitlines() == [
        "against heuristic: +1.00 ± 2.48",
        "ppo.loss_weights.cards=1 gains +1.00 ± 2.48",
        "ppo.loss_weights.cards=10 gains +10.00 ± 24.84",
    ]
    with Image.open("runs/belief/belief.png") as picture:
        assert picture.format == "PNG"


def test_the_house_rule_run_starts_from_the_champion(run):
    found = margins(run("examples/house_rule.py", *BRIEF, "decisions=1", "ppo.learning_rate=0"))
    assert found == {"champion": 0}
    config = Checkpoint.load("runs/house_rule").config
    assert config.network == Checkpoint.load("champion").config.network
    assert (config.base_rules.scoring.made, config.base_rules.scoring.per_miss) == (5, 3)
    assert load_bot("runs/house_rule").metadata.trained_on["hook"] == [False]


def test_the_learning_benchmark_plots_runs_that_exist(run, tmp_path):
    write_result(tmp_path / "a")
    write_result(tmp_path / "b", seconds=120)
    printed = run("benchmarks/learning.py", "--ours", "a", "--sb3", "b", "--out", "plot.png")
    assert "| 9 | 1.5 | +2.0 ± 1.0 |" in printed
    assert "| SB3 MaskablePPO | 9 | 2.0 | +2.0 ± 1.0 | 4 |" in printed
    with Image.open("plot.png") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"curve": []}, "not measured against heuristic"), ({"version": 2}, "is newer")],
)
def test_the_learning_benchmark_refuses_a_run_it_cannot_plot(run, tmp_path, changes, message):
    write_result(tmp_path / "a", **changes)
    with pytest.raises(SystemExit, match=message):
        run("benchmarks/learning.py", "--ours", "a", "--sb3", "a", "--out", "plot.png")


def test_a_recurrent_policy_trained_by_self_play_beats_random_play(run):
    printed = run("examples/recurrent.py", "--updates", "25", "--max-hand", "2", "--deals", "40")
    assert margins(printed)["random"] > 2


def test_the_adaptation_study_plots_and_prints_the_gain_against_both_pools(run):
    budget = "--training-deals", "2", "--updates", "1", "--deals", "2"
    printed = run("examples/studies/adaptation.py", *budget)
    pools = re.findall(r"(\S+) rivals, hands 9 to 16: memory gains [+-]\d", printed)
    assert pools == ["training", "held-out"]
    with Image.open("adaptation.png") as picture:
        assert picture.format == "PNG"
    with pytest.raises(SystemExit, match="2"):  # the picture is there now
        run("examples/studies/adaptation.py", *budget)


def test_the_studys_agent_gains_by_its_memory_against_a_rival_that_it_never_met():
    study = runpy.run_path(str(ROOT / "examples/studies/adaptation.py"))
    torch.manual_seed(0)
    networks = study["train"]([study["Rival"](first) for first in range(0, 13, 2)], 60, 500, 1)
    adaptive, control = (
        evaluate(study["Agent"](network), study["Rival"](7), study["RULES"], deals=40)
        for network in networks
    )
    assert (adaptive.deal_hand_margins - control.deal_hand_margins)[:, 8:].mean() > 0.25


def test_the_search_written_by_hand_gains_over_the_bot_that_plays_for_it(run):
    printed = run("examples/own_search.py", "random", "--samples", "16", "--deals", "3")
    assert margins(printed)["random"] > 5


def test_the_search_benchmark_prints_a_row_for_each_size_of_hand(run):
    printed = run("benchmarks/search.py", "moves", "--bot", "search:random:8", "--moves", "3")
    rows = re.findall(r"\| (.+ cards) \| 3 \|(?: \d+ ms \|){3}", printed)
    assert rows == ["1 to 7 cards", "13 cards"]
