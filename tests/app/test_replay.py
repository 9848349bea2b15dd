"""`kachuful replay`, and the review of a match by a bot."""

import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from commanding import kachuful
from contract import SAMPLE as BOT_WITHOUT_VALUES
from kachuful_agents import SimpleBot, load_bot
from kachuful_agents.arena import review_match
from kachuful_env import Match, Record, load_records, save_records
from playing import deal, finish

SAMPLE = Path(__file__).parents[1] / "samples/record_v1.jsonl"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.jsonl"


def test_a_match_is_shown_trick_by_trick_with_its_score_sheet():
    lines = [" ".join(line.split()) for line in kachuful("replay", SAMPLE).splitlines()]
    expected = [
        "Hand 2: 2 cards, diamonds are trumps, dealt by Asha",
        "Asha 10C AH",
        "bids: Ben 1, Asha 2",
        "trick 1: Ben 9C, Asha 10C -> Asha",
        "2 2 diamonds 2/2 +22 0/1 +0",
        "total 22 11",
        "Won by Asha, with 22 points.",
    ]
    assert [line for line in lines if line in expected] == expected


def test_a_record_cut_short_replays_up_to_the_cut_and_says_so(path):
    path.write_text(SAMPLE.read_text().partition('"10C"}')[0])
    text = kachuful("replay", path)
    assert "trick 1: Ben 9C\n" in text
    assert text.endswith("The record is cut short in hand 2, with Asha to play.\n\n")


def test_a_deal_that_the_file_lacks_is_not_shown(path):
    path.write_text(SAMPLE.read_text().partition('{"hand": 2')[0])
    assert "Hand 2" not in kachuful("replay", path)


def test_an_illegal_move_is_named_by_line(path):
    path.write_text(SAMPLE.read_text().replace('"card": "10C"', '"card": "AH"'))
    assert kachuful("replay", path).startswith(f"error: {path}: line 13: seat 0 can't play")


def test_a_review_objects_to_just_the_moves_that_the_bot_would_not_make():
    class Lowest(SimpleBot):
        def choose(self, view):
            return view.legal_moves[0]

    match = next(load_records(SAMPLE)).match
    review = review_match(match, Lowest())
    advice = {place: each.advice.value for place, each in review.remarks.items()}
    assert (advice, review.choices) == ({(0, 0): 0, (1, 0): 0, (1, 1): 0, (1, 2): "7C"}, 4)
    assert list(review_match(match, Lowest(), seat=1).remarks) == [(1, 0), (1, 2)]


def test_a_stand_ins_moves_are_marked_and_left_out_of_a_review():
    text = kachuful("replay", SAMPLE.with_name("record_v2.jsonl"), "--review", "heuristic")
    assert text.count("easy bot moved for Ben") == 2
    assert "of 1 choice." in text


def test_a_review_without_a_search_prints_the_bots_choice_with_its_probabilities(path):
    match, bot = Match(seed=0, schedule=[3]), load_bot(BOT_WITHOUT_VALUES)
    seat, advice = match.turn, bot.move(match.view())
    match.move(other := (advice.bid + 1) % 4)
    save_records(path, match)
    text = kachuful("replay", path, "--review", BOT_WITHOUT_VALUES)
    assert f"! player_{seat} {other}: {bot.name} would bid {advice.bid} (" in text
    assert f"({advice.bid}: {advice.probabilities[str(advice.bid)]:.0%}" in text
    assert "otherwise in 1 of 1 choice." in text


@pytest.mark.parametrize(
    ("bot", "name"),
    [
        ("champion", "search:champion"),
        ("champion:points", "search:champion:points"),
        ("master:8", "master:8"),
    ],
)
def test_a_review_by_search_prices_each_mistake_and_then_ranks_them(path, bot, name):
    match = Match(players=2, schedule=[2], trumps="spades", deals=[deal("AS KS", "2C 3D")], seed=0)
    match.move(0)
    save_records(path, match)
    text = kachuful("replay", path, "--review", bot)
    assert f"! player_0 0: {name} would bid 2. That is worth 22.0 points more" in text
    assert f"{name} found 1 clear mistake in 1 choice." in text
    assert "  hand 1, bids, player_0 0: better to bid 2. That is worth 22.0" in text
    assert ("to win" in text) != bot.endswith(":points")


def test_a_review_lists_a_bid_that_threw_the_match_away(path):
    deals = [deal("AS", "2S"), deal("2H", "5C", dealer=0)]
    match = Match(players=2, schedule=[1, 1], trumps="spades", deals=deals, seed=0)
    for move in [1, 1, "AS", "2S", 0]:
        match.move(move)  # the last is 11 behind, and can now get only 10
    save_records(path, match)
    text = kachuful("replay", path, "--review", "master:32", "--seat", 1)
    assert re.search(r"hand 2, bids, player_1 0: better to bid 1\. .* to win, against 0%", text)


def test_a_bot_agrees_with_its_own_moves_in_one_match_of_an_evaluation(path):
    evaluate = ["evaluate", "heuristic", "random", "--deals", 2, "--record", path]
    kachuful(*evaluate)
    text = kachuful("replay", path, "--match", 6, "--review", "heuristic", "--seat", 1)
    assert text.startswith("Match 6:")
    assert text.count("Won by") == text.count("otherwise in 0 of") == 1
    assert kachuful("replay", path).count("Won by") == 8
    assert "already exists" in kachuful(*evaluate)


def test_names_stay_text(path):
    names = ["\x1b[2J", "[bold]x[/nothing]"]
    save_records(path, Record(finish(Match(seed=0, players=2, max_hand=1)), names))
    text = kachuful("replay", path)
    assert "\x1b" not in text
    assert text.count(names[1]) >= 4


def test_a_wide_score_sheet_is_split_rather_than_squeezed(path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    match = finish(Match(seed=0, players=16))
    save_records(path, match)
    rows = [line.split() for line in kachuful("replay", path).splitlines() if "total" in line]
    assert [int(total) for row in rows for total in row[1:]] == match.scores
    assert len(rows) == 4


def test_names_in_any_script_keep_their_spelling_and_line_up(path):
    names = ["علی\u200cپور", "太郎太郎太郎"]
    save_records(path, Record(finish(Match(seed=0, players=2, max_hand=1)), names))
    dealt = kachuful("replay", path).splitlines()[3:5]
    assert {line.split()[0] for line in dealt} == set(names)
    assert len({cell_len(line.rpartition(" ")[0]) for line in dealt}) == 1


def test_a_file_of_another_kind_is_questioned(path):
    path.write_text('{\n  "version": 1\n}\n')
    assert kachuful("replay", path).endswith("is it a match record?")


@pytest.mark.parametrize(
    "command", [["play", "random"], ["evaluate", "random", "random", "--deals", 2]]
)
def test_a_records_name_may_start_with_a_tilde_that_names_no_user(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    recording = [*command, "--max-hand", 1, "--record", "~draft.jsonl"]
    kachuful(*recording)
    assert kachuful("replay", "~draft.jsonl").startswith("Match 1:")
    assert "already exists" in kachuful(*recording)
