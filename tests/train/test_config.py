"""Configs read as people write them, and faults are named before any work."""

import functools
import re
from pathlib import Path

import pytest

from kachuful_env import load_rules
from kachuful_train import load_config, train
from kachuful_train.config import Config, read_config, require_effect
from kachuful_train.ppo import Parts
from kachuful_train.run import start_of
from kachuful_train.sb3 import load_sb3_config
from playing import refused
from training import ROOT, tiny


def written(tmp_path, text):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_an_override_of_a_list_leaves_its_alias_alone(tmp_path):
    path = written(tmp_path, "evaluation: {baselines: &bots [random]}\nleague: {fixed: *bots}")
    data = read_config(path, ["evaluation.baselines.0=easy"])
    assert (data["evaluation"]["baselines"], data["league"]["fixed"]) == (["easy"], ["random"])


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
        ("seed: 1\nseed: 2", 'line 2: while constructing a mapping, found duplicate key "seed"'),
        ("seed: 1\nSeed: 2", '"seed" is given twice'),
        ("rules: {scoring: ten_plus}", '"ten_plus" is unknown; did you mean "ten_plus_bid"?'),
        ("ppo: {clip: wide}", "ppo.clip: should be a valid number"),
        ("ppo: {learning_rate: .nan}", "ppo.learning_rate.start"),
        ("decisions: 1.5", "decisions: must be a whole number"),
        ("device: gpu", '"gpu" is unknown'),
        ("version: 2", "format version 2 is newer"),
        ("mix: [{vary: {players: [3, 17]}}]", "mix.0: players: should be less than or equal to 16"),
        ("opponents: {bots: heuristic}", "bots and a bot_share above 0 go together"),
        ("extends:", "mine.yaml: extends: must name a config, not null"),
        ("extends: quik", 'mine.yaml: extends: config "quik" is unknown; did you mean "quick"?'),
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


@pytest.mark.parametrize("name", ["quick", "reference", "exploit", "textbook", "ablation", "gpu"])
def test_shipped_configs_learn_from_the_margin_take_effect_and_survive_being_stored(name):
    config = load_config(name)
    assert config.reward == "margin"
    assert Config.parse(config.to_dict()) == config
    require_effect(config)


def test_the_champion_trains_on_from_reference_to_win():
    config = start_of(load_config("champion"), None, Parts()).config
    assert (config.init, config.reward) == ("builtin:reference", "win")
    assert Config.parse(config.to_dict()) == config
    require_effect(config)


@pytest.mark.parametrize("name", ["reference", "champion"])
def test_most_practice_is_for_up_to_seven_players_on_52_cards(name):
    rule_sets, shares = load_config(name).rule_sets()
    fewest = 2 if name == "champion" else 3  # only it practises much with two
    usual = [fewest <= rules.players <= 7 and len(rules.deck) == 52 for rules in rule_sets]
    assert sum(share for share, counts in zip(shares, usual, strict=True) if counts) > 0.8
    assert {rules.players for rules in rule_sets} == set(range(2, 17))


def test_blob_has_five_one_card_hands_and_every_fifth_without_trumps():
    rules = load_rules(ROOT / "configs/rules/blob.yaml")
    assert rules.hand_sizes == (7, 6, 5, 4, 3, 2, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7)
    assert [suit == "none" for suit in rules.trump_cycle] == [False] * 4 + [True]


UNSET = (None, [], {}, load_rules().to_dict())


def fields_of(data, prefix=""):
    for name, value in data.items():
        if isinstance(value, dict) and value and "start" not in value and name != "rules":
            yield from fields_of(value, f"{name}.")
        else:
            yield prefix + name


def as_setting(text):
    """A default as the manual writes it."""
    start, to, end = text.strip("` ").partition(" to ")
    return f"{{start: {start}, end: {end}}}" if to else start


@pytest.mark.parametrize(
    ("page", "load"), [("training.md", load_config), ("gymnasium.md", load_sb3_config)]
)
def test_the_manual_lists_every_field_with_its_default(page, load):
    manual = (ROOT / "docs" / page).read_text().lower().split("| field | default |")[1]
    rows = {}
    for names, texts in re.findall(r"^\| (`.*?`) \| (.+?) \|", manual.split("\n\n")[0], re.M):
        rows |= zip(re.findall(r"[\w.]+", names), texts.split(", "), strict=True)
    defaults = load({}).to_dict()
    elsewhere = {name for name in fields_of(defaults) if name.startswith("evaluation.")}
    assert rows.keys() == set(fields_of(defaults)) - (set() if load is load_config else elsewhere)
    for name, text in rows.items():
        if text in ("none", "standard"):
            assert functools.reduce(dict.get, name.split("."), defaults) in UNSET, name
        else:
            assert load({}, [f"{name}={as_setting(text)}"]).to_dict() == defaults, name


STAGED = {
    "decisions": 400,
    "ppo": {"hands": 8, "clip": 0.5},
    "stages": [{"ppo": {"hands": 16}, "reward": "points"}, {"weight": 3}],
}


