"""Rooms on disk."""

import os
import shutil
from pathlib import Path

import pytest

from kachuful_app.table import Pace
from kachuful_app.table.storage import Storage
from kachuful_env import load_records
from playing import refused
from tabling import to_move

SAMPLE = Path(__file__).parents[2] / "samples" / "rooms_v1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "rooms", copy_function=shutil.copyfile)


def test_a_restart_keeps_a_lobby_and_a_hand_in_progress(table):
    waiting, _ = table.room("Cy", start=False, decks=2)
    _, *phones = table.room("Ana", "Bo")
    for _ in range(3):
        to_move(phones).move()
    to_move(phones)
    table.stop()
    table.start()
    for before in [waiting, *phones]:
        after = table.visit("resume", code=before.code, token=before.token)
        for part in ("board", "mine", "rules", "seat", "host"):
            assert after.screen[part] == before.screen[part]


def test_no_file_holds_a_token_and_no_record_even_its_hash(table):
    pages = table.room("Ana", "Bo")
    stored = "".join(path.read_text() for path in table.folder.rglob("*.json*"))
    assert "Ana" in stored
    assert not any(page.token in stored for page in pages)
    assert "key" not in (table.folder / f"{pages[0].code}-1.jsonl").read_text()


def test_a_version_1_room_opens(folder, open_table):
    phone = open_table().visit("resume", code="BCDF", token="ana")
    assert phone.screen["seats"][0]["name"] == "Ana"
    assert phone.board["bids"] == [1, 0]
    assert len(phone.mine["cards"]) == 2


def test_a_version_2_room_opens_with_its_latecomers(tmp_path, open_table):
    shutil.copytree(SAMPLE.with_name("rooms_v2"), tmp_path / "rooms", copy_function=shutil.copyfile)
    phone = open_table(pace=Pace(1000)).visit("resume", code="BCDF", token="Cy")
    assert [seat["name"] for seat in phone.screen["seats"]] == ["Ana", "Asha", "Cy"]
    assert (phone.screen["seat"], phone.screen["vacancies"]) == (2, [1])
    assert phone.screen["latecomers"] == [{"name": "Di", "admitted": False, "wish": "next"}]


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("open/BCDF.json", '"version": 1', '"version": 3, "more": 0', "version 3 is newer"),
        ("open/BCDF.json", "{", "", "not valid JSON"),
        ("open/BCDF.json", '"matches": 1', '"matches": 2', "no such file"),
        ("BCDF-1.jsonl", '"bid": 1', '"bid": 9', "can't bid 9"),
    ],
)
def test_a_room_that_cannot_be_read_is_named_and_left_alone(folder, caplog, name, old, new, reason):
    damaged = (folder / name).read_text().replace(old, new, 1)
    (folder / name).write_text(damaged)
    assert Storage(folder).load() == []
    assert "BCDF" in caplog.text
    assert reason in caplog.text
    assert (folder / name).read_text() == damaged
    assert Storage(folder).has_used("BCDF")


def test_a_room_left_idle_while_the_server_was_down_closes_and_its_record_stays(folder, open_table):
    for path in folder.rglob("*.json*"):
        os.utime(path, (0, 0))
    assert "has closed" in open_table().visit("resume", code="BCDF", token="ana").refusal
    assert [path.name for path in folder.rglob("*.json*")] == ["BCDF-1.jsonl"]


def test_an_idle_room_closes_under_its_pages(open_table):
    host = open_table(idle_seconds=0.2).visit("host")
    assert "closed" in host.expect("refused")["message"]


def test_play_goes_on_with_a_warning_when_a_room_cannot_be_saved(table):
    host = table.visit("host")
    shutil.rmtree(table.folder)
    assert "can't be saved" in host.ask("hints", allowed=False)
    assert host.screen["hints"] is False


def test_two_servers_cannot_share_a_folder(table):
    with refused("another table is using it"), Storage(table.folder):
        pass


def test_a_record_still_names_the_bot_that_played_after_a_restart_without_it(table):
    host, _ = table.room("Ana", start=False)
    host.ask("level", level="random")
    host.ask("start")
    table.stop()
    stored = table.folder / "open" / f"{host.code}.json"
    stored.write_text(stored.read_text().replace('"random"', '"gone"'))
    table.start()
    assert table.visit("resume", code=host.code, token=host.token).screen["level"] == "medium"
    record = next(load_records(table.folder / f"{host.code}-1.jsonl"))
    assert record.names == ("Ana", "Asha (random)")
