"""Stable-Baselines3: the VecEnv, the export of its policies, and whole runs."""

import json
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecMonitor, VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kachuful_agents import evaluate, exploitability, load_bot
from kachuful_agents.gym.forfeit import warn_of_unmasked_play
from kachuful_app.cli import main
from kachuful_env import BatchEnv, Match, View, ViewBatch
from kachuful_train import export_policy, sb3_vec_env, train
from kachuful_train.exporting.flat_policy import _episode_of
from kachuful_train.sb3 import load_sb3_config, train_sb3
from kachuful_train.sb3.checkpoint import Sb3Checkpoint
from kachuful_train.sb3.config import Sb3Config
from kachuful_train.sb3.learner import Sb3Learner
from playing import LARGEST, Always, random_rules, refused
from training import ROOT

ID = "kachuful_agents:Kachuful-v0"
TINY = [
    "decisions=1024",
    "ppo={n_envs: 64, n_steps: 4, batch_size: 128}",
    "opponents.snapshot_every=256",
    "evaluation={every: 512, deals: 2, final_deals: 2}",
]


def tiny(*overrides):
    return load_sb3_config("sb3", [*TINY, *overrides])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sb3") / "run"
    script = [sys.executable, ROOT / "train/sb3.py", "--config", ROOT / "configs/sb3.yaml"]
    done = subprocess.run([*script, "--out", folder, *TINY], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.filterwarnings("error::UserWarning")
def test_sb3s_checker_has_no_complaint():
    env = gymnasium.make(ID)
    check_env(env)
    env.reset(seed=0)
    assert get_action_masks(env).shape == (60,)


def test_the_vec_env_restarts_a_table_within_the_step():
    native, single = sb3_vec_env(1, schedule=[1, 2]), gymnasium.make(ID, schedule=[1, 2])
    native.seed(3)
    assert np.array_equal(native.reset()[0], single.reset(seed=3)[0])
    for step in range(1, 11):
        actions = get_action_masks(native).argmax(1)
        observations, rewards, dones, infos = native.step(actions)
        observation, reward, terminated, _, _ = single.step(actions[0])
        assert (rewards[0], dones[0]) == (reward, terminated)
        assert terminated == (step % 5 == 0)
        if terminated:
            assert np.array_equal(infos[0]["terminal_observation"], observation)
            observation = single.reset()[0]
        assert np.array_equal(observations[0], observation)


def test_the_vec_env_says_which_opponents_each_step_was_played_against():
    env = sb3_vec_env(8, opponents=[Always(0), Always(1)], schedule=[1], hook=False, record=True)
    env.seed(0)
    env.reset()
    assert env.opponent_names == ["Always", "Always"]
    for _ in range(2):
        drawn = [info["opponents"].tolist() for info in env.reset_infos]
        env.step(get_action_masks(env).argmax(1))
        assert drawn == [[-1, *env.seats.env.match(row).hand.bids[1:]] for row in range(8)]
        *_, dones, infos = env.step(get_action_masks(env).argmax(1))
        assert dones.all()
        assert [info["opponents"].tolist() for info in infos] == drawn


def test_the_vec_env_reports_an_illegal_action():
    env = sb3_vec_env(2)
    env.reset()
    _, rewards, dones, infos = env.step(np.array([59, get_action_masks(env)[1].argmax()]))
    assert (rewards[0], *dones, infos[0]["illegal_action"]) == (-1, True, False, True)


def test_only_an_episode_that_is_cut_short_is_bootstrapped():
    flags = []
    for limit in (1, 2):
        env = sb3_vec_env(1, schedule=[1], max_episode_steps=limit)
        env.reset()
        for _ in range(limit):
            *_, (info,) = env.step(get_action_masks(env).argmax(1))
        flags.append(info["TimeLimit.truncated"])
    assert flags == [True, False]


def test_the_vec_env_tiles_its_tables_pictures():
    env = VecMonitor(sb3_vec_env(2, render_mode="rgb_array"))
    env.reset()
    assert np.array_equal(env.render(), np.concatenate(env.env_method("render")))
    assert env.render().shape == (1600, 1280, 3)


@pytest.mark.parametrize(("callback", "warnings"), [(EvalCallback, 1), (MaskableEvalCallback, 0)])
def test_an_unmasked_evaluation_is_told_of_the_masked_one(callback, warnings, caplog):
    warn_of_unmasked_play.cache_clear()
    env = VecMonitor(sb3_vec_env(1, max_hand=1))
    model = MaskablePPO("MlpPolicy", env, n_steps=2, batch_size=2, n_epochs=1, seed=0)
    model.set_logger(Logger(None, []))
    model.learn(2, callback(VecMonitor(sb3_vec_env(1, max_hand=1)), eval_freq=1))
    assert caplog.text.count("MaskableEvalCallback") == warnings


class Halved(VecEnvWrapper):
    """Of rewards, and of observations too if asked."""

    def __init__(self, venv, observations=False):
        super().__init__(venv)
        self.scale = 0.5 if observations else 1

    def reset(self):
        return self.venv.reset() * self.scale

    def step_wait(self):
        observations, rewards, *rest = self.venv.step_wait()
        return observations * self.scale, rewards / 2, *rest


class Blinkered(gymnasium.Wrapper):
    def step(self, action):
        observation, *rest = self.env.step(action)
        return observation * 0, *rest


class Plain(gymnasium.Wrapper):
    pass


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("VecFrameStack", lambda: VecMonitor(VecFrameStack(sb3_vec_env(1), 2))),
        ("Halved", lambda: Halved(sb3_vec_env(1), observations=True)),
        ("Blinkered", lambda: Plain(Blinkered(gymnasium.make(ID)))),
        ("NormalizeObservation", lambda: NormalizeObservation(gymnasium.make(ID))),
    ],
)
def test_a_wrapper_that_a_file_cannot_carry_is_refused_by_name(name, make, tmp_path):
    with refused(f"{name} changes observations"):
        export_policy(MaskablePPO("MlpPolicy", make()), None, tmp_path / "bot.onnx")


