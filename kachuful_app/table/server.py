"""Starting the table's server."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from kachuful_app.http import web_server
from kachuful_app.serving import EVERY_INTERFACE, LOOPBACK, lan_addresses, listen
from kachuful_app.table.bots import Bots
from kachuful_app.table.hall import Hall
from kachuful_app.table.limits import MAX_MESSAGE_BYTES, Pace
from kachuful_app.table.live import House
from kachuful_app.table.storage import Storage
from kachuful_app.table.web import make_app
from kachuful_app.terminal import console
from kachuful_env import Match, View


def make_server(house: House) -> uvicorn.Server:
    _compile_engine()
    return web_server(
        make_app(Hall(house)),
        house.limits.request_seconds,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_ping_interval=house.limits.ping_seconds,
        ws_ping_timeout=house.limits.ping_seconds,
    )


def run_table(port: int, lan: bool, folder: Path, named_bots: Sequence[str], pace: Pace) -> None:
    """Serve until interrupted."""
    hosts = lan_addresses() if lan else [LOOPBACK]
    with (
        Bots(named_bots) as bots,
        listen(EVERY_INTERFACE if lan else LOOPBACK, port) as listener,
        Storage(folder) as storage,
    ):
        address, *others = (f"http://{host}:{listener.getsockname()[1]}" for host in hosts)
        server = make_server(House(storage, bots, address, lan, pace))
        lines = [f"The table is open at {address}"]
        if others:
            lines.append(f"If phones can't reach that, try {' or '.join(others)}")
        if not lan:
            lines.append("Only this computer can reach it; --lan lets phones join.")
        console().print(*lines, f"Matches are kept in {folder}. Ctrl+C stops the server.", sep="\n")
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


def _compile_engine() -> None:
    """Play a hand now, or else the first use of each kernel would freeze every room."""
    match = Match(players=2, schedule=[1, 1], hook=False, seed=0)
    _ = View.from_dict(match.view().to_dict()).payoff
    match.move(0)
    match.change_bid(match.view().dealer ^ 1, 1)
    while not match.over:
        match.move(match.legal_moves[0])
