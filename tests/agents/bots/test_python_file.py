"""Bots in Python files, each with the modules that lie beside it."""

import sys

import pytest

from kachuful_agents import BotError, load_bot
from kachuful_agents.bots import python_file
from kachuful_env import Match
from playing import refused

BOT = """
import sys
from pathlib import Path
from kachuful_agents import SimpleBot
{top}

class Mine(SimpleBot):
    def choose(self, view):
        {late}
        return strategy.BID
"""


@pytest.fixture(autouse=True)
def _forget_other_tests_bots(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    monkeypatch.setattr(python_file, "_NEIGHBOURS", python_file._Neighbours())
    yield
    sys.modules.pop("strategy", None)


def written(folder, bid, top="", late="", place="strategy.py"):
    (folder / place).parent.mkdir(parents=True)
    (folder / place).write_text(f"BID = {bid}")
    (folder / "bot.py").write_text(BOT.format(top=top, late=late))
    return load_bot(f"{folder}/bot.py:Mine")


def bid_of(bot):
    return bot.move(Match(seed=0).view()).bid


@pytest.mark.parametrize(
    ("top", "place"),
    [
        ("import strategy", "strategy.py"),
        ("from parts import strategy", "parts/strategy.py"),
        ("sys.path.append(str(Path(__file__).parent / 'lib')); import strategy", "lib/strategy.py"),
    ],
)
def test_two_bots_each_get_their_own_neighbour_of_one_name(tmp_path, top, place):
    bots = [written(tmp_path / f"v{bid}", bid, top, place=place) for bid in (0, 1)]
    assert list(map(bid_of, bots)) == [0, 1]


def test_a_module_of_the_same_name_that_the_program_has_is_neither_used_nor_lost(tmp_path):
    sys.modules["strategy"] = pytest
    assert bid_of(written(tmp_path / "v1", 1, "import strategy")) == 1
    assert sys.modules["strategy"] is pytest


def test_an_import_during_play_works_until_two_files_could_be_meant(tmp_path):
    assert bid_of(written(tmp_path / "v1", 1, late="import strategy")) == 1
    second = written(tmp_path / "v0", 0, late="import strategy")
    with refused("each must import it at its top", BotError):
        bid_of(second)
