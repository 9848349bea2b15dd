"""The servers of release edcf2f1 keep their routes. Each is started by its command, on loopback."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from kachuful_env import Match

SAMPLES = Path(__file__).parents[1] / "samples"


@contextlib.contextmanager
def serving(*arguments):
    command = [sys.executable, "-u", "-m", "kachuful_app", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = server.stdout.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=address[0], timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def bot():
    with serving("serve", "heuristic", "--http", 0) as client:
        yield client


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    # A fresh copy's times, or else the room would be closed as idle.
    rooms = tmp_path_factory.mktemp("table") / "rooms"
    shutil.copytree(SAMPLES / "rooms_v1", rooms, copy_function=shutil.copyfile)
    with serving("table", "--port", 0, "--rooms", rooms) as client:
        yield client


def first_screen(table, **greeting):
    address = f"ws://127.0.0.1:{table.base_url.port}/socket"
    with connect(address, proxy=None, open_timeout=120) as socket:
        socket.send(json.dumps(greeting))
        assert json.loads(socket.recv(60))["type"] == "welcome"
        while (message := json.loads(socket.recv(60)))["type"] != "screen":
            pass
        return message


def test_the_bot_server_answers_health(bot):
    assert bot.get("/health").json()["status"] == "ok"


def test_the_bot_server_answers_a_view_or_a_list_of_them(bot):
    view = Match(seed=0).view()
    move = bot.post("/move", json=view.to_dict()).json()
    assert move["bid"] in view.legal_moves
    assert bot.post("/move", json=[view.to_dict()] * 2).json() == [move, move]


def test_the_bot_server_describes_itself(bot):
    assert "/openapi.json" in bot.get("/docs").raise_for_status().text
    paths = bot.get("/openapi.json").json()["paths"]
    assert paths["/move"]["post"]["operationId"] == "move"
    assert paths["/health"]["get"]["operationId"] == "health"


def test_the_table_serves_its_page_and_the_files_that_it_names(table):
    files = re.findall(r'"/?(static/[^"]+)"', table.get("/").raise_for_status().text)
    assert {table.get(file).status_code for file in files} == {200}


def test_the_table_draws_a_qr_code(table):
    assert table.get("/qr/BCDF").headers["content-type"] == "image/svg+xml"


def test_the_tables_socket_hosts_joins_and_plays_solo(table):
    code = first_screen(table, type="host")["code"]
    assert first_screen(table, type="join", code=code, name="Cy")["seats"][0]["name"] == "Cy"
    assert first_screen(table, type="solo")["solo"] is True


def test_a_released_room_opens_whole(table):
    stored = json.loads((SAMPLES / "rooms_v1/open/BCDF.json").read_text())
    screen = first_screen(table, type="resume", code="BCDF", token="ana")
    assert [seat["name"] for seat in screen["seats"]] == ["Ana", "Bo"]
    assert screen["rules"].items() >= stored["rules"].items()
    assert (screen["level"], screen["hints"], screen["board"]["bids"]) == ("medium", True, [1, 0])
    assert sorted(screen["mine"]["cards"]) == ["6S", "AD"]
