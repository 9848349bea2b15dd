"""Evaluation against several opponents at once."""

import json
from collections import Counter

import numpy as np
import pytest

from commanding import kachuful
from kachuful_agents import evaluate
from kachuful_agents.arena.line_up import line_up
from kachuful_env import load_records
from playing import refused


def test_six_deals_give_four_bots_every_seating_once():
    seatings = line_up(np.arange(6), 4, 3).tolist()
    assert {tuple(sorted(seating)) for seating in seatings} == {(0, 1, 2, 3)}
    assert len(set(map(tuple, seatings))) == len(seatings) == 24


@pytest.mark.parametrize(("players", "opponents"), [(2, 1), (4, 2), (7, 4), (16, 15)])
def test_every_bot_holds_every_seat_of_a_deal_and_each_distance_as_often(players, opponents):
    places = line_up(np.arange(opponents), players, opponents).reshape(-1, players, players)
    by_seat = np.sort(places, axis=1)
    assert (by_seat == by_seat[:, :, :1]).all()
    assert (np.arange(1, opponents + 1) == np.sort(places[:, 0, 1:], axis=0).T).all()


@pytest.mark.parametrize("players", [3, 4])
def test_each_bots_figures_are_those_of_the_seats_that_it_held(tmp_path, players):
    names, rules = ["heuristic", "random", "montecarlo:2"], {"players": players, "max_hand": 3}
    result = evaluate(names[0], names[1:], rules, deals=4, record=tmp_path / "games.jsonl")
    margins, wins = Counter(), Counter()
    for record in load_records(tmp_path / "games.jsonl"):
        scores, winners = record.match.scores, record.match.winners
        for seat, name in enumerate(record.names):
            share = 1 / record.names.count(name) / result.matches
            margins[name] += share * (scores[seat] - (sum(scores) - scores[seat]) / (players - 1))
            wins[name] += share * (seat in winners) / len(winners)
    assert {each.bot: each.margin for each in result.line_up} == pytest.approx(margins)
    assert {each.bot: each.win_share for each in result.line_up} == pytest.approx(wins)
    assert (result.margin, result.opponent) == (result.line_up[0].margin, "random, montecarlo:2")


def test_the_command_lists_every_bot_of_the_line_up():
    words = "evaluate", "heuristic", "random", "montecarlo:2", "--deals", 2, "--max-hand", 2
    rows = json.loads(kachuful(*words, "--json"))["line_up"]
    lines = [line.split()[:2] for line in kachuful(*words).strip().splitlines()[-3:]]
    assert lines == [[row["bot"], f"{row['margin']:+.2f}"] for row in rows]


@pytest.mark.parametrize("count", [0, 4])
def test_a_line_up_must_fit_the_table(count):
    with refused(f"a table of 4 players seats 1 to 3 opponents, not {count}"):
        evaluate("random", ["random"] * count)
