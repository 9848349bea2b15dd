"""A run's curves start before any learning, show the rise, and can hold exact exploitability."""

import itertools
import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from commanding import kachuful
from kachuful_agents import evaluate, exploitability
from kachuful_train import load_config, train
from kachuful_train.distributed import World
from kachuful_train.learner import PpoLearner
from kachuful_train.models import ModelBot
from kachuful_train.run import Checkpoint, read_result
from kachuful_train.run.measuring import CURVE_SEED
from kachuful_train.sb3 import load_sb3_config, train_sb3
from playing import refused
from training import TINY, learn, same_state, tiny

SMALL = "rules={players: 2, schedule: [2], suits: 2, ranks: 3}", "ppo.hands=16", "decisions=500"
MEASURED = "evaluation={every: 400, early_points: 2, exploitability: mixed}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured")
    printed = kachuful("train", "--config", "quick", "--out", folder, *TINY, *SMALL, MEASURED)
    assert f"mixed: NashConv {read_result(folder).nash_conv:.6f}" in " ".join(printed.split())
    return folder


def test_points_lie_at_both_ends_and_after_each_update_that_passes_an_early_or_a_usual_one(run):
    ends = [each.step for each in EventAccumulator(str(run)).Reload().Scalars("train/loss")]
    due = [next(end for end in ends if end >= point) for point in (44, 133, 400, 500)]
    result = read_result(run)
    assert len(ends) > 2 * len(due)
    for curve in (result.curve, result.exploitability_curve):
        assert [decisions for decisions, _ in curve] == [0, *due]


def test_measuring_changes_nothing_that_is_learned(run, tmp_path):
    learn(tiny(*SMALL, "evaluation.baselines=[]"), tmp_path)
    assert same_state(run, tmp_path)


def test_the_first_point_is_of_the_untrained_network(run):
    config = tiny(*SMALL)
    untrained = PpoLearner(config, World()).bot()
    margin = evaluate(untrained, "heuristic", config.base_rules, deals=2, seed=CURVE_SEED).margin
    nash_conv = exploitability(untrained, config.base_rules, mixed=True).nash_conv
    result = read_result(run)
    assert result.curve[0] == (0, margin)
    assert result.exploitability_curve[0] == (0, pytest.approx(nash_conv))


def test_the_exploitability_that_is_logged_is_that_of_the_bot_file(run):
    mixed = exploitability(run, tiny(*SMALL).base_rules, mixed=True).nash_conv
    logged = EventAccumulator(str(run)).Reload().Scalars("exploitability/mixed")
    assert json.loads((run / "result.json").read_text())["exploitability"]["nash_conv"] == mixed
    assert logged[-1].value == pytest.approx(mixed, abs=1e-3)


def test_under_init_the_first_point_is_of_those_weights_and_resuming_keeps_it(run, tmp_path):
    settings = *SMALL, f"init={run}", "evaluation.exploitability=greedy"
    learn(tiny(*settings, "decisions=1"), tmp_path)
    learn(tiny(*settings, "decisions=100"), tmp_path, resume=True)
    first, *later = Checkpoint.load(tmp_path).progress.exploitability_curve
    greedy = exploitability(ModelBot(Checkpoint.load(run).model()), tiny(*SMALL).base_rules)
    assert (first["decisions"], first["mixed"]) == (0, False)
    assert first["nash_conv"] == pytest.approx(greedy.nash_conv)
    assert greedy.nash_conv != pytest.approx(read_result(run).nash_conv)
    assert [point["decisions"] > 0 for point in later] == [True, True]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("{}", "the game is too large"),
        ("{max_hand: 2, players: 2, ranks: 2}", "this needs a match"),
    ],
)
def test_exploitability_in_an_unfit_game_is_refused_before_any_work(tmp_path, rules, message):
    settings = [f"rules={rules}", "evaluation.exploitability=mixed"]
    with refused(f"evaluation.exploitability: {message}"):
        train(tiny(*settings), tmp_path / "run")
    with refused(f"evaluation.exploitability: {message}"):
        train_sb3(load_sb3_config("sb3", settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_quick_spaces_its_points_geometrically_and_is_measured_against_reference():
    config = load_config("quick")
    points = [config.decisions, *config.evaluation.early_decisions]
    assert {round(later / earlier, 3) for later, earlier in itertools.pairwise(points)} == {3}
    assert points[-1] < 100_000
    assert config.evaluation.baselines == ("heuristic", "reference")