def test_a_stock_policy_plays_the_same_once_exported_with_its_normalization(tmp_path):
    envs = VecNormalize(Halved(VecMonitor(sb3_vec_env(8))), clip_obs=3)
    model = MaskablePPO("MlpPolicy", envs, n_steps=8, seed=0, device="cpu")
    model.set_logger(Logger(None, []))
    export_policy(model.learn(64), None, tmp_path / "bot.onnx")
    bot, env = load_bot(tmp_path / "bot.onnx"), BatchEnv(tables=1, seed=0)
    while not env.done.any():
        view, (observations, masks) = env.views()[0], env.observe()
        actions, _ = model.predict(envs.normalize_obs(observations), None, None, True, masks)
        assert env.encoding.action_of(bot.move(view).value, view) == actions[0]
        env.step(actions)
    model.env = None  # as after `load`
    with refused("was trained under VecNormalize, which it no longer has"):
        export_policy(model, None, tmp_path / "bot.onnx")


@pytest.mark.parametrize("episode", ["match", "hand"])
def test_an_exported_model_heeds_scores_only_if_it_was_shown_some(episode, tmp_path):
    envs = VecNormalize(VecMonitor(sb3_vec_env(2, episode=episode)))
    export_policy(MaskablePPO("MlpPolicy", envs, seed=0), None, tmp_path / "bot.onnx")
    bot, view = load_bot(tmp_path / "bot.onnx"), Match(seed=0).view().to_dict()
    level, ahead = (bot.move(view | {"scores": [score, 0, 0, 0]}) for score in (0, 90))
    assert (level.probabilities != ahead.probabilities) == (episode == "match")


def test_a_saved_model_and_its_policy_remember_that_they_saw_no_scores(tmp_path):
    MaskablePPO("MlpPolicy", sb3_vec_env(2, episode="hand")).save(tmp_path / "model.zip")
    model = MaskablePPO.load(tmp_path / "model.zip")
    assert _episode_of(model) == _episode_of(model.policy) == "hand"
    model.set_env(sb3_vec_env(2))
    assert _episode_of(model) == "match"


