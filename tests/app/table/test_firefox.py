"""A match in Firefox. Playwright can't drive a stock one, so this speaks WebDriver BiDi itself."""

import contextlib
import itertools
import json
import os
import re
import signal
import subprocess
import time

import pytest
from websockets.sync.client import connect

from browsing import LAYOUT_FAULTS, MOVES, PHONE, TURN
from tabling import PATIENCE, record_of

# It looks up no name, so it reaches nothing but the table.
PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("ui.prefersReducedMotion", 1);
"""


class Firefox:
    """One tab, the size of a phone."""

    def __init__(self, process, socket):
        self._process = process
        self._socket = socket
        self._numbers = itertools.count()
        self.errors = []
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("session.subscribe", events=["log.entryAdded"], contexts=[self._tab])
        self._ask("browsingContext.setViewport", context=self._tab, viewport=PHONE)

    def _ask(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        while (reply := json.loads(self._socket.recv(PATIENCE)))["type"] == "event":
            # Firefox counts a socket that breaks as an error of the page.
            if reply["params"]["level"] == "error" and "ws://" not in reply["params"]["text"]:
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def _evaluate(self, code):
        target = {"context": self._tab}
        answer = self._ask("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _input(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def read(self, code):
        return json.loads(self._evaluate(f"JSON.stringify({code})")["value"])

    def texts(self, selector):
        return self.read(f"[...document.querySelectorAll({selector!r})].map(n => n.textContent)")

    def _wait_for(self, code):
        deadline = time.monotonic() + PATIENCE
        while (found := self._evaluate(code))["type"] == "null":
            assert time.monotonic() < deadline, f"still null: {code}"
            time.sleep(0.02)
        return found

    def find(self, selector):
        """Wait for an element."""
        return {"sharedId": self._wait_for(f"document.querySelector({selector!r})")["sharedId"]}

    def type(self, keys):
        presses = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self._input("key", presses)

    def tap(self, selector):
        origin = {"type": "element", "element": self.find(selector)}
        self.type("\ue008")  # Shift: a key between two taps keeps them apart.
        move = {"type": "pointerMove", "origin": origin, "x": 0, "y": 0}
        press = [{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")]
        self._input("pointer", [move, *press])

    @contextlib.contextmanager
    def asleep(self):
        """As a phone sleeps: the page is hidden, and then frozen with its socket left open."""
        self._ask("browsingContext.create", type="tab")
        assert self.read("document.hidden")
        os.killpg(self._process.pid, signal.SIGSTOP)
        yield
        os.killpg(self._process.pid, signal.SIGCONT)
        self._ask("browsingContext.activate", context=self._tab)
        self._wait_for("!document.hidden || null")


@pytest.fixture
def firefox(pytestconfig, tmp_path):
    tools = pytestconfig.rootpath / "scripts" / "tools"
    found = subprocess.run([tools, "which-firefox"], capture_output=True, text=True, check=False)
    if found.returncode:
        pytest.skip(found.stderr)
    profile = tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    log = tmp_path / "firefox.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [found.stdout.strip(), *options],
            stdout=output,
            stderr=output,
            env=os.environ | {"HOME": str(tmp_path)},
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (address := re.search(r"(ws://\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        url = f"{address[1]}/session"
        with connect(url, proxy=None, open_timeout=PATIENCE, close_timeout=0) as socket:
            yield Firefox(process, socket)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_phone_sleeps_and_wakes_and_finishes_its_match_in_firefox(firefox, open_table):
    table = open_table(ping_seconds=3)
    host = table.visit("host")
    host.ask("rules", rules={"players": 3, "schedule": [2, 1]})
    firefox.open(f"{table.address}/?room={host.code}")
    firefox.tap("[name=name]")
    firefox.type("Søren")
    firefox.tap("[type=submit]")
    firefox.find(".rules")
    host.ask("start")

    for move in range(5):  # A bid and two cards, and then a bid and one card.
        firefox.find(TURN)
        if move == 1:
            held = firefox.texts(".cards .card")
            with firefox.asleep():
                host.settle()
                host.until(lambda screen: screen["seats"][0]["away"])
            host.until(lambda screen: not screen["seats"][0]["away"])
            firefox.find("#offline[hidden]")
            assert firefox.texts(".cards .card") == held
        assert firefox.read(f"({LAYOUT_FAULTS})('.mine button, .status, .plate')") == []
        step = firefox.read(f"document.querySelector({TURN!r}).dataset.step")
        firefox.tap(MOVES)
        firefox.find(f'.result, .mine:not([data-step="{step}"])')

    firefox.find(".result")
    record = record_of(table, host)
    assert (record.names[0], record.stand_ins) == ("Søren", {})
    totals = sorted(record.match.scores, reverse=True)
    assert firefox.texts(".total") == list(map(str, totals))
    assert firefox.errors == []
