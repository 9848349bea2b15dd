"""A run learns, repeats, resumes, and loses nothing."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kachuful_agents import Bot, evaluate, load_bot
from kachuful_env import BatchEnv
from kachuful_train import exploit, export, load_config, train, trainer
from kachuful_train.distributed import World
from kachuful_train.exporting.graph import load_policy
from kachuful_train.learner import PpoLearner
from kachuful_train.run import Checkpoint, read_result
from kachuful_train.run import folder as run_folder
from playing import refused
from remembering import DIARIST
from training import BRIEF, ROOT, learn, same_state, tiny

LEAGUE = (
    "opponents={bots: [heuristic, random], bot_share: 0.3, snapshot_share: 0.3, snapshot_every: 1}",
    "mix=[{vary: {players: [2, 5], trumps: [none, turn_up]}}]",
    "checkpoint_every=1",
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    train(tiny(*LEAGUE), folder, quiet=True)
    return folder


def on_update(monkeypatch, number, action):
    """Do something to the learner just before one of its updates."""
    original = PpoLearner.update

    def update(learner):
        if learner.progress.updates == number:
            action(learner)
        return original(learner)

    monkeypatch.setattr(PpoLearner, "update", update)


class AlwaysBidOne(Bot):
    """Bids 1 where it may, and plays like the heuristic."""

    def act(self, views):
        moves = load_bot("heuristic").act(views)
        return np.where(views.bidding & views.legal()[:, 1], 1, moves)


def test_a_short_run_learns_to_beat_always_bidding_one(tmp_path):
    settings = ["decisions=8e4", "ppo.hands=512", "ppo.minibatches=8", "workers=1"]
    config = load_config("quick", [*settings, "evaluation.baselines=[]"])
    result = evaluate(train(config, tmp_path, quiet=True).bot, AlwaysBidOne(), deals=200)
    assert result.margin - result.margin_ci95 > 3


def test_the_folder_holds_all_that_it_takes_to_repeat_and_judge_the_run(run):
    assert load_config(run / "config.yaml") == tiny(*LEAGUE)
    facts = json.loads((run / "run.json").read_text())
    assert (facts["seed"], facts["libraries"]["numpy"]) == (0, np.__version__)
    assert (
        json.loads((run / "result.json").read_text())["evaluations"][0]["opponent"] == "heuristic"
    )
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    logged = set(EventAccumulator(str(run)).Reload().Tags()["scalars"])
    assert {"train/entropy", "train/kl", "train/value_loss", "margin/heuristic"} <= logged
    manual = (ROOT / "docs/training.md").read_text()
    assert all(f"`{tag}`" in manual for tag in logged if tag.startswith("train/"))


def test_a_run_stopped_after_two_updates_resumes_bit_for_bit(run, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        on_update(patch, 2, lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            learn(tiny(*LEAGUE), tmp_path)
    stopped = Checkpoint.load(tmp_path)
    assert stopped.progress.updates == 2 <= Checkpoint.load(run).progress.updates - 2
    assert stopped.part("snapshot1")
    learn(tiny(*LEAGUE), tmp_path, resume=True)
    assert same_state(run, tmp_path)


def test_a_checkpoint_that_lacks_part_of_the_optimizers_state_is_called_damaged(run):
    stored = Checkpoint.load(run)
    del stored.tensors["optimizer.network.seat.weight.basis0"]
    with refused("the checkpoint's optimizer state is damaged"):
        PpoLearner(stored.config, World()).restore(stored)


def test_a_bots_origin_counts_the_training_of_the_weights_that_it_began_from(run, tmp_path):
    learn(tiny(f"init={run}"), tmp_path)
    origin = load_policy(tmp_path)[2].origin
    spent = [Checkpoint.load(folder).progress.decisions for folder in (run, tmp_path)]
    assert origin["decisions"] == sum(spent)


def test_another_seed_gives_other_weights(run, tmp_path):
    learn(tiny(*LEAGUE, "seed=1"), tmp_path)
    assert not same_state(run, tmp_path)


def test_a_full_disk_keeps_the_last_checkpoint_to_resume_from(run, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        on_update(patch, 2, lambda _: patch.setattr(os, "fsync", full))
        with refused("checkpoint.safetensors: can't be written: No space left on device"):
            learn(tiny(*LEAGUE), tmp_path)
    assert not list(tmp_path.glob("*partial"))
    learn(tiny(*LEAGUE), tmp_path, resume=True)
    assert same_state(run, tmp_path)


@pytest.mark.parametrize("part", ["network", "critic"])
def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch, part):
    def spoil(learner):
        getattr(learner.model, part).seat.weight.data.fill_(torch.nan)

    on_update(monkeypatch, 2, spoil)
    with refused("and the last good checkpoint is kept; try a new run with a lower ppo.learning"):
        train(tiny("checkpoint_every=1"), tmp_path, quiet=True)
    kept = Checkpoint.load(tmp_path)
    assert kept.progress.updates == 2
    assert all(tensor.isfinite().all() for tensor in kept.tensors.values())


def test_a_run_is_never_overwritten_or_shared(run):
    before = (run / "checkpoint.safetensors").read_bytes()
    with refused("a run is never overwritten"):
        train(tiny(), run)
    with refused("the run began with another `seed`"):
        train(tiny(*LEAGUE, "seed=5"), run, resume=True)
    with run_folder.claimed(run, resume=True), refused("another process is training there"):
        train(tiny(*LEAGUE), run, resume=True)
    assert (run / "checkpoint.safetensors").read_bytes() == before


def test_resuming_never_begins_again_over_a_bot_or_a_file_of_the_users(run, tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 0  # mine")
    with refused("holds no run to resume"):
        train(tiny(), tmp_path, resume=True)
    assert (tmp_path / "config.yaml").read_text() == "seed: 0  # mine"

    tidied = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("*.safetensors"))
    with refused("holds a bot but no checkpoint.safetensors"):
        train(tiny(), tidied, resume=True)
    (tidied / "bot.onnx").unlink()
    with run_folder.claimed(tidied, resume=True):
        assert run_folder.last_checkpoint(tidied, tiny()) is None


def test_a_new_run_killed_at_any_write_leaves_a_folder_that_starts_or_resumes(
    tmp_path, monkeypatch
):
    config, live, left = tiny("decisions=1"), tmp_path / "live", []

    def leave(_):
        """Every file is synced just before it takes its name, and this is what a kill leaves."""
        left.append(shutil.copytree(live, tmp_path / str(len(left))))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", leave)
        train(config, live, resume_or_start=True, quiet=True)
    assert [run_folder.holds_run(folder) for folder in left[:4]] == [False, False, True, True]
    for folder in left:
        with run_folder.claimed(folder, resume=run_folder.holds_run(folder)):
            run_folder.last_checkpoint(folder, config)
    learn(config, left[1], resume_or_start=True)
    assert same_state(live, left[1])
    assert not list(left[1].glob("*partial"))


@pytest.mark.parametrize("names", [["config.yaml"], ["run.json"], ["config.yaml", "run.json"]])
def test_resume_or_start_leaves_the_users_own_files_alone(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text('{"seed": 0}')
    with refused("is not empty"):
        train(tiny(), tmp_path, resume_or_start=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"seed": 0}'] * len(names)


def test_a_resumed_run_says_when_its_budget_changes(run, tmp_path, capsys):
    copy = shutil.copytree(run, tmp_path / "run")
    learn(tiny(*LEAGUE, "decisions=1000"), copy, resume=True, quiet=False)
    assert "the budget changes from 1,500 to 1,000 decisions" in capsys.readouterr().err


def test_init_starts_a_new_run_on_old_weights(run, tmp_path):
    config = tiny(f"init={run}", "ppo.learning_rate=0", "decisions=1")
    learn(config, tmp_path)
    old, new = Checkpoint.load(run), Checkpoint.load(tmp_path)
    assert torch.equal(
        old.tensors["model.network.card.weight"], new.tensors["model.network.card.weight"]
    )
    assert new.progress.updates == 1


def test_weights_to_start_from_play_as_before_under_other_rules_until_they_learn(run, tmp_path):
    config = tiny(f"init={run}", "rules.players=2", "ppo.learning_rate=0", "decisions=1")
    learn(config, tmp_path)
    old, new = (Checkpoint.load(each).part("model") for each in (run, tmp_path))
    assert all(torch.equal(old[name], new[name]) for name in old)


def test_a_version_1_run_exports_and_resumes(tmp_path):
    run = shutil.copytree(ROOT / "tests/samples/run_v1", tmp_path / "run")
    stored = Checkpoint.load(run).progress
    export(run, tmp_path / "old.onnx")
    assert evaluate(tmp_path / "old.onnx", "random", deals=2).matches == 8
    longer = load_config(run / "config.yaml", [f"decisions={stored.decisions + 1}"])
    learn(longer, run, resume=True)
    assert Checkpoint.load(run).progress.updates == stored.updates + 1


def test_a_checkpoint_that_cannot_be_opened_is_refused_with_the_reason(tmp_path):
    (tmp_path / "checkpoint.safetensors").mkdir()
    with refused("can't be read: Is a directory"):
        Checkpoint.load(tmp_path)


def test_a_result_goes_with_the_bot_that_it_describes(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    with refused("bot.onnx: already exists"):
        export(copy, copy / "bot.onnx")
    export(copy, copy / "bot.onnx", overwrite=True)
    assert read_result(copy) == read_result(run) is not None
    shutil.copy(ROOT / "tests/samples/bot_v1.onnx", copy / "bot.onnx")
    assert read_result(copy) is None
    export(ROOT / "tests/samples/run_v1", copy / "bot.onnx", overwrite=True)
    assert not (copy / "result.json").exists()


def test_a_resume_that_stops_after_its_export_leaves_no_old_result(run, tmp_path, monkeypatch):
    copy = shutil.copytree(run, tmp_path / "run")
    monkeypatch.setattr(trainer, "write_result", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tiny(*LEAGUE, "decisions=2500"), copy, resume=True, quiet=True)
    assert not (copy / "result.json").exists()


def test_a_bot_claims_only_the_stages_that_it_has_learned_in(tmp_path, monkeypatch):
    stages = "stages=[{weight: 1e-3}, {reward: win, mix: [{rules: {players: 3}}]}]"
    on_update(monkeypatch, 1, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tiny(stages, "checkpoint_every=1"), tmp_path, quiet=True)
    stored = Checkpoint.load(tmp_path)
    assert stored.config.stage_at(stored.progress.decisions)[0] == 1
    policy, _, about = load_policy(tmp_path)
    assert about.trained_on["players"] == [4]
    views = BatchEnv(tables=1, seed=0).views()
    assert policy({k: torch.from_numpy(v) for k, v in views.arrays().items()})["win"] == -1


def test_a_damaged_checkpoint_is_refused_by_name(run, tmp_path):
    cut = tmp_path / "cut.safetensors"
    cut.write_bytes((run / "checkpoint.safetensors").read_bytes()[:-9])
    with refused("cut.safetensors: is damaged"):
        export(cut, tmp_path / "bot.onnx")


def test_exploit_gains_against_a_barely_trained_bot_and_resumes_only_against_it(run, tmp_path):
    settings = ["workers=1", "decisions=3e4", "ppo.hands=512", "ppo.learning_rate=1e-2"]
    bot = shutil.copytree(run, tmp_path / "bot")
    options = {"deals": 100, "overrides": [*settings, *BRIEF[-2:]], "out": tmp_path / "learner"}
    result = exploit(bot, init=bot, quiet=True, **options)
    assert (result.init, result.start_margin) == (str(bot), 0)
    assert result.gain - result.gain_ci95 > 2
    shutil.copy(tmp_path / "learner/bot.onnx", bot)
    with refused(f"its opponent `{bot}` is not what it was when the run began"):
        exploit(bot, resume=True, **options)


def test_exploit_finds_the_same_whether_or_not_a_weak_bot_lies_in_its_run(run, tmp_path):
    options = {"deals": 8, "overrides": [*BRIEF, "decisions=1"], "quiet": True}
    inside, outside = (
        exploit(bot, **options) for bot in (run, shutil.copy(run / "bot.onnx", tmp_path))
    )
    assert inside.final_margin == outside.final_margin > 0
    assert (inside.init, inside.by) == ("builtin:champion", "margin")


def test_exploit_by_win_trains_to_win_and_reports_the_shares(run, tmp_path):
    overrides = [*BRIEF, "decisions=1"]
    result = exploit(run, init=run, deals=8, by="win", out=tmp_path, overrides=overrides)
    assert (result.by, result.init) == ("win", str(run))
    assert Checkpoint.load(tmp_path).config.plays_to_win
    assert result.win_gain == pytest.approx(result.final_win_share - result.start_win_share)


def test_a_bot_outside_its_rules_warns_once_in_a_whole_run(run, caplog, capfd):
    overrides = [*BRIEF, "decisions=1", "workers=2"]
    exploit(run, {"players": 3}, init=run, deals=2, overrides=overrides, quiet=True)
    assert "was not trained" not in capfd.readouterr().err  # where the other worker would say it
    assert sum(f"{run / 'bot.onnx'} was not trained" in line for line in caplog.messages) == 1


def test_playing_to_win_under_a_target_score_is_said_to_be_for_the_margin(tmp_path, caplog):
    def stop(_):
        raise InterruptedError

    config = tiny("reward=win", "rules.target_score=30")
    with pytest.raises(InterruptedError):
        train(config, tmp_path, on_metrics=stop, quiet=True)
    assert "under it reward: win is the margin" in caplog.text


def test_a_folder_that_holds_no_run_is_not_said_to_be_one_to_resume(tmp_path):
    (tmp_path / "slurm-1.out").touch()
    with refused('holds no run, but "slurm-1.out"; empty it'):
        train(tiny(), tmp_path, resume_or_start=True)


def test_exploit_resumes_only_from_a_folder():
    with refused("resume: needs `out`"):
        exploit("random", resume=True)


def test_exploit_refuses_torchrun_before_any_work(monkeypatch):
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "1")
    with refused("run it without torchrun"):
        exploit("random", deals=2, overrides=BRIEF)


def test_a_training_opponent_with_a_memory_is_fresh_for_each_hand(diaries):
    config = tiny(f"opponents={{bots: ['{DIARIST}'], bot_share: 1}}")
    PpoLearner(config, World()).update()
    assert [len(diary.hands) for diary in diaries] == [1] * 3 * config.ppo.hands
