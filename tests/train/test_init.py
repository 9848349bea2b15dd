"""A run from a bot begins as that very bot, keeps its goal, and is judged like against like."""

import json
import shutil
from pathlib import Path

import pytest

from commanding import kachuful
from kachuful_agents import load_bot
from kachuful_agents.bots import shipped_file
from kachuful_train import exploit, export, load_config, train
from kachuful_train.ppo import Parts
from kachuful_train.run import Checkpoint, start_of
from playing import refused
from training import BRIEF, ROOT, tiny, untrained

NO_LEARNING = [*BRIEF, "decisions=1", "ppo.learning_rate=0", "evaluation.final_deals=10"]


def begun(*overrides):
    return start_of(load_config("quick", overrides), None, Parts()).config


def test_a_run_from_a_bot_keeps_its_goal_unless_told_otherwise():
    assert begun("init=champion").reward == "win"
    assert begun("init=champion", "reward=margin").reward == "margin"
    assert begun(f"init={ROOT / 'tests/samples/run_v1'}").reward == "margin"


def test_a_run_from_a_bot_is_gentle_unless_told_otherwise():
    fresh, gentle = begun().ppo, begun("init=champion").ppo
    assert gentle.learning_rate.start < fresh.learning_rate.start / 50
    assert gentle.entropy.start < fresh.entropy.start / 10
    told = begun("init=champion", "ppo.learning_rate=0.1", "ppo.entropy.hold=0.5").ppo
    assert (told.learning_rate.end, told.entropy.start) == (0.1, gentle.entropy.start)


def test_a_shipped_configs_schedules_give_way_to_the_gentle_ones_but_a_users_do_not(tmp_path):
    gentle = begun("init=champion").ppo
    for name in ("gpu", "reference", "champion"):
        for stage in load_config(name, ["init=champion"]).staged():
            assert stage.ppo.learning_rate == gentle.learning_rate
            assert stage.ppo.entropy == gentle.entropy
    for own_init in ([], ["init=builtin:reference"]):
        assert load_config("champion", own_init).ppo.learning_rate.start == 4e-4
    assert load_config("gpu").ppo.learning_rate.start == 2.5e-3
    (tmp_path / "mine.yaml").write_text("extends: gpu\ninit: champion\nppo: {entropy: 0.5}")
    mine = load_config(tmp_path / "mine.yaml").ppo
    assert (mine.learning_rate, mine.entropy.start) == (gentle.learning_rate, 0.5)


@pytest.mark.parametrize("name", ["easy", "builtin:medium", "master:4", "heuristic"])
def test_a_built_in_bot_without_weights_is_named_as_such(name):
    with refused("this built-in bot has no checkpoint"):
        begun(f"init={name}")


def test_the_default_run_from_the_champion_ends_no_worse_than_it_began(tmp_path):
    sizes = ["decisions=3e4", "evaluation={baselines: [], final_deals: 60}", "workers=1"]
    config = load_config("quick", ["init=champion", *sizes])
    result = train(config, tmp_path, quiet=True).against_start
    assert result.margin > -2


@pytest.mark.parametrize(
    ("overrides", "unit"), [([], "wins per 100 matches"), (["reward=margin"], "points per match")]
)
def test_with_no_learning_a_run_from_the_champion_is_level(tmp_path, overrides, unit):
    settings = ["init=champion", "rules.players=5", "evaluation.baselines=champion", *overrides]
    printed = kachuful("train", "--config", "quick", "--out", tmp_path, *NO_LEARNING, *settings)
    lines = " ".join(printed.split()).split("bot.onnx against ")
    assert lines[1].startswith("champion: ")
    assert "wins per 100 matches" in lines[1]  # as the champion gives up points to win
    assert lines[2].startswith("the bot it began as: +0.00")
    assert f"{unit} (level)" in lines[2]
    assert json.loads((tmp_path / "result.json").read_text())["against_start"]["margin"] == 0


@pytest.mark.parametrize("setting", ["trunk_width=96", "centred=false", "stakes=false"])
def test_a_network_setting_that_the_weights_do_not_have_is_refused(setting):
    with refused(f"network.{setting.partition('=')[0]}: can't be"):
        begun("init=champion", f"network.{setting}")


def test_network_settings_that_agree_with_the_weights_or_add_stakes_are_obeyed(tmp_path):
    assert begun("init=champion", "network.trunk_width=192").network.blocks == 2
    assert begun("init=reference", "network.least_chance=0.1").network.least_chance == 0.1
    untrained(tiny(), tmp_path)
    for setting in ("network.stakes=true", "reward=win"):
        network = begun(f"init={tmp_path}", setting).network
        assert (network.stakes, network.trunk_width) == (True, 16)


@pytest.fixture
def own_champion(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(ROOT / "tests/samples/run_v1", Path("champion"))


def test_a_folder_called_champion_is_never_taken_for_ours(own_champion):
    for source in ("./champion", Path("champion")):
        assert Checkpoint.load(source).config.network.trunk_width == 4
    assert begun("init=./champion").network.trunk_width == 4
    assert begun("init=builtin:champion").network.trunk_width == 192

    (own_champion / "bot.onnx").write_text("mine")
    assert "write ./champion for yours" in kachuful("export", "champion", "--force")
    assert (own_champion / "bot.onnx").read_text() == "mine"
    kachuful("export", "./champion", "--force")
    assert load_bot("./champion").metadata.origin["decisions"] < 1000
    with refused("write ./champion for yours"):
        begun("init=champion")


def test_a_folder_called_easy_is_never_taken_for_ours(own_champion):
    own_champion.rename("easy")
    with refused("write ./easy for yours"):
        export("easy", "out.onnx")


def test_exploit_begins_from_the_champion_whatever_lies_beside_the_bot(own_champion):
    shutil.copy(shipped_file("champion.onnx"), own_champion / "bot.onnx")
    result = exploit(own_champion, deals=2, by="win", overrides=[*BRIEF, "decisions=1"], quiet=True)
    assert (result.bot, result.init) == ("./champion", "builtin:champion")


def test_a_learner_that_ends_behind_leaves_the_lower_bound_at_0(own_champion):
    options = "--init", "./champion", "--deals", "4", *BRIEF, "decisions=1"
    printed = kachuful("exploit", "heuristic", *options)
    assert ": +0.00 points per match, by copying the bot; the learner ended at -" in printed
