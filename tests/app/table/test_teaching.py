"""Hints and reviews."""

import functools
import threading

import pytest

from kachuful_app.table import Pace
from kachuful_app.table.bots import Bots
from kachuful_env import Match, load_records
from tabling import PATIENCE, mover, play_out, record_of, the_end, to_move


class Gate:
    """Counts the adviser's searches, and holds those of three-card hands until it is opened."""

    def __init__(self, search):
        self.searches = 0
        self.reached = threading.Event()
        self.opened = threading.Event()
        self._search = search

    def __call__(self, view, again=False):
        if view.hand_size == 3 and view.rules.players == 3:
            self.searches += 1
            self.reached.set()
            assert self.opened.wait(PATIENCE)
        return self._search(view, again)


@pytest.fixture
def gate(bots, tutor, monkeypatch):
    held = Gate(bots._adviser.search)
    monkeypatch.setattr(bots._adviser, "search", held)
    yield held
    held.opened.set()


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


def test_a_real_review_finds_wild_bids_and_has_no_chances_under_a_target(
    store, open_table, monkeypatch
):
    with monkeypatch.context() as patch:  # on some deals a bid of 4 is sound
        patch.setattr("kachuful_app.table.room.Match", functools.partial(Match, seed=2))
        store(
            "BCDF", "Ana", "Bo", until=lambda s: s.place == (1, 0), schedule=[4], target_score=500
        )
    table = open_table(pace=Pace(1000))
    table.visit("resume", code="BCDF", token="host").ask("end")
    got = [review(table.visit("resume", code="BCDF", token=name)) for name in ("Ana", "Bo")]
    assert 4 in [lesson["made"] for each in got for lesson in each["lessons"]]
    assert (got[0]["chances"], len(got[0]["totals"])) == ([], 1)


def test_advice_under_way_holds_up_no_move_and_no_other_rooms_hint(store, open_table, gate):
    names = ("Ana", "Bo", "Cy")
    for code in ("BBBB", "CCCC"):
        store(code, *names, until=the_end, schedule=[3])
    slow = store("DDDD", *names, schedule=[3])
    table = open_table()
    for code in ("BBBB", "CCCC"):
        table.visit("resume", code=code, token="Ana").ask("review")
    waiting = table.visit("resume", code="DDDD", token=mover(slow))
    waiting.ask("hint")
    assert gate.reached.wait(PATIENCE)

    host, phone = table.room("Di", start=False, schedule=[2])
    host.ask("level", level="champion")
    host.ask("start")
    phone.until(lambda screen: screen["board"] and screen["board"]["turn"] == 0)
    phone.send("hint")
    assert phone.expect("hint")["move"] in phone.mine["legal"]
    play_out(phone)
    assert waiting.move() == ""
    assert "hint" not in [each["type"] for each in waiting.messages]


@pytest.mark.parametrize(("kind", "until"), [("hint", lambda _: True), ("review", the_end)])
def test_asking_again_and_again_makes_no_more_work(store, open_table, gate, kind, until):
    room = store("BBBB", "Ana", "Bo", "Cy", until=until, schedule=[3])
    table, token = open_table(), mover(room) if kind == "hint" else "Ana"
    first, second = (table.visit("resume", code="BBBB", token=token) for _ in range(2))
    first.ask(kind)
    assert gate.reached.wait(PATIENCE)
    for _ in range(20):
        second.ask(kind)
    assert gate.searches == 1
    gate.opened.set()
    answer = first.expect(kind)
    searches = gate.searches
    assert second.expect(kind) == answer
    first.send(kind)
    assert (first.expect(kind), gate.searches) == (answer, searches)


def test_a_hint_that_fails_is_owned_up_to(table, bots, tutor, monkeypatch):
    _, *phones = table.room("Ana", "Bo")
    monkeypatch.setattr(bots._adviser, "search", None)
    phone = to_move(phones)
    phone.send("hint")
    assert "could not" in phone.expect("error")["message"]


def test_master_is_a_level_wherever_a_folder_has_a_shipped_bots_name(
    open_table, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    for name in ("champion", "master"):
        (tmp_path / name).write_text("")
    with Bots() as bots:
        table = open_table(bots=bots)
        host, phone = table.room("Ana", start=False, schedule=[2, 2])
        assert host.screen["levels"][:4] == ["easy", "medium", "champion", "master"]
        host.ask("level", level="master")
        host.ask("start")
        phone.settle()
        play_out(phone)
    record = record_of(table, host)
    assert (record.names[1].endswith("(master)"), record.stand_ins, caplog.text) == (True, {}, "")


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
