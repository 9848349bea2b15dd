"""Rule sets: schedules, presets, files and refusals."""

import json
from pathlib import Path

import pytest

from kachuful_env import load_rules
from kachuful_env.rules import payoffs
from playing import random_rules, refused


@pytest.mark.parametrize(
    ("schedule", "sizes"),
    [
        ("up", (1, 2, 3)),
        ("down", (3, 2, 1)),
        ("up_down", (1, 2, 3, 2, 1)),
        ("down_up", (3, 2, 1, 2, 3)),
    ],
)
def test_a_schedule_plays_its_turning_hand_once(schedule, sizes):
    assert load_rules(schedule=schedule, max_hand=3).hand_sizes == sizes


def test_a_listed_schedule_ignores_max_hand():
    assert load_rules(schedule=[9, 9, 1], max_hand=2).hand_sizes == (9, 9, 1)


def test_max_hand_is_lowered_to_what_the_deck_allows():
    assert [max(load_rules(players=n).hand_sizes) for n in (7, 8, 16)] == [7, 6, 3]
    assert max(load_rules(max_hand=26, trumps="turn_up").hand_sizes) == 12


def test_a_small_deck_keeps_the_first_suits_and_the_strongest_ranks():
    rules = load_rules(players=2, suits=2, ranks=3)
    assert (rules.deck.suits, rules.deck.ranks) == (("spades", "diamonds"), ("Q", "K", "A"))
    assert rules.hand_sizes == (1, 2, 3)
    aces_low = "A 2 3 4 5 6 7 8 9 10 J Q K"
    assert load_rules(ranks=3, rank_order=aces_low).deck.ranks == ("J", "Q", "K")
    assert load_rules(ranks="all") == load_rules()


def test_options_that_older_readers_lack_are_written_only_when_used():
    fields = {"must_trump": True, "first_lead": "highest_bid", "suits": 3, "ranks": 5}
    assert load_rules(fields).to_dict().keys() - load_rules().to_dict().keys() == fields.keys()


def test_traditional_has_19_15_and_13_hands():
    assert [len(load_rules("traditional", players=n).hand_sizes) for n in (5, 6, 7)] == [19, 15, 13]


def test_another_preset_replaces_only_what_the_first_supplied():
    five = load_rules(players=5, max_hand=3)
    traditional = load_rules("traditional", players=5, max_hand=3)
    assert load_rules(five, preset="traditional") == traditional
    assert load_rules(traditional, preset="standard") == five
    assert load_rules(traditional, hook=False).scoring == "tricks_plus_ten"


def test_other_fields_override_the_preset():
    rules = load_rules(preset="traditional", max_hand=2)
    assert (rules.hand_sizes, rules.scoring) == ((2, 1, 2), "tricks_plus_ten")


@pytest.mark.parametrize("spelling", ["Ten Plus Bid", "ten-plus-bid", " TEN_PLUS_BID "])
def test_names_are_read_in_any_spelling(spelling):
    assert load_rules(scoring=spelling).scoring == "ten_plus_bid"


def test_rules_survive_json():
    for rules in map(load_rules, map(random_rules, range(50))):
        assert load_rules(json.loads(json.dumps(rules.to_dict()))) == rules


def test_a_rules_file_of_version_1_stays_readable():
    assert load_rules(Path(__file__).parents[1] / "samples/rules_v1.yaml").to_dict() == {
        "preset": "traditional",
        "players": 5,
        "schedule": [3, 2, 1, 1, 2, 3],
        "max_hand": 9,
        "scoring": {"per_trick": 1, "made": 5, "per_bid": 2, "zero_bid": 7, "per_miss": 3},
        "hook": False,
        "trumps": ["hearts", "none", "stars"],
        "extra_suits": ["stars"],
        "highest_number": 11,
        "decks": 2,
        "rank_order": ["A", *map(str, range(2, 12)), "J", "Q", "K"],
        "target_score": 60,
    }


