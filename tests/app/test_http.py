"""`kachuful serve --http`."""

import asyncio
import contextlib
import http.client
import itertools
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from fastapi.responses import Response, StreamingResponse
from jsonschema import validate

from contract import CASES, DOCS, SAMPLE, VECTORS, VIEW, each, reply_of, sample_with
from kachuful_agents import BotError, SimpleBot, load_bot
from kachuful_app.cli import main
from kachuful_app.http import api as http_api
from kachuful_app.http import create_app, web_server
from kachuful_app.http.api import MAX_BATCH, MAX_BODY_BYTES
from kachuful_app.serving import LOOPBACK, listen

SITE = "https://my-game.example"


def start(*arguments):
    command = [sys.executable, "-m", "kachuful_app", "serve", *arguments, "--http", "0"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.port = int(re.search(r":(\d+)/move", process.stderr.readline())[1])
    return process


@pytest.fixture(scope="module")
def server():
    with start(str(SAMPLE), "--allow-origin", SITE) as process:
        yield process
        process.kill()


@pytest.fixture(scope="module")
def client(server):
    url = f"http://127.0.0.1:{server.port}"
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        yield client


class InProcess:
    """A client of an app that needs no server."""

    def __init__(self, bot, origins=()):
        self.transport = httpx.ASGITransport(create_app(load_bot(bot), origins))

    def request(self, method, path, **content):
        client = httpx.AsyncClient(transport=self.transport, base_url="http://127.0.0.1")
        return asyncio.run(client.request(method, path, **content))


def connect(server):
    return http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert [one.laddr for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", server.port)]


def test_a_list_of_views_gets_its_moves_in_order(client):
    moves = client.post("/move", json=[case["view"] for case in CASES.values()]).json()
    assert moves == [reply_of(case) for case in CASES.values()]
    assert client.post("/move", json=[]).json() == []


def test_a_bot_with_values_gives_them_alone_and_in_a_list():
    served, cases = InProcess(DOCS / "contract/values.onnx"), VECTORS["values"]["cases"]
    views = [case["view"] for case in cases]
    alone = [served.request("POST", "/move", json=view).json() for view in views]
    for replies in (alone, served.request("POST", "/move", json=views).json()):
        for reply, case in zip(replies, cases, strict=True):
            assert reply["values"] == {
                name: pytest.approx(figures, abs=VECTORS["tolerance"])
                for name, figures in case["reply"]["values"].items()
            }


def test_fifty_clients_at_once_each_get_their_own_moves(server):
    cases, together = list(CASES.values()), threading.Barrier(50)

    def play(number):
        link, replies = connect(server), []
        together.wait()
        for step in range(4):
            link.request("POST", "/move", json.dumps(cases[(number + step) % len(cases)]["view"]))
            replies.append(json.load(link.getresponse()))
        link.close()
        return replies

    with ThreadPoolExecutor(50) as pool:
        for number, replies in enumerate(pool.map(play, range(50))):
            assert replies == [reply_of(cases[(number + step) % len(cases)]) for step in range(4)]


@each(VECTORS["refused"])
def test_a_bad_view_gets_422_with_its_field(case, client):
    response = client.post("/move", json=case["view"])
    assert response.status_code == 422
    assert case["field"] in response.json()["error"]


def test_a_bad_view_in_a_list_is_named_by_its_index(client):
    response = client.post("/move", json=[VIEW, VIEW | {"seat": 3}])
    assert response.status_code == 422
    assert response.json() == {"error": "seat: it is not seat 3's turn, but seat 2's", "index": 1}


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        (b"", 400, "not valid JSON"),
        (b"\xff\xfd\xfc\xfb", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b"null", 422, "a view must be a JSON object"),
        (b'{"\\ud800": 1}', 422, "is unknown"),
        (json.dumps([VIEW] * (MAX_BATCH + 1)), 413, "257 views, and the limit is 256"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "limit of 1,048,576 bytes"),
        ([b" " * 65536] * 17, 413, "limit of 1,048,576 bytes"),
    ],
    ids=["empty", "binary", "deep", "null", "surrogate", "long", "large", "chunked"],
)
def test_a_bad_body_is_refused_with_its_fault(client, body, status, problem):
    response = client.post("/move", content=body)
    assert response.status_code == status
    assert problem in response.json()["error"]


def test_a_request_may_fill_both_limits(client):
    body = json.dumps([VIEW] * MAX_BATCH).ljust(MAX_BODY_BYTES)
    assert len(client.post("/move", content=body).json()) == MAX_BATCH


