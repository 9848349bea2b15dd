"""A run that goes on knows whether the parts that it names are the ones that it began with."""

import random
import shutil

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
        self.chance = random.Random(0)

    def choose(self, view):
        return self.chance.choice(view.legal_moves)


def digest_of(bot):
    return Digest({"bot": lambda: bot_answers(bot, RULES)})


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


def test_a_released_exploit_knows_its_bot_by_probabilities_as_well_as_moves():
    digest_of(load_bot(SAMPLE)).require_same(SAMPLES / "exploit_v1.json")
    with refused("its bot is not what it was"):
        digest_of(load_bot(SAMPLE, temperature=0.99)).require_same(SAMPLES / "exploit_v1.json")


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
