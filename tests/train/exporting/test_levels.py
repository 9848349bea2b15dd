"""The faults that make a beginner of a strong policy."""

import numpy as np
import pytest
import torch

from kachuful_agents import load_bot
from kachuful_env import BatchEnv, Match, ViewBatch
from kachuful_train import export
from kachuful_train.config import Config
from kachuful_train.exporting.levels import (
    LEVELS,
    Handicapped,
    blunders,
    off_by_one,
    remembered,
    without,
)
from kachuful_train.features import as_arrays
from playing import random_play, random_rules, refused, scripted
from training import untrained


@pytest.fixture(scope="module")
def views():
    matches = (Match(random_rules(seed), seed=seed) for seed in range(12))
    return [view for match in matches for view in list(random_play(match))[::7][:24]]


@pytest.mark.parametrize("tricks", [0, 1])
def test_only_the_latest_tricks_are_remembered(views, tricks):
    arrays = as_arrays(ViewBatch.of(views))
    for view, whole, kept in zip(views, arrays["plays"], remembered(arrays, tricks), strict=True):
        recent = whole[max(sum(view.tricks) - tricks, 0) * view.rules.players : len(view.plays)]
        assert kept.tolist() == recent.tolist() + [[-1] * 3] * (len(kept) - len(recent))


@pytest.mark.parametrize(
    ("bids", "allowed", "upwards", "expected"),
    [
        ([1, 6, 3, 0], [1, 1, 1, 1], 1, [1, 3, 6, 0]),
        ([1, 6, 3, 0], [1, 1, 1, 1], 0, [6, 1, 3, 0]),
        ([1, 6, 3, 0], [1, 1, 0, 1], 1, [6, 1, 3, 0]),
        ([1, 6, 3, 0], [0, 1, 0, 1], 1, [1, 6, 3, 0]),
        ([9, 1, 0, 0], [1, 1, 1, 1], 0, [1, 9, 0, 0]),
        ([0, 5, 0, 5], [1, 1, 1, 1], 0, [5, 0, 0, 5]),
        ([0, 0, 0, 0], [1, 1, 1, 1], 1, [0, 0, 0, 0]),
    ],
)
def test_a_misjudged_bid_is_an_allowed_neighbour_of_the_best(bids, allowed, upwards, expected):
    rows = (torch.tensor([each], dtype=torch.float32) for each in (bids, allowed, [upwards]))
    assert off_by_one(*rows).tolist() == [expected]


@pytest.mark.parametrize(
    ("moves", "trumps", "expected"),
    [
        ("0 2 0 9H", "spades", {"4H": 0, "KH": 1}),
        ("0 1 0 9H", "spades", {"4H": 0.5, "KH": 0.5}),
        ("0 0 0 9H", "spades", {"4H": 0.5, "KH": 0.5}),
        ("0 2 0 9H 4H", "spades", {"2S": 0, "AD": 1}),
        ("0 1 2 9H KH", "spades", {"2S": 1, "AD": 0}),
        ("0 1 2 9H KH", "none", {"2S": 0.5, "AD": 0.5}),
    ],
)
def test_a_level_never_throws_away_a_plain_trick(moves, trumps, expected):
    view = scripted("9H 2C", "4H KH", "2S AD", moves=moves, hook=False, trumps=[trumps]).view()
    cards = without(torch.tensor([[0.5, 0.5]]), blunders(as_arrays(ViewBatch.of([view]))))
    assert dict(zip(view.hand, cards[0].tolist(), strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("level", LEVELS.values())
@pytest.mark.parametrize("size", [2, 7])
def test_a_level_misjudges_its_share_of_hands_as_often_up_as_down(level, size):
    def always_one(arrays):
        bids = torch.eye(size + 1)[[1] * 3000]
        cards, makes = torch.zeros(3000, size), torch.ones(3000, 27)
        values = {"makes": makes, "points": makes}
        return {"bid_probabilities": bids, "card_probabilities": cards} | values

    arrays = as_arrays(BatchEnv({"schedule": [size]}, 3000, seed=0).views())
    bids = Handicapped(always_one, level)(arrays)["bid_probabilities"].mean(0)[:3]
    half = level.misjudged / 2
    assert bids.tolist() == pytest.approx([half, 1 - 2 * half, half], abs=0.04)


def test_a_levels_file_plays_any_rules_and_ignores_the_standings(views, tmp_path):
    untrained(Config.parse({"reward": "win"}), tmp_path)
    export(tmp_path, tmp_path / "easy.onnx", level="Easy")
    easy, batch = load_bot(tmp_path / "easy.onnx"), ViewBatch.of(views)
    _, chances, values = easy.act_with_values(batch)
    assert (values, easy.metadata.origin["level"]) == (None, "easy")
    assert not chances[~batch.legal()].any()
    hidden = load_bot(f"{tmp_path / 'easy.onnx'}:points")
    alone = [hidden.act_with_probabilities(ViewBatch.of([view]))[1][0] for view in views]
    np.testing.assert_allclose(alone, chances, atol=1e-5)
    with refused('level: "hard" is unknown'):
        export(tmp_path, tmp_path / "hard.onnx", level="hard")


def test_a_level_needs_a_network_with_values(tmp_path):
    untrained(Config.parse({}), tmp_path)
    with refused("has no values, which a level needs"):
        export(tmp_path, tmp_path / "easy.onnx", level="easy")
