"""A resumed `exploit` knows whether its bots are the ones that it began with."""

import random
import shutil

import pytest

from contract import SAMPLE
from kachuful_agents import SimpleBot, StatefulBot, load_bot
from kachuful_env import load_rules
from kachuful_train.run import Fingerprints
from playing import refused
from training import ROOT

RULES = load_rules(max_hand=3)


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


@pytest.mark.parametrize(
    "make", [lambda n: load_bot(("heuristic", "random")[n]), Remembering], ids=["pure", "stateful"]
)
def test_only_a_bot_that_plays_otherwise_is_refused(make, tmp_path):
    Fingerprints(tmp_path, {"init": make(0)}, RULES, resume=False).save()
    Fingerprints(tmp_path, {"init": make(0)}, RULES, resume=True)
    with refused("its `init` does not play as it did"):
        Fingerprints(tmp_path, {"init": make(1)}, RULES, resume=True)


def test_a_bot_that_moves_by_chance_or_a_run_with_no_fingerprints_is_resumed(tmp_path):
    bots = {"bot": Fickle()}
    Fingerprints(tmp_path, bots, RULES, resume=True).save()
    Fingerprints(tmp_path, bots, RULES, resume=True)


def test_a_version_1_file_knows_its_bot_by_probabilities_as_well_as_moves(tmp_path):
    shutil.copy(ROOT / "tests/samples/exploit_v1.json", tmp_path / "exploit.json")
    Fingerprints(tmp_path, {"bot": load_bot(SAMPLE)}, RULES, resume=True)
    with refused("its `bot` does not play as it did"):
        Fingerprints(tmp_path, {"bot": load_bot(SAMPLE, temperature=0.99)}, RULES, resume=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "is damaged"), ("{", "not valid JSON"), ('{"version": 2}', "is newer")],
)
def test_an_unreadable_file_is_named(text, message, tmp_path):
    (tmp_path / "exploit.json").write_text(text)
    with refused(message):
        Fingerprints(tmp_path, {}, RULES, resume=True)
