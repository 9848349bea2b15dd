"""A bot file gives torch's answers, and the shipped ones are what they say."""

import logging

import numpy as np
import pytest
import torch

from kachuful_agents import evaluate, load_bot
from kachuful_agents.bots import shipped_file
from kachuful_env import KachufulError, Match, ViewBatch
from kachuful_train import export, load_config, train
from kachuful_train.models import Model
from kachuful_train.run import Checkpoint
from playing import LARGEST, deal, random_play, random_rules, refused
from training import ROOT, tiny


@pytest.fixture(scope="module")
def views():
    matches = [Match(random_rules(seed), seed=seed) for seed in range(24)] + [
        Match(LARGEST, seed=0)
    ]
    return [view for match in matches for view in list(random_play(match))[::19][:24]]


@pytest.fixture(scope="module")
def expected(views):
    checkpoint = Checkpoint.load("champion")
    model = Model(checkpoint.config.network, to_win=True)
    checkpoint.load_into(model)
    with torch.no_grad():
        return model(model.describe(ViewBatch.of(views))).exp().numpy()


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "bot.onnx"
    export("champion", path)
    return path


@pytest.mark.parametrize("size", [1, 64])
@pytest.mark.parametrize("shipped", [False, True])
def test_the_file_gives_torchs_probabilities_under_any_rules_alone_or_padded(
    exported, views, expected, size, shipped
):
    bot = load_bot("champion" if shipped else exported)
    batches = [ViewBatch.of(views[start : start + size]) for start in range(0, len(views), size)]
    found = np.concatenate([bot.act_with_probabilities(batch)[1] for batch in batches])
    assert np.abs(found - expected).max() < 1e-4
    assert not found[~ViewBatch.of(views).legal()].any()


def test_the_file_names_no_local_path(exported):
    assert str(ROOT).encode() not in exported.read_bytes()


def test_swapping_hidden_cards_changes_no_probability():
    def answer(*others):
        match = Match(players=3, schedule=[2], deals=[deal("AS 9H", *others)])
        return load_bot("champion").move(match.view())

    assert answer("2S KH", "5D QH") == answer("KS QS", "AH 2C")


def test_a_bot_outside_its_rules_says_so_once(caplog):
    bot = load_bot("champion")
    with caplog.at_level(logging.WARNING):
        evaluate(bot, "random", "traditional", deals=2)
        assert not caplog.records
        evaluate(bot, "random", {"schedule": [14, 15], "players": 3}, deals=2)
    assert len(caplog.records) == 1
    assert "was not trained with hand_size 14" in caplog.text


@pytest.mark.parametrize(("name", "given"), [("reference", []), ("champion", ["workers=1"])])
def test_a_shipped_bot_is_small_and_came_from_its_config(name, given):
    config = load_config(name, given)
    stored = Checkpoint.load(name).config
    assert stored.to_dict() == config.with_network(stored.network).to_dict()
    assert load_bot(name).metadata.origin["decisions"] >= config.decisions
    assert shipped_file(f"{name}.onnx").stat().st_size <= 3_000_000


def test_the_second_stage_practises_every_table_of_the_first():
    first, second = (stage.rule_sets()[0] for stage in load_config("reference").staged()[:2])
    assert set(first) <= set(second)


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ("champion:points", "medium"),
        ("medium", "easy"),
        ("easy", "random"),
        ("champion", "heuristic"),
    ],
)
def test_the_levels_are_in_order(stronger, weaker):
    result = evaluate(stronger, weaker, deals=80, seed=1)
    assert result.margin > result.margin_ci95


class Miscounts(torch.nn.Module):
    """Its trace fixes the size of the batch, behind a layer that starts at zero."""

    def __init__(self, config):
        super().__init__()
        self.head = torch.nn.Linear(1, 27)
        torch.nn.init.zeros_(self.head.weight)

    def forward(self, tokens):
        return self.head(torch.ones_like(tokens.table[:, :1]) / len(tokens.table))


def test_a_network_that_would_export_wrongly_is_refused_before_it_trains(tmp_path):
    with refused("the run was not started, as it could not end: the exported graph does not play"):
        train(tiny(), tmp_path, network=Miscounts, quiet=True)
    assert not list(tmp_path.iterdir())


def test_the_trial_before_a_run_exports_the_bot_of_its_last_stage(tmp_path, monkeypatch):
    def tell_the_goal(policy, rule_sets, *_):
        raise KachufulError(f"{rule_sets[-1].players} players, {policy.features.standings}")

    monkeypatch.setattr("kachuful_train.exporting.graph.write_bot_file", tell_the_goal)
    stages = "stages=[{}, {reward: win, mix: [{rules: {players: 3}}]}]"
    with refused("could not end: 3 players, True"):
        train(tiny("decisions=100001", stages), tmp_path, quiet=True)


def test_a_long_run_of_our_own_network_tries_its_export_too(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise RuntimeError("no exporter")

    monkeypatch.setattr(torch.onnx, "export", fail)
    with refused("could not end: the module can't be traced to ONNX: no exporter"):
        train(tiny("decisions=100001"), tmp_path, quiet=True)
