"""Evaluation against several opponents at once."""

import json
from collections import Counter

import numpy as np
import pytest

from commanding import kachuful
from kachuful_agents import evaluate
from kachuful_agents.arena import half_width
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


def test_an_empty_list_of_opponents_is_refused():
    with refused("opponent: the list is empty"):
        evaluate("random", [])


def test_each_seat_draws_from_a_pool_evenly_and_apart_from_the_others():
    rivals = line_up(np.arange(1800), 3, 3, seed=5)[::3, 1:]
    counts = Counter(map(tuple, rivals.tolist()))
    assert len(counts) == 9
    assert all(150 < count < 250 for count in counts.values())


def test_a_pools_draws_follow_from_the_seed_and_the_deal_and_turn_with_the_table():
    places = line_up(np.arange(4), 3, 5, seed=1).reshape(4, 3, 3)
    assert places[:, 0].tolist() == [[0, 3, 4], [0, 2, 1], [0, 2, 4], [0, 3, 4]]
    for seat in range(3):
        assert (places[:, seat] == np.roll(places[:, 0], seat, axis=1)).all()
    assert (line_up(np.array([3]), 3, 5, seed=1) == places[3]).all()
    assert (line_up(np.arange(4), 3, 5, seed=2) != places.reshape(-1, 3)).any()


@pytest.mark.parametrize("bot", ["heuristic", "montecarlo:3"])
def test_against_a_pool_each_deal_goes_as_against_the_rival_that_it_drew(bot):
    pool = ["random", "montecarlo:2", "random"]
    options = {"rules": {"players": 2, "max_hand": 3}, "deals": 12, "seed": 3}
    drawn = np.array(pool)[line_up(np.arange(12), 2, 3, seed=3)[::2, 1] - 1]
    alone = {rival: evaluate(bot, rival, **options).deal_margins for rival in pool[:2]}
    result = evaluate(bot, pool, **options)
    assert result.deal_margins.tolist() == [alone[rival][deal] for deal, rival in enumerate(drawn)]
    assert [each.bot for each in result.line_up] == [bot, *pool[:2]]
    for each in result.line_up[1:]:
        theirs = -alone[each.bot][drawn == each.bot]
        assert each.margin == pytest.approx(theirs.mean())
        assert each.margin_ci95 == pytest.approx(half_width(theirs, bound=result.deal_bound))


def test_a_rival_that_was_never_drawn_has_no_figures():
    pool = [f"montecarlo:{samples}" for samples in range(1, 6)]
    printed = kachuful("evaluate", "random", *pool, "--players", 2, "--deals", 2, "--json")
    drawn = np.unique(line_up(np.arange(2), 2, 5))
    assert [row["bot"] for row in json.loads(printed)["line_up"][1:]] == [
        pool[place - 1] for place in drawn[1:]
    ]
    assert "NaN" not in printed
