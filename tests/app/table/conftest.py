import functools
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from kachuful_app.table import room
from kachuful_app.table.bots import Bots
from kachuful_env import Match
from tabling import PATIENCE, Table


@pytest.fixture(autouse=True)
def seeded_deals(monkeypatch):
    monkeypatch.setattr(room, "Match", functools.partial(Match, seed=987654321))


@pytest.fixture(scope="session")
def bots():
    with Bots() as loaded:
        yield loaded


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
    tools = pytestconfig.rootpath / "scripts" / "tools"
    path = subprocess.check_output([tools, "which-browser"], text=True).strip()
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
