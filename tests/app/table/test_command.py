"""`kachuful table` and the server that it starts. The machine's interfaces are mocked."""

import functools
import http.client
import socket
import sys
from types import SimpleNamespace

import psutil
import pytest

from kachuful_agents import load_bot
from kachuful_app.cli import main
from kachuful_app.serving import listening
from kachuful_app.table import server
from tabling import PATIENCE

load_once = functools.cache(load_bot)


def plug_in(monkeypatch, down=(), **interfaces):
    addresses = {
        name: [
            SimpleNamespace(family=socket.AF_INET6, address="fe80::1"),
            SimpleNamespace(family=socket.AF_INET, address=address),
        ]
        for name, address in interfaces.items()
    }
    status = {name: SimpleNamespace(isup=name not in down) for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: status)


@pytest.fixture
def started(monkeypatch, tmp_path):
    """What the command asked for. It listens on loopback whatever that was, and never serves."""
    asked = SimpleNamespace()

    def listen(host, port):
        asked.host = host
        return listening.listen(listening.LOOPBACK, port)

    def make_server(house):
        asked.house = house
        return SimpleNamespace(run=lambda listeners: None)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("kachuful_app.table.bots.load_bot", load_once)
    monkeypatch.setattr(server, "listen", listen)
    monkeypatch.setattr(server, "make_server", make_server)
    return asked


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["table", "--port", "0", *arguments])
    return stopped.value.code


def test_the_table_listens_on_loopback_by_default(started, capsys):
    assert run() == 0
    assert started.host == "127.0.0.1"
    assert started.house.address in capsys.readouterr().out


def test_lan_listens_everywhere_and_gives_phones_the_home_networks_address(started, monkeypatch):
    plug_in(
        monkeypatch,
        down=["eth0"],
        lo="127.0.0.1",
        docker0="172.17.0.1",
        eth0="192.168.0.2",
        eth1="169.254.3.4",
        tun0="10.8.0.2",
        wlan0="192.168.1.20",
    )
    assert run("--lan") == 0
    assert started.host == "0.0.0.0"
    assert started.house.address.startswith("http://192.168.1.20:")


def test_lan_without_a_network_says_so(started, monkeypatch):
    plug_in(monkeypatch, lo="127.0.0.1")
    assert "on no network" in run("--lan")


def test_a_port_in_use_is_named(started):
    with listening.listen(listening.LOOPBACK, 0) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: " in run("--port", str(port))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--bot", "missing.onnx"], "no such file"),
        (["--bot", "easy=random"], "two bots are called"),
        (["--pause", "nan"], "--pause must be"),
        (["--rooms", __file__], "can't hold rooms"),
    ],
)
def test_a_bad_option_is_named(started, arguments, reason):
    assert reason in run(*arguments)


def test_a_missing_extra_says_what_to_install(started, monkeypatch):
    monkeypatch.setitem(sys.modules, "segno", None)
    assert 'segno: run pip install ".[web]"' in run()


def test_a_folder_may_start_with_a_tilde_that_names_no_user(started, tmp_path):
    assert run("--rooms", "~no-such-user") == 0
    assert (tmp_path / "~no-such-user" / "open").is_dir()


def test_a_stalled_second_request_is_dropped_and_a_quiet_page_is_not(open_table):
    table = open_table(request_seconds=1)
    host = table.visit("host")
    link = http.client.HTTPConnection(listening.LOOPBACK, table.port, timeout=PATIENCE)
    link.request("GET", "/")
    assert link.getresponse().read()

    with link.sock as stalled:
        stalled.sendall(b"GET / HTTP/1.1\r\n")
        assert stalled.recv(1) == b""
    host.settle()
