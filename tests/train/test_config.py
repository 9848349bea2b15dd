"""Configs read as people write them, and faults are named before any work."""

import pytest

from kachuful_env import load_rules
from kachuful_train import load_config, train
from kachuful_train.config import Config
from playing import refused
from training import ROOT, tiny


def written(tmp_path, text):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_a_config_saved_by_windows_and_typed_loosely_reads_like_a_clean_one(tmp_path):
    text = (
        "Decisions: 2E6 \r\nPPO:\r\n\tlearning-rate: 3e-4\r\nrules:\r\n  Scoring: Ten Plus Bid\r\n"
    )
    config = load_config(written(tmp_path, (text + "  hook: off\r\n").encode("utf-8-sig")))
    assert (config.decisions, config.ppo.learning_rate.at(0.9)) == (2_000_000, 0.0003)
    assert config.base_rules == load_rules(scoring="ten_plus_bid", hook=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ppo: {epoch: 2}", 'mine.yaml: ppo: "epoch" is unknown; did you mean "epochs"?'),
        ("seed: 1\nseed: 2", 'line 2: "seed" is given twice'),
        ("seed: 1\nSeed: 2", '"seed" is given twice'),
        ("rules: {scoring: ten_plus}", '"ten_plus" is unknown; did you mean "ten_plus_bid"?'),
        ("ppo: {clip: wide}", "ppo.clip: should be a valid number"),
        ("ppo: {learning_rate: .nan}", "ppo.learning_rate.start"),
        ("decisions: 1.5", "decisions: must be a whole number"),
        ("device: gpu", '"gpu" is unknown'),
        ("version: 2", "format version 2 is newer"),
        ("mix: [{vary: {players: [3, 17]}}]", "mix.0: players: should be less than or equal to 16"),
        ("opponents: {bots: heuristic}", "bots and a bot_share above 0 go together"),
        ("", "is empty"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with refused(message):
        load_config(written(tmp_path, text))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed", "an override is written section.key=value"),
        ("seed.x=1", 'is one value, with no "x" to set'),
        ("players=5", 'did you mean "rules.players"?'),
        ("ppo.clipp=1", 'did you mean "clip"?'),
    ],
)
def test_a_bad_override_is_named(override, message):
    with refused(message):
        load_config("quick", [override])


@pytest.mark.parametrize("override", ["evaluation.baselines=heuristik", "init=nowhere/at/all"])
def test_what_a_config_names_is_tried_before_the_folder_is_made(tmp_path, override):
    with refused(override.split("=")[1]):
        train(tiny(override), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_mix_shares_each_weight_among_its_combinations():
    mix = [{"weight": 3, "vary": {"players": [3, 5]}}, {"rules": {"preset": "traditional"}}]
    rule_sets, shares = load_config({"rules": {"hook": False}, "mix": mix}).rule_sets()
    assert [(r.players, r.max_hand, r.hook) for r in rule_sets] == [
        (3, 7, False),
        (5, 7, False),
        (4, 10, False),
    ]
    assert shares == [0.375, 0.375, 0.25]


def test_a_rules_file_is_found_beside_its_config_and_takes_overrides(tmp_path):
    (tmp_path / "house.yaml").write_text("players: 6\nhook: no\n")
    config = load_config(written(tmp_path, "rules: house.yaml"), ["rules.players=3"])
    assert config.base_rules == load_rules(players=3, hook=False)


def test_a_schedule_holds_and_then_moves_in_a_line():
    rate = load_config({"ppo": {"learning_rate": {"start": 4, "end": 2, "hold": 0.5}}}).ppo
    assert [rate.learning_rate.at(p) for p in (0, 0.5, 0.75, 1, 1.1)] == [4, 4, 3, 2, 2]


def test_a_schedule_given_in_part_keeps_the_rest_of_its_default():
    rate = load_config({}, ["ppo.learning_rate.Start=5e-3", "ppo.entropy.hold=0.5"]).ppo
    assert (rate.learning_rate.start, rate.learning_rate.end) == (5e-3, 0)
    assert rate.entropy.to_dict() == Config().ppo.entropy.to_dict() | {"hold": 0.5}


def test_a_preset_is_kept_however_the_config_names_it():
    for rules in ("traditional", {"preset": "traditional"}):
        config = load_config({"rules": rules}, ["rules.players=5"])
        assert Config.parse(config.to_dict()).base_rules == load_rules("traditional", players=5)


@pytest.mark.parametrize("name", ["quick", "champion", "champion_stage2", "exploit"])
def test_shipped_configs_learn_from_the_margin_and_survive_being_stored(name):
    config = load_config(name)
    assert config.reward == "margin"
    assert Config.parse(config.to_dict()) == config


def test_most_of_the_champions_practice_is_for_three_to_seven_players_on_52_cards():
    rule_sets, shares = load_config("champion").rule_sets()
    usual = [3 <= rules.players <= 7 and len(rules.deck) == 52 for rules in rule_sets]
    assert sum(share for share, counts in zip(shares, usual, strict=True) if counts) > 0.8
    assert {rules.players for rules in rule_sets} == set(range(2, 17))


def test_blob_has_five_one_card_hands_and_every_fifth_without_trumps():
    rules = load_rules(ROOT / "configs/rules/blob.yaml")
    assert rules.hand_sizes == (7, 6, 5, 4, 3, 2, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7)
    assert [suit == "none" for suit in rules.trump_cycle] == [False] * 4 + [True]


def test_the_manual_lists_every_field():
    manual = (ROOT / "docs/training.md").read_text()
    for name, value in Config().to_dict().items():
        for field in [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]:
            assert f"`{field}`" in manual