PLAIN = "# café rules\nplayers: 5\nhook: false\ntrumps:\n  - hearts\n  - none\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("café", "ハウス、ルール").encode("shift_jis"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("  ", "\t").encode(),
        PLAIN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        b"---\nPlayers: '5'\nHook: No\nTrumps: Hearts, None",
        b'{\n\t"players": 5.0, "hook": false, "trumps": ["hearts", null]}',
    ],
)
def test_rules_files_are_read_as_people_save_them(tmp_path, content):
    path = tmp_path / "house rules.txt"
    path.write_bytes(content)
    assert load_rules(path) == load_rules(players=5, hook=False, trumps=["hearts", "none"])
    assert load_rules(str(path), players=3).players == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"just words", "must hold `name: value` lines"),
        (
            b"players: 4\nplayers: 5",
            'line 2: while constructing a mapping, found duplicate key "players"',
        ),
        (b"max_hand: 4\nmax-hand: 5", '"max_hand" is given twice'),
        (b"players: [4", "line 1: while parsing a flow sequence"),
        (b"hook: on\n---\nhook: off", "line 2: expected a single document"),
        (b'scoring: "\\U99999999"', "holds an escape that is no character"),
        (b"\x00\x01\x02", "is not a text file"),
        (b"schedule: &a [*a]", "is nested more than 16 deep"),
        (b"target_score: 1.000", 'target_score: "1.000" may mean 1 or 1000'),
        (b"version: 2", "format version 2 is newer than this release reads (1)"),
        (b"player: 4", '"player" is unknown; did you mean "players"?'),
        pytest.param(b"#" * 300_000, "is larger than the limit", id="huge"),
    ],
)
def test_a_bad_rules_file_is_named_with_its_fault(tmp_path, content, message):
    path = tmp_path / "rules.yaml"
    path.write_bytes(content)
    with refused(f"{path}: {message}"):
        load_rules(path)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"players": 1}, "players: should be greater than or equal to 2, not 1"),
        ({"players": 17}, "players: should be less than or equal to 16, not 17"),
        ({"players": 4.5}, "players: must be a whole number, not 4.5"),
        ({"decks": True}, "decks: must be a whole number, not true"),
        ({"decks": 9}, "decks: should be less than or equal to 8"),
        ({"highest_number": 21}, "highest_number: should be less than or equal to 20"),
        ({"max_hand": 27}, "max_hand: should be less than or equal to 26"),
        ({"target_score": 0}, "target_score: should be greater than or equal to 1"),
        ({"hook": "maybe"}, "hook: should be a valid boolean"),
        ({"scoring": "ten_plus"}, 'scoring: "ten_plus" is unknown; did you mean "ten_plus_bid"?'),
        ({"scoring": {"mad": 1}}, 'scoring: "mad" is unknown; did you mean "made"?'),
        ({"scoring": {"made": 1.5}}, "scoring: made: must be a whole number"),
        ({"schedule": []}, "schedule: must list 1 to 200 hands, not 0"),
        ({"schedule": [27]}, "schedule: a hand size must be a whole number from 1 to 26, not 27"),
        ({"schedule": [14]}, "schedule: 52 cards deal at most 13 each to 4 players, not 14"),
        ({"schedule": [13], "trumps": "turn_up"}, "with one to turn up, not 13"),
        ({"trumps": ["stars"]}, "trumps: the deck has no stars; add them to extra_suits"),
        ({"trumps": ["turn_up", "hearts"]}, "can't be one of a list"),
        ({"extra_suits": ["stars", "stars"]}, 'extra_suits: "stars" is listed twice'),
        ({"rank_order": "2 3 4"}, 'rank_order: "5" is missing'),
        ({"rank_order": "1 2"}, 'rank_order: "1" is not a rank'),
        ({"first_lead": "highest"}, 'did you mean "highest_bid"?'),
        ({"suits": 5}, "suits: should be less than or equal to 4"),
        ({"suits": 3, "extra_suits": ["stars"]}, "suits: must be 4 in a deck with extra_suits"),
        ({"suits": 2, "trumps": ["hearts"]}, "trumps: the deck has no hearts; give it more suits"),
        ({"ranks": 1}, "ranks: should be greater than or equal to 2"),
        ({"ranks": 9, "lowest_number": 7}, "ranks: the deck has only 8 to keep, not 9"),
        ({"suits": 1, "ranks": 3}, "players: 3 cards are too few for 4"),
        ({"suits": 2, "ranks": 2, "trumps": "turn_up"}, "too few for 4 with one to turn up"),
        ("tradtional", 'did you mean "traditional"?'),
        ("", "choose from standard, traditional"),
        ("missing.yaml", "missing.yaml: there is no such rules file"),
        ("~nobody-at-all/rules.yaml", "there is no such rules file"),
        pytest.param("x" * 5000, "too long", id="long name"),
        (7, "rules must be a preset, a file or a mapping, not 7"),
    ],
)
def test_bad_rules_are_refused_with_field_and_fault(source, message):
    with refused(message):
        load_rules(source)


def test_payoffs_have_a_row_for_each_bid_and_a_column_for_each_count_of_tricks():
    scoring = {"per_trick": 1, "made": 5, "per_bid": 2, "zero_bid": 7, "per_miss": 3}
    table = payoffs(load_rules(scoring=scoring), 2)
    assert table.tolist() == [[7, -2, -4], [-3, 8, -1], [-6, -2, 11]]