def test_a_body_declared_too_large_is_refused_before_it_is_sent(server):
    link = connect(server)
    link.request("POST", "/move", headers={"Content-Length": str(10**10)})
    assert link.getresponse().status == 413
    link.close()


def test_a_client_that_sends_all_of_a_huge_body_hears_413(server):
    link = connect(server)
    link.request("POST", "/move", bytes(32 * MAX_BODY_BYTES), {"Connection": "close"})
    assert link.getresponse().status == 413
    link.close()


def test_a_burst_of_520_clients_is_served_whole(server):
    links = [connect(server) for _ in range(520)]
    for link in links:
        link.request("POST", "/move", json.dumps(VIEW))
    assert {link.getresponse().status for link in links} == {200}
    for link in links:
        link.close()


HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
CHUNKED = b"POST /wrong HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
STALLS = {
    "silence": [b""],
    "half a request": [b"POST /move HTTP/1.1\r\n"],
    "an HTTP/2 preface": [b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"],
    "half a second request": [HEALTH, b"GET /hea"],
    "half a second request, sent early": [HEALTH + b"GET /hea"],
    "a chunked body to a wrong path": [CHUNKED + b"1\r\nx\r\n" * 50 + b"0\r\n\r\n"],
    "a chunked body that ends after its answer": [CHUNKED, b"1\r\nx\r\n0\r\n\r\n"],
    "a chunked body that never ends": [CHUNKED, b"1\r\nx\r\n"],
    "a malformed chunk": [CHUNKED + b"junk\r\n"],
    "a malformed chunk after its answer": [CHUNKED, b"junk\r\n"],
}
"""What a client sends, with an answer between each part and the next."""


@pytest.fixture
def impatient(capfd, caplog):
    """A server in a thread that waits a second for a client. It must log nothing."""
    app = create_app(load_bot("random"))

    @app.get("/slow")
    async def slow():
        await asyncio.sleep(1.5)

    @app.get("/large")
    async def large():
        return Response(bytes(2**25))

    @app.get("/endless")
    async def endless():
        return StreamingResponse(itertools.repeat(bytes(2**20)))

    server = web_server(app, 1)
    with listen(LOOPBACK, 0) as listener:
        server.port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield server
        server.should_exit = True
        thread.join()
    assert capfd.readouterr().err == ""
    assert caplog.get_records("call") == []


def read_to_the_end(link):
    with contextlib.suppress(ConnectionResetError):
        while link.recv(2**16):
            pass


def test_a_client_that_stalls_at_any_point_is_dropped(impatient):
    with contextlib.ExitStack() as stack:
        links = {}
        for name, (*answered, last) in STALLS.items():
            link = stack.enter_context(socket.create_connection((LOOPBACK, impatient.port), 30))
            for part in answered:
                link.sendall(part)
                assert link.recv(2**16).startswith(b"HTTP/1.1")
            link.sendall(last)
            links[name] = link
        for name, link in links.items():
            try:
                read_to_the_end(link)
            except TimeoutError:
                pytest.fail(f"the connection was kept after {name}")


def test_a_request_that_trickles_in_for_ever_is_dropped(impatient):
    with socket.create_connection((LOOPBACK, impatient.port), 30) as link:
        link.sendall(HEALTH + b"GET /")
        with pytest.raises(ConnectionError):
            trickle(link)


def trickle(link):
    for _ in range(1500):
        link.sendall(b"a")
        time.sleep(0.02)


@pytest.mark.parametrize("path", [b"/large", b"/endless"])
def test_a_client_that_stops_reading_is_dropped(impatient, path):
    with socket.create_connection((LOOPBACK, impatient.port), 30) as link:
        link.sendall(HEALTH.replace(b"/health", path))
        assert link.recv(12) == b"HTTP/1.1 200"
        for _ in range(1500):
            if not impatient.server_state.connections:
                break
            time.sleep(0.02)
        assert not impatient.server_state.connections


def test_a_client_is_not_dropped_while_it_waits_for_its_answer(impatient):
    with contextlib.closing(connect(impatient)) as link:
        link.request("GET", "/slow")
        assert link.getresponse().status == 200


def test_a_client_that_offers_http_2_is_answered_in_http_1(server):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    with contextlib.closing(connect(server)) as link:
        link.request("POST", "/move", json.dumps(VIEW), offer)
        assert json.load(link.getresponse()) == reply_of(CASES["no optional field"])


def test_only_the_requests_past_the_limit_get_503(monkeypatch):
    monkeypatch.setattr(http_api, "MAX_WAITING", 3)
    client = httpx.AsyncClient(transport=InProcess("random").transport, base_url="http://127.0.0.1")

    async def burst():
        return await asyncio.gather(*(client.post("/move", json=VIEW) for _ in range(5)))

    assert sorted(each.status_code for each in asyncio.run(burst())) == [200, 200, 200, 503, 503]


def test_a_body_that_stalls_gets_408(monkeypatch):
    monkeypatch.setattr(http_api, "BODY_SECONDS", 0.01)

    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    assert InProcess("random").request("POST", "/move", content=stalling()).status_code == 408


def test_health_and_docs_are_served_and_other_routes_point_to_them(client):
    assert client.get("/health").json() == {"status": "ok"}
    page = client.get("/docs").text
    assert "/openapi.json" in page
    assert "://" not in page
    links = re.findall(r'(?:src|href)="(.+?)"', page)
    assert {client.get(link).status_code for link in links} == {200}
    for path, status in {"/": 404, "/move": 405}.items():
        response = client.get(path)
        assert (response.status_code, "see /docs" in response.json()["error"]) == (status, True)


def test_the_openapi_example_gets_a_reply_that_fits_its_description(client):
    operation = client.get("/openapi.json").json()["paths"]["/move"]["post"]
    request = operation["requestBody"]["content"]["application/json"]["schema"]
    view = request["oneOf"][0]["examples"][0]
    for body, status in ((view, 200), ([view], 200), (view | {"seat": 3}, 422)):
        validate(body, request)
        response = client.post("/move", json=body)
        assert response.status_code == status
        described = operation["responses"][str(status)]["content"]["application/json"]["schema"]
        validate(response.json(), described)


def allowed(client, origin):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    response = client.request("OPTIONS", "/move", headers={"Origin": origin} | asking)
    return response.status_code == 200 and "access-control-allow-origin" in response.headers


def test_only_the_given_origins_are_allowed(client):
    assert allowed(client, SITE)
    assert not allowed(client, "https://other.example")
    refusal = client.post("/move", json={}, headers={"Origin": SITE})
    assert refusal.headers["access-control-allow-origin"] == SITE
    assert not allowed(InProcess("random"), SITE)


@pytest.mark.parametrize("spelling", ["*", " HTTPS://My-Game.example/", f"{SITE}:443"])
def test_an_origin_is_read_as_people_write_it(spelling):
    assert allowed(InProcess("random", [spelling]), SITE)


def test_rules_that_the_bot_cannot_play_get_422(tmp_path):
    (path := tmp_path / "mine.onnx").write_bytes(sample_with(requires='{"players": [3]}'))
    response = InProcess(path).request("POST", "/move", json=VIEW)
    assert response.status_code == 422
    assert response.json() == {"error": "rules: this bot can't play with players 4 (it knows 3)"}
    views = [CASES["holding identical cards"]["view"], VIEW]
    assert InProcess(path).request("POST", "/move", json=views).json()["index"] == 1


@pytest.mark.parametrize("name", ["random", "heuristic", "montecarlo:2"])
def test_a_view_gets_the_same_move_in_a_list_as_alone(name):
    views, bot = [case["view"] for case in CASES.values()], load_bot(name)
    moves = InProcess(bot).request("POST", "/move", json=views).json()
    assert moves == [bot.move(view).to_dict() for view in views]


def test_a_failing_bot_gets_500_and_its_reason_stays_in_the_log(caplog):
    class Failing(SimpleBot):
        def choose(self, view):
            raise BotError("private reason")

    response = InProcess(Failing()).request("POST", "/move", json=VIEW)
    assert (response.status_code, "private" in response.text) == (500, False)
    assert caplog.messages == ["private reason"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_service_manager_stops_the_server_quietly(stop):
    with start("random") as process:
        link = connect(process)
        link.request("GET", "/health")
        assert link.getresponse().status == 200
        link.close()
        process.send_signal(stop)
        assert process.communicate() == ("", "")
        assert process.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--allow-origin", SITE], "need --http PORT"),
        (["--http", "0", "--allow-origin", "my-game.example"], "is not an origin"),
        (["--http", "0", "--host", ""], "--host is empty"),
    ],
)
def test_bad_options_are_explained(arguments, problem):
    with pytest.raises(SystemExit, match=problem):
        main(["serve", "random", *arguments])


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match=f"port {port}: Address already in use$"):
            main(["serve", "random", "--http", str(port)])


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(SystemExit, match=re.escape('pip install ".[web]"')):
        main(["serve", "random", "--http", "0"])
