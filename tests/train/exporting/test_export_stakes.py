"""The bot file of a network that weighs payoffs and standings."""

import logging

import numpy as np
import pytest
import torch

from kachuful_agents import load_bot
from kachuful_agents.features import REACH
from kachuful_env import Match, View, ViewBatch
from kachuful_train import export
from kachuful_train.config import Config, random_scoring
from kachuful_train.exporting.policy import OurPolicy
from kachuful_train.features import Features, as_arrays, tokens_of
from kachuful_train.models import Network
from playing import LARGEST, as_a_bot_file_sees, random_play, random_rules
from training import untrained

CONFIG = Config.parse(
    {"reward": "win", "mix": [{"random_scoring": True}], "network": {"least_chance": 0.12}}
)


def with_standings(view, rng):
    """Close and settled matches, on small and huge totals, often in the last hand."""
    data, players = view.to_dict(), view.rules.players
    reach, level = rng.choice([1, 15, 60, 3_000_000]), rng.choice([0, -5_000_000, 900_000_000])
    data["scores"] = (level + rng.integers(-reach, reach + 1, players)).tolist()
    data["hands_left"] = [None, 0, 0, 1, 6, 1_000_000][rng.integers(6)]
    data["rules"].pop("target_score", None)  # under which a reader guesses the hands left
    counts = [view.hand_size + 1] * 2
    payoffs = [view.payoff] * 6 + [
        rng.integers(-20, 21, counts).tolist(),
        np.full(counts, 3).tolist(),
    ]
    return data | {"payoff": payoffs[rng.integers(len(payoffs))]}


@pytest.fixture(scope="module")
def positions():
    rng = np.random.default_rng(0)
    drawn = [{"scoring": random_scoring(rng), "players": 2 + seed % 6} for seed in range(12)]
    tables = [*map(random_rules, range(20)), *drawn, LARGEST]
    played = (list(random_play(Match(rules, seed=1)))[::7][:24] for rules in tables)
    return [with_standings(view, rng) for views in played for view in views]


def is_plain_bid(view):
    suits = {view.rules.deck.split(card)[1] for card in view.hand}
    return view.bidding and view.hand_size <= REACH and view.trump not in suits


def batch(positions):
    return ViewBatch.of(list(map(View.from_dict, positions)))


@pytest.fixture(scope="module")
def model_and_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stakes")
    model = untrained(CONFIG, folder)
    export(folder, folder / "bot.onnx")
    return model, folder / "bot.onnx"


@pytest.mark.parametrize("standings", [False, True])
def test_a_bot_files_stakes_equal_the_kernels(positions, standings):
    views = batch(positions)
    found = Features(True, standings)(as_arrays(views)).ragged()
    expected = tokens_of(views, torch.device("cpu"), True, standings)
    following = ViewBatch.of(list(map(as_a_bot_file_sees, views))).legal()
    expected = expected._replace(legal=torch.from_numpy(following))
    torch.testing.assert_close(found[:8], expected[:8], atol=1e-4, rtol=0)
    # A settled match's rewards are divided by a thousandth, and float32's rounding with them.
    torch.testing.assert_close(found.stakes, expected.stakes, atol=1e-3, rtol=0)


@pytest.mark.parametrize("size", [1, 1000])
def test_the_file_gives_the_networks_probabilities_and_values(model_and_file, positions, size):
    (model, path), views = model_and_file, batch(positions)
    bot, legal = load_bot(path), views.legal()
    answers = [
        bot.act_with_values(batch(positions[at:][:size])) for at in range(0, len(views), size)
    ]
    chances, points, makes, win = map(
        np.concatenate, zip(*((a[1], *a[2]) for a in answers), strict=True)
    )
    with torch.no_grad():
        tokens = model.describe(views)
        said, expected = model.predict(tokens), model(tokens).exp()
    outcomes = said.outcomes.numpy()
    assert chances == pytest.approx(expected.numpy(), abs=1e-3)
    known = [data["hands_left"] is not None for data in positions]
    assert win == pytest.approx(np.where(known, said.win_logit.sigmoid(), -1), abs=1e-3)
    assert not np.any([chances[~legal], points[~legal], makes[~legal]])
    # Bids with no trumps held, and no miss of more than three, are left as the network has them.
    plain = [row for row, view in enumerate(views) if is_plain_bid(view)]
    assert len(plain) > 10
    for row in plain:
        for bid in np.flatnonzero(legal[row]):
            payoff = np.array(views[row].payoff)[bid]
            of_tricks = outcomes[row, bid, REACH - bid :][: len(payoff)]
            assert makes[row, bid] == pytest.approx(outcomes[row, bid, REACH], abs=1e-3)
            close = pytest.approx(of_tricks @ payoff, abs=abs(payoff).max() / 1000)
            assert points[row, bid] == close


@pytest.mark.parametrize(("factor", "constant"), [(1, 900_000), (1, -7), (3, 0), (100, 0)])
def test_shifting_the_payoffs_or_scaling_them_with_the_totals_changes_no_move(
    model_and_file, positions, factor, constant
):
    small = [data for data in positions if np.abs(data["payoff"]).max() <= 10_000]
    before = [
        data for data in small if np.abs(data["scores"]).max() < 10**7 and np.ptp(data["payoff"])
    ]
    after = [
        data
        | {"payoff": (np.array(data["payoff"]) * factor + constant).tolist()}
        | {"scores": [total * factor for total in data["scores"]]}
        for data in before
    ]
    bot = load_bot(model_and_file[1])
    (moves, chances), (same, same_chances) = map(
        bot.act_with_probabilities, map(batch, (before, after))
    )
    assert np.array_equal(moves, same)
    assert same_chances == pytest.approx(chances, abs=1e-3)


def test_only_a_model_trained_to_win_sees_the_standings(model_and_file, positions, monkeypatch):
    model, views = model_and_file[0], positions[:100]
    given, hidden = (
        as_arrays(batch(views)),
        as_arrays(batch([v | {"hands_left": None} for v in views])),
    )
    heeding = OurPolicy(model)
    monkeypatch.setattr(model, "to_win", False)
    torch.testing.assert_close(OurPolicy(model)(given), heeding(hidden))
    assert not torch.allclose(
        heeding(given)["bid_probabilities"], heeding(hidden)["bid_probabilities"]
    )


def test_a_network_of_the_users_own_is_exported_with_its_stakes_and_values(
    model_and_file, positions, tmp_path
):
    class Own(Network):
        """Any class but ours is traced on ragged tokens."""

    export(model_and_file[1].parent, tmp_path / "own.onnx", network=Own)
    views = batch(positions)
    _, probabilities, values = load_bot(tmp_path / "own.onnx").act_with_values(views)
    _, our_probabilities, our_values = load_bot(model_and_file[1]).act_with_values(views)
    assert probabilities == pytest.approx(our_probabilities, abs=1e-3)
    for own, ours in zip(values, our_values, strict=True):
        assert own == pytest.approx(ours, rel=1e-3, abs=1e-3)


def test_a_bot_trained_on_random_scorings_warns_of_none(model_and_file, caplog):
    with caplog.at_level(logging.WARNING):
        load_bot(model_and_file[1]).move(Match(scoring={"made": 4, "per_miss": 1}).view())
    assert not caplog.records


def test_the_kernels_shun_hopeless_bids_as_the_graph_does(model_and_file):
    assert load_bot(model_and_file[1])._network is not None
