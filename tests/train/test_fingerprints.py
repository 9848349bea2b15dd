"""A run that goes on knows whether the parts that it names are the ones that it began with."""

import random
import shutil

import numpy as np
import pytest

from contract import SAMPLE
from kachuful_agents import SimpleBot, StatefulBot, load_bot
from kachuful_env import load_rules
from kachuful_train import load_config, train
from kachuful_train.ppo import Parts
from kachuful_train.run import DIGEST_NAME, Digest, bot_answers, start_of
from playing import refused
from training import ROOT, tiny, untrained

RULES = load_rules(max_hand=3)
SAMPLES = ROOT / "tests/samples"


class Remembering(StatefulBot):
    def __init__(self, place):
        self.place = place

    def choose(self, view):
        return view.legal_moves[self.place]


class Fickle(SimpleBot):
    def __init__(self):
        self.chance = random.Random(1)

    def choose(self, view):
        return self.chance.choice(view.legal_moves)


class Choosing(SimpleBot):
    def __init__(self, choose):
        self.rule = choose

    def choose(self, view):
        return self.rule(view)


def digest_of(bot, standings=True):
    return Digest({"bot": lambda: bot_answers(bot, RULES, standings)})


@pytest.mark.parametrize(
    "make", [lambda n: load_bot(("heuristic", "random")[n]), Remembering], ids=["pure", "stateful"]
)
def test_only_a_bot_that_plays_otherwise_is_refused(make, tmp_path):
    digest_of(make(0)).save(tmp_path / DIGEST_NAME, keep=False)
    digest_of(make(0)).require_same(tmp_path / DIGEST_NAME)
    with refused("its bot is not what it was"):
        digest_of(make(1)).require_same(tmp_path / DIGEST_NAME)


def test_a_bot_that_moves_by_chance_or_a_run_with_no_digest_is_resumed(tmp_path):
    bot, path = Fickle(), tmp_path / DIGEST_NAME
    digest_of(bot).require_same(path)
    digest_of(bot).save(path, keep=False)
    digest_of(bot).require_same(path)


def test_no_bot_passes_for_another_by_chance_or_by_differing_only_with_the_standings(tmp_path):
    bots = [
        Fickle(),
        Choosing(lambda view: random.choice(view.legal_moves)),
        Choosing(lambda view: view.legal_moves[0]),
        Choosing(lambda view: view.legal_moves[-1 if any(view.scores or ()) else 0]),
    ]
    path = tmp_path / DIGEST_NAME
    digests = list(map(digest_of, bots))
    for bot, first in zip(bots, digests, strict=True):
        first.save(path, keep=False)
        digest_of(bot).require_same(path)
        for other in set(digests) - {first}:
            with refused("its bot is not what it was"):
                other.require_same(path)


def test_a_noisy_reward_is_known_and_the_shared_generators_are_left_alone(tmp_path):
    def digest(sign):
        parts = Parts(reward=lambda bids, *_: sign * bids + np.random.random(bids.shape))
        return start_of(tiny("rules.max_hand=3"), None, parts).digest()

    np.random.seed(5)
    digest(1).save(tmp_path / DIGEST_NAME, keep=False)
    assert np.random.random() == np.random.RandomState(5).random()
    digest(1).require_same(tmp_path / DIGEST_NAME)
    with refused("its reward function is not"):
        digest(-1).require_same(tmp_path / DIGEST_NAME)


def test_a_released_exploit_knows_its_bot_by_probabilities_as_well_as_moves():
    digest_of(load_bot(SAMPLE), False).require_same(SAMPLES / "exploit_v1.json")
    with refused("its bot is not what it was"):
        digest_of(load_bot(SAMPLE, temperature=0.99), False).require_same(
            SAMPLES / "exploit_v1.json"
        )


def test_a_version_1_digest_knows_each_kind_of_part():
    def digest(init, reward):
        config = load_config({"init": init, "rules": {"max_hand": 3}})
        return start_of(config, None, Parts(reward=reward)).digest()

    sample = SAMPLES / "digest_v1.json"
    digest(SAMPLES / "run_v1", lambda bids, *_: bids).require_same(sample)
    with refused("its `init` is not"):
        digest("champion", lambda bids, *_: bids).require_same(sample)
    with refused("its reward function is not"):
        digest(SAMPLES / "run_v1", lambda bids, *_: -bids).require_same(sample)


def test_a_run_is_resumed_only_with_the_parts_that_it_began_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first").mkdir()
    untrained(tiny(), tmp_path / "first")
    for name in ("opponent.onnx", "baseline.onnx"):
        shutil.copy(SAMPLE, name)
    config = tiny(
        "init=first",
        "opponents={bots: opponent.onnx, bot_share: 0.5}",
        "evaluation.baselines=baseline.onnx",
        "decisions=1",
    )
    train(config, "run", quiet=True)
    for path, other, part in [
        ("opponent.onnx", "run/bot.onnx", "opponent `opponent.onnx`"),
        ("baseline.onnx", "run/bot.onnx", "baseline `baseline.onnx`"),
        ("first/checkpoint.safetensors", "run/checkpoint.safetensors", "`init`"),
    ]:
        shutil.copy(path, "kept")
        shutil.copy(other, path)
        with refused(f"its {part} is not what it was"):
            train(config, "run", resume=True)
        shutil.move("kept", path)
    shutil.rmtree("first")
    assert train(config, "run", resume=True, quiet=True).against_start.deals == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "is damaged"), ("{", "not valid JSON"), ('{"version": 2}', "is newer")],
)
def test_an_unreadable_file_is_named(text, message, tmp_path):
    (tmp_path / DIGEST_NAME).write_text(text)
    with refused(message):
        Digest({}).require_same(tmp_path / DIGEST_NAME)
