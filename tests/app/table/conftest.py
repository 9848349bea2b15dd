import functools
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

import tutoring
from browsing import PHONE, Screen
from kachuful_app.table import Pace, room
from kachuful_app.table.bots import Bots
from kachuful_env import Match
from tabling import PATIENCE, Table, stored_room


@pytest.fixture(autouse=True)
def seeded_deals(monkeypatch):
    monkeypatch.setattr(room, "Match", functools.partial(Match, seed=987654321))


@pytest.fixture(scope="session")
def bots():
    with Bots() as loaded:
        yield loaded


@pytest.fixture
def tutor(bots, monkeypatch):
    """Hints and reviews come from a search whose figures are known."""
    monkeypatch.setattr(bots, "_adviser", tutoring.tutor())


@pytest.fixture
def store(tmp_path):
    """Put a room on disk, for a table that is opened afterwards."""
    return functools.partial(stored_room, tmp_path / "rooms")


@pytest.fixture
def open_table(tmp_path, bots):
    tables = []

    def opened(**options):
        tables.append(Table(tmp_path / "rooms", **{"bots": bots} | options))
        return tables[-1]

    yield opened
    for table in tables:
        table.stop()


@pytest.fixture
def table(open_table):
    return open_table()


@pytest.fixture(scope="module")
def browser(pytestconfig):
    expect.set_options(timeout=PATIENCE * 1000)
    tools = pytestconfig.rootpath / "scripts" / "tools"
    path = subprocess.check_output([tools, "which-browser"], text=True).strip()
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def device(browser):
    screens = []

    def opened(url, size=PHONE):
        screens.append(Screen(browser, url, size))
        return screens[-1]

    yield opened
    for screen in screens:
        screen.page.context.close()
        assert screen.errors == []
        assert all(url.startswith("http://127.0.0.1:") for url in screen.requests)


@pytest.fixture
def start(open_table, device, tutor):
    """Open the table, with bots that never move, and one device on its first page."""

    def started(size=PHONE):
        table = open_table(pace=Pace(1000))
        return table, device(table.address, size)

    return started