def test_the_quick_distribution_equals_sb3s_own():
    policy = Sb3Learner(tiny()).model.policy.eval()
    observations, masks = map(torch.tensor, BatchEnv(tables=16, seed=0, episode="hand").observe())
    arguments = observations, masks.argmax(1), masks.float()
    expected = MaskableActorCriticPolicy.evaluate_actions(policy, *arguments)
    torch.testing.assert_close(policy.evaluate_actions(*arguments), expected)


def test_a_few_updates_learn_to_beat_random_play_by_more():
    config = tiny(
        "decisions=3e4", "ppo.n_envs=512", "ppo.batch_size=256", "opponents.snapshot_share=0"
    )
    learner = Sb3Learner(config)
    before = evaluate(learner.bot(), "random", deals=100)
    for _ in range(12):
        learner.update()
    after = evaluate(learner.bot(), "random", deals=100)
    assert after.margin - after.margin_ci95 > before.margin + before.margin_ci95


def test_snapshots_take_seats_after_the_fixed_bots_and_stay_frozen():
    learner = Sb3Learner(tiny())
    views = BatchEnv(tables=8, seed=0).views()
    seated = []
    for _ in range(3):
        learner.update()
        seated.append(len(learner.seats.opponents.bots))
    logits = learner.league.snapshots[0].logits(views)
    learner.update()
    assert [*seated, len(learner.seats.opponents.bots)] == [1, 1, 2, 3]
    assert torch.equal(learner.league.snapshots[0].logits(views), logits)
    assert not torch.equal(learner.league.snapshots[1].logits(views), logits)


def test_the_learners_probabilities_can_be_judged_exactly():
    rules = {"players": 2, "schedule": [2], "suits": 2, "ranks": 3}
    untrained = Sb3Learner(tiny(f"rules={rules}", "policy=MlpPolicy")).bot()
    found = exploitability(untrained, rules, mixed=True).nash_conv
    assert found == pytest.approx(exploitability("random", rules).nash_conv, rel=0.05)


def test_a_run_leaves_a_bot_a_curve_and_no_pickle(run):
    result = json.loads((run / "result.json").read_text())
    ours = json.loads((ROOT / "tests/samples/run_v1/result.json").read_text())
    assert result.keys() == ours.keys() | {"by", "bot_sha256", "exploitability_curve"}
    assert result["curve"][0].keys() == ours["curve"][0].keys()
    assert [point["decisions"] for point in result["curve"]] == [0, 512, 1024]
    final = result["evaluations"][0]
    assert evaluate(run, "heuristic", deals=2, seed=final["seed"]).margin == final["margin"]
    assert load_sb3_config(run / "config.yaml") == tiny()
    assert not {path.suffix for path in run.iterdir()} & {".zip", ".pt", ".pth", ".pkl"}


def test_tensorboard_gets_the_losses_the_schedules_and_the_margin(run):
    events = EventAccumulator(str(run)).Reload()
    assert {"train/value_loss", "margin/heuristic"} <= set(events.Tags()["scalars"])
    rates = [event.value for event in events.Scalars("train/learning_rate")]
    assert rates == pytest.approx([3e-3, 2.25e-3, 1.5e-3, 0.75e-3])


def test_the_same_seed_gives_the_same_bot(run, tmp_path):
    assert (
        train_sb3(tiny(), tmp_path, quiet=True).bot.read_bytes() == (run / "bot.onnx").read_bytes()
    )


@pytest.mark.parametrize("fields", [LARGEST | {"schedule": [2]}, random_rules(1)])
def test_other_rules_train_and_export(fields, tmp_path):
    config = tiny("decisions=1", f"rules={json.dumps(fields)}", "evaluation.baselines=[]")
    bot = train_sb3(config, tmp_path, quiet=True).bot
    assert load_bot(bot).metadata.requires["players"] == [fields["players"]]


