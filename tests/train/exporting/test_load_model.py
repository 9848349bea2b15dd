"""A loaded module moves as its bot file does, and using it never changes it."""

import copy

import numpy as np
import pytest
import torch

from kachuful_agents import load_bot
from kachuful_env import Match, View, ViewBatch
from kachuful_train import load_model
from playing import random_play, refused
from training import ROOT

FREE = 37
"""The first views are of the standard rules, with no move barred."""


@pytest.fixture(scope="module")
def views():
    """With standings, and some with moves barred by a front end or by a rule."""
    tables = [{}, {"players": 5, "must_trump": True}]
    played = [view for rules in tables for view in list(random_play(Match(rules, seed=0)))[::3]]
    barred = [
        View.from_dict(view.to_dict() | {"legal": view.legal_moves[1:]})
        for view in played
        if len(view.legal_moves) > 2
    ]
    return ViewBatch.of(played + barred)


@pytest.mark.parametrize("name", ["champion", "champion:points", "medium", "easy"])
def test_a_shipped_bots_module_moves_as_its_file_does(name, views):
    model = load_model(name)
    moves, probabilities = load_bot(name).act_with_probabilities(views)
    found = model(model.describe(views)).detach()
    assert np.array_equal(found.argmax(1), moves)
    # Where its best move is barred, a file keeps the order of the others but not their odds.
    assert found.exp()[:FREE].numpy() == pytest.approx(probabilities[:FREE], abs=1e-3)


def test_neither_loading_a_run_nor_using_it_changes_anything(views):
    chance = torch.get_rng_state()
    model = load_model(ROOT / "tests/samples/run_v1")
    assert torch.equal(torch.get_rng_state(), chance)
    before = copy.deepcopy(model.state_dict())
    for training in (False, True):
        model.train(training)(model.describe(views))[:, 0].sum().backward()
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_what_is_no_checkpoint_or_no_batch_of_views_is_named():
    with refused("is a bot file, which holds no checkpoint"):
        load_model(ROOT / "checkpoints/easy.onnx")
    with refused("ViewBatch.of makes one from a list"):
        load_model(ROOT / "tests/samples/run_v1").describe([Match().view()])
