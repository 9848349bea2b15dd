"""`kachuful play`."""

import re

from commanding import kachuful
from kachuful_agents import load_bot
from kachuful_env import Match, load_records

PLAY = ["play", "heuristic", "--hint-bot", "heuristic", "--seed", 2, "--schedule", "3,2"]


def rehearse():
    """The match of `PLAY` with the heuristic in every seat, and the moves of seat 0."""
    match, bot, moves = Match(seed=2, schedule=[3, 2]), load_bot("heuristic"), []
    while not match.over:
        move = bot.move(match.view()).value
        moves += [move] * (match.turn == 0)
        match.move(move)
    return match, moves


def test_mistakes_ask_again_and_the_match_is_played_to_its_end_and_saved(tmp_path):
    match, moves = rehearse()
    typed = "".join(f"zz\n99\nscore\nhelp\n {move} \n".lower() for move in moves)
    text = kachuful(*PLAY, "--record", tmp_path / "game.jsonl", typed=typed)
    assert text.count('You can\'t play "zz": it is not a card of this deck') == 5
    assert text.count("You can't bid 99") == 2
    assert "Won by" in text
    (record,) = load_records(tmp_path / "game.jsonl")
    assert (record.names[0], record.match.sheet) == ("you", match.sheet)


def test_a_hint_names_a_move_and_makes_none():
    text = kachuful(*PLAY, typed="hint\nquit\n")
    assert f"heuristic would bid {rehearse()[1][0]}" in text
    assert "you bid" not in text


def test_master_hints_with_figures_and_plays_though_files_here_have_shipped_names(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name in ("champion", "master"):
        (tmp_path / name).write_text("")
    options = "--players", 2, "--schedule", 1, "--no-hook", "--seed", 2
    text = kachuful("play", *options, typed="hint\n")
    (bid,) = re.findall(r"master:128 would bid (\d)\.", text)
    assert "makes the bid  points  wins the match" in text
    assert re.findall(r"(\*?) (\d) +\S+% +[\d.]+ +\S+%", text) == [
        ("*" if each == bid else "", each) for each in "01"
    ]
    assert "Won by" in kachuful("play", "builtin:master:8", *options, typed="0\n\n")


def test_only_ones_own_cards_are_shown():
    own, *others = rehearse()[0].sheet[0].deal.hands
    words = set(kachuful(*PLAY, typed="hint\nscore\n").split())
    assert words >= set(own)
    assert not words & {card for hand in others for card in hand}


def test_leaving_keeps_the_record_so_far_and_a_second_game_never_overwrites_it(tmp_path):
    bid, path = rehearse()[1][0], tmp_path / "game.jsonl"
    assert "You left the table." in kachuful(*PLAY, "--record", path, typed=f"{bid}\n")
    assert "already exists" in kachuful(*PLAY, "--record", path)
    assert next(load_records(path)).match.hand.bids[0] == bid


def test_cards_are_coloured_on_a_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = kachuful(*PLAY, "--trumps", "hearts")
    assert "\x1b[1;31mhearts" in text
    assert all(f"m{card}\x1b[0m" in text for card in rehearse()[0].sheet[0].deal.hands[0])


def test_more_bots_than_seats_are_refused():
    assert "need --players 3" in kachuful("play", "random", "random", "--players", 2)


def test_the_match_goes_on_when_the_hint_bot_fails():
    typed = "".join(f"hint\n{move}\n" for move in rehearse()[1])
    text = kachuful(*PLAY, "--hint-bot", "cmd:true", typed=typed)
    assert "No hint: cmd:true" in text
    assert "Won by" in text


def test_the_seed_is_told_only_once_play_has_ended():
    during, _, after = kachuful(*PLAY).partition("You left the table.")
    assert "seed" not in during
    assert "--seed 2 " in after
