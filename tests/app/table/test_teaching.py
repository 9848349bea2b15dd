"""Hints and reviews."""

import numpy as np
import pytest

from kachuful_agents import SimpleBot, ValueArrays, load_bot
from kachuful_app.table.hints import advice_of
from kachuful_env import View, load_records
from tabling import play_out, record_of, the_end, to_move

NAMES = ["Asha", "Bo", "Cy"]
LAST_BID = {
    "rules": {"players": 3},
    "seat": 1,
    "dealer": 0,
    "hand_size": 2,
    "trump": "spades",
    "hand": ["2C", "3D"],
    "bids": [None, None, None],
    "plays": [],
    "hands_left": 0,
}
# Asha bid 0 and is winning the trick, which Cy can take or leave her.
LAST_CARD = LAST_BID | {
    "seat": 2,
    "dealer": 2,
    "hand": ["2C", "AC"],
    "bids": [0, 0, 1],
    "plays": ["KC", "5C"],
    "hands_left": 2,
}


class Scripted(SimpleBot):
    """Makes one move with these values, or its last legal one if it can't see the standings."""

    def __init__(self, move, *values):
        self.chosen, self.values = move, np.array(values, float)

    def choose(self, view):
        return view.legal_moves[-1] if view.hands_left is None else self.chosen

    def act_with_values(self, views):
        values = ValueArrays(*self.values[:, None], [-1]) if self.values.size else None
        return self.act(views), None, values


def why(view, move, *values):
    return advice_of(Scripted(move, *values), View.from_dict(view), NAMES)["why"]


@pytest.mark.parametrize(
    ("scores", "bid", "sentence"),
    [
        ([22, 0, 0], 2, "Only a bid of 2 can still win."),
        ([11, 0, 0], 1, "No bid below 1 can still win."),
        ([10, 0, 0], 1, None),
        ([23, 0, 0], 2, None),
        ([22, 0, 0], 0, None),
    ],
)
def test_a_last_bid_is_explained_only_if_the_others_cannot_win(scores, bid, sentence):
    assert why(LAST_BID | {"scores": scores}, bid) == sentence
    assert why(LAST_BID | {"scores": scores, "hands_left": 1}, bid) is None


@pytest.mark.parametrize(
    ("scores", "card", "points", "sentence"),
    [
        ([30, 0, 20], "2C", [3, 9], "This spoils Asha's 0, and Asha leads."),
        ([30, 0, 40], "2C", [3, 9], "This spoils Asha's 0, and Asha is your nearest rival."),
        ([0, 30, 20], "2C", [3, 9], "It gives up about 6 points, to play for the match."),
        ([30, 0, 20], "AC", [3, 9], None),
        ([30, 0, 20], "AC", [9, 3], None),
        ([30, 0, 20], "2C", [9, 3], None),
    ],
)
def test_a_card_that_gives_up_points_is_explained(scores, card, points, sentence):
    makes = [each / 11 for each in points]
    assert why(LAST_CARD | {"scores": scores}, card, points, makes) == sentence


def test_a_bid_that_is_not_the_safest_is_explained():
    sentence = why(LAST_BID | {"hands_left": 3}, 2, [5, 4, 9], [0.5, 0.36, 0.41])
    assert sentence == "A bid of 0 is safer, but 2 is worth more on average."


def test_a_hint_says_when_a_bid_is_out_of_reach():
    second_trick = {"hand_size": 3, "bids": [1, 1, 0], "plays": ["3H", "4H", "5H"]}
    sentence = why(LAST_CARD | second_trick, "2C", [0, 0], [0, 0])
    assert sentence == "No card can make your bid now."


def test_a_hint_gives_the_values_of_every_legal_move(table, tutor):
    _, *phones = table.room("Ana", "Bo", schedule=[1])
    phone = to_move(phones)
    phone.send("hint")
    values = {"0": {"makes": 0.9, "points": 20}, "1": {"makes": 0.87, "points": 18}}
    assert phone.expect("hint")["advice"] == {"move": 0, "values": values, "why": None}


def review(page):
    page.send("review")
    return page.expect("review")


def test_a_review_ranks_ones_own_moves_and_follows_everyones_chances(store, open_table, tutor):
    room = store("BCDF", "Ana", "Bo", until=the_end, schedule=[2, 5, 1, 3, 4], hook=False)
    table, match = open_table(), room.sitting.match
    got = review(table.visit("resume", code="BCDF", token="Bo"))
    first = got["lessons"][0]
    assert (first["number"], first["made"], first["advice"]["move"]) == (1, 5, 0)
    assert first["cards"] == list(match.sheet[1].deal.hands[1])
    assert [each["cost"] for each in got["lessons"]][:2] == [10, 8]
    assert [each["seat"] for each in got["lessons"]] == [1] * 4
    assert got["chances"][:5] == [pytest.approx([1 / 3, 2 / 3])] * 5
    assert got["totals"][-1] == match.scores
    assert got["record"] == (table.folder / got["file"]).read_text()
    assert review(table.visit("resume", code="BCDF", token="host"))["lessons"] == []


def test_a_bot_without_values_still_gives_hints_and_reviews(table, bots, monkeypatch):
    monkeypatch.setitem(bots._bots, "champion", load_bot("heuristic"))
    _, *phones = table.room("Ana", "Bo", schedule=[3, 3], hook=False)
    to_move(phones).send("hint")
    while phone := to_move(phones):
        phone.move(phone.mine["legal"][-1])
    (hint,) = [each for page in phones for each in page.messages if each["type"] == "hint"]
    assert hint["advice"]["values"] is None
    got = review(phones[0])
    assert (got["chances"], len(got["totals"])) == ([], 2)
    assert {each["cost"] for each in got["lessons"]} == {None}


def test_nobody_reviews_a_match_before_it_ends_or_without_having_sat_at_it(table, tutor, tmp_path):
    host, ana = table.room("Ana", schedule=[1])
    for page in (host, ana):
        assert "once it is over" in page.ask("review")
    play_out(ana)
    late = table.visit("join", code=host.code, name="Bo")
    assert "once it is over" in late.ask("review")
    host.ask("start")
    assert "once it is over" in late.ask("review")
    got = review(ana)
    (tmp_path / got["file"]).write_text(got["record"])
    assert got["file"] == f"{host.code}-1.jsonl"
    assert next(load_records(tmp_path / got["file"])).match.over


def test_a_review_does_not_blame_a_person_for_a_stand_ins_moves(table, tutor):
    host, ana, bo = table.room("Ana", "Bo", schedule=[5], hook=False)
    for _ in range(2):
        to_move([ana, bo]).move(5)
    bo.socket.close()
    host.until(lambda screen: screen["seats"][1]["away"])
    host.ask("hand_over", seat=1)
    ana.settle()
    play_out(ana)
    assert list(record_of(table, host).stand_ins.values()) == ["medium bot"] * 5
    got = review(table.visit("resume", code=host.code, token=bo.token))
    assert (got["choices"], [each["made"] for each in got["lessons"]]) == (1, [5])