def test_an_interrupted_run_keeps_its_bot(tmp_path, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Sb3Learner, "update", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_sb3(tiny(), tmp_path, quiet=True)
    assert load_bot(tmp_path).metadata.requires["players"] == [4]


def test_a_checkpoint_restores_all_that_it_saved_and_deals_new_hands(run, tmp_path):
    stored, learner = Sb3Checkpoint.load(run), Sb3Learner(tiny())
    learner.restore(Sb3Checkpoint.load(run))
    learner.save(tmp_path, last=True)
    again = Sb3Checkpoint.load(tmp_path)
    assert len(stored.snapshots) == 2
    assert stored.tensors["optimizer.steps"] == 16
    assert again.progress == stored.progress
    torch.testing.assert_close(again.tensors, stored.tensors, rtol=0, atol=0)
    assert not np.array_equal(learner.model.env.reset(), Sb3Learner(tiny()).model.env.reset())


def test_a_resumed_run_goes_on_to_a_larger_budget(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    with pytest.raises(SystemExit) as ending:
        main(["sb3", "--resume", "--out", str(folder), "decisions=1280"])
    assert not ending.value.code
    curve = json.loads((folder / "result.json").read_text())["curve"]
    assert [point["decisions"] for point in curve] == [0, 512, 1024, 1280]
    assert Sb3Checkpoint.load(folder).tensors["optimizer.steps"] == 20
    assert (folder / "bot.onnx").read_bytes() != (run / "bot.onnx").read_bytes()


def test_a_run_is_resumed_only_by_its_own_trainer_and_config(run):
    with refused("began with another `policy`"):
        train_sb3(tiny("policy=MlpPolicy"), run, resume=True)
    with refused("holds a run that `kachuful sb3 --resume` resumes"):
        train("quick", run, resume=True)


def test_a_version_1_checkpoint_is_resumed():
    stored = Sb3Checkpoint.load(ROOT / "tests/samples/sb3_checkpoint_v1.safetensors")
    learner = Sb3Learner(stored.config)
    learner.restore(stored)
    learner.update()
    assert learner.progress.decisions == 1024 + 256


def test_the_stock_policy_is_sb3s_own_and_takes_no_notice_of_scores():
    learner = Sb3Learner(tiny("policy=mlp-policy"))
    learner.update()
    assert type(learner.model.policy) is MaskableActorCriticPolicy
    view = Match(seed=0).view().to_dict()
    views = [View.from_dict(view | {"scores": [score, 0, 0, 0]}) for score in (0, 90)]
    assert torch.equal(*(learner.bot().logits(ViewBatch.of([each])) for each in views))


def test_a_run_is_never_overwritten(run):
    before = (run / "bot.onnx").read_bytes()
    with refused("is not empty, and a run is never overwritten; go on with --resume"):
        train_sb3(tiny("seed=1"), run)
    assert (run / "bot.onnx").read_bytes() == before


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("version=2", "format version 2 is newer"),
        ("ppo.n_env=3", 'did you mean "n_envs"'),
        ("ppo.n_steps=1e6", "n_envs times n_steps must be at most"),
        ("ppo.batch_size=255", "a last batch of one"),
        ("rules.players=1", "players"),
        ("policy=CnnPolicy", 'policy: "CnnPolicy" is unknown'),
        ("opponents.bots=[]", "opponents.bots"),
        ("opponents.bots=heuristc", 'did you mean "heuristic"'),
    ],
)
def test_a_bad_config_is_refused_before_a_folder_is_made(override, message, tmp_path):
    with refused(message):
        train_sb3(tiny(override), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_version_1_config_is_read():
    assert load_sb3_config(ROOT / "tests/samples/sb3_v1.yaml").ppo.ent_coef.start == 0.1


def test_the_shipped_config_is_the_defaults():
    assert load_sb3_config("sb3", ["evaluation="]) == Sb3Config()


def test_without_the_extra_the_package_loads_and_says_what_to_install(tmp_path):
    code = (
        "import sys; sys.modules.update(stable_baselines3=None, sb3_contrib=None); "
        "from kachuful_app.cli import main; main(['sb3'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr.startswith("error: stable_baselines3 is not installed")
    assert 'pip install ".[sb3]"' in done.stderr
    assert not any(tmp_path.iterdir())