def test_stages_share_the_budget_and_override_only_what_they_name():
    config = load_config(STAGED)
    assert list(map(config.stage_at, [0, 50, 100, 250, 400])) == [
        (0, 0), (0, 0.5), (1, 0), (1, 0.5), (1, 1)
    ]  # fmt: skip
    found = [(stage.reward, stage.ppo.hands, stage.ppo.clip) for stage in config.staged()]
    assert found == [("points", 16, 0.5), ("margin", 8, 0.5)]


def test_an_override_holds_in_every_stage():
    assert [stage.ppo.hands for stage in load_config(STAGED, ["ppo.hands=4"]).staged()] == [4, 4]


def test_a_stage_that_gives_part_of_a_schedule_keeps_the_rest_of_the_runs():
    stages = [{"ppo": {"entropy": {"start": 0.5}}}]
    config = load_config({"ppo": {"entropy": {"start": 0.9, "end": 0.25}}, "stages": stages})
    assert config.staged()[0].ppo.entropy.to_dict() == {"start": 0.5, "end": 0.25, "hold": 0}


def test_an_override_of_one_entry_of_the_mix_leaves_a_stages_own_mix_alone():
    config = load_config({"mix": [{}, {}], "stages": [{"mix": [{}]}, {}]}, ["mix.1.weight=3"])
    assert [[entry.weight for entry in stage.mix] for stage in config.staged()] == [[1], [1, 3]]


def test_a_config_extends_one_beside_it_or_a_shipped_one_but_not_itself(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: quick\nseed: 3\ncheckpoint_every: 9")
    config = load_config(written(tmp_path, "Extends: base.yaml\nSeed: 4"))
    assert config == load_config("quick", ["seed=4", "checkpoint_every=9"])
    with refused("extends: leads in a circle"):
        load_config(written(tmp_path, "extends: mine.yaml"))


@pytest.mark.parametrize(
    ("base", "section", "override"),
    [
        ("textbook", "ppo: {clip: 0.1}", "ppo.clip=0.1"),
        ("textbook", "ppo: {entropy: {end: 0}}", "ppo.entropy.end=0"),
        ("textbook", "network: {blocks: 2}", "network.blocks=2"),
        ("reference", "ppo: {hands: 64}", "ppo.hands=64"),
        ("champion", "evaluation: {deals: 9}", "evaluation.deals=9"),
    ],
)
def test_a_section_changes_only_the_fields_that_it_names(tmp_path, base, section, override):
    expected = read_config(base, [override])
    assert expected != read_config(base, [])
    assert read_config(written(tmp_path, f"extends: {base}\n{section}"), []) == expected
    assert read_config(base, [section.replace(": ", "=", 1)]) == expected


def test_extending_merges_rules_but_takes_a_scoring_and_its_own_stages_whole(tmp_path):
    (tmp_path / "base.yaml").write_text("rules: {players: 5, scoring: {made: 7, per_miss: 2}}")
    own = "stages: [{ppo: {hands: 8}}]\nppo: {hands: 16}\nrules: {scoring: {made: 3}}"
    config = load_config(written(tmp_path, f"extends: base.yaml\n{own}"))
    assert config.base_rules == load_rules(players=5, scoring={"made": 3})
    assert config.staged()[0].ppo.hands == 8


def test_a_config_name_that_is_also_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quick").write_text("seed: 7")
    assert [load_config(s).seed for s in ("./quick", Path("quick"), "builtin:quick")] == [7, 7, 0]
    assert load_config(written(Path(), "extends: ./quick")).seed == 7
    with refused("write ./quick for yours"):
        load_config("quick")
    monkeypatch.chdir(ROOT)
    with refused("write ./quick for yours"):
        load_config(written(tmp_path, "extends: quick"))


def test_a_path_in_a_config_is_stored_as_a_path():
    config = load_config({"init": Path("champion"), "evaluation": {"baselines": [Path("easy")]}})
    assert (config.init, config.evaluation.baselines) == ("./champion", ("./easy",))


@pytest.mark.parametrize(
    ("base", "overrides", "name"),
    [
        ("quick", "opponents.snapshot_share=0.3 decisions=5e5", "opponents.snapshot_share"),
        ("quick", "opponents.snapshot_share=0.3 decisions=1000001", "opponents.snapshot_share"),
        ("quick", "opponents.snapshots=2", "opponents.snapshots"),
        ("quick", "network.least_chance=0.1", "network.least_chance"),
        ("textbook", "ppo.playouts=0", "ppo.playouts"),
        ("textbook", "ppo.outcome_weight=1", "ppo.outcome_weight"),
        ("textbook", "network.critic_width=8", "network.critic_width"),
        ("quick", "ppo.minibatches=1 ppo.clip=0.1", "ppo.clip"),
        ("quick", "ppo.entropy=0 ppo.bid_entropy=2", "ppo.bid_entropy"),
        ("quick", "stages=[{weight: 999}, {}, {}]", "stages.1"),
        ("quick", "stages=[{},{}] decisions=1", "stages.1"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused(tmp_path, base, overrides, name):
    with refused(f"{name}: "):
        train(load_config(base, re.split(r" (?=[\w.]+=)", overrides)), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_setting_that_one_stage_heeds_takes_effect():
    stages = [{"ppo": {"advantage": "gae"}}, {}]
    require_effect(load_config({"ppo": {"outcome_weight": 1}, "stages": stages}))
