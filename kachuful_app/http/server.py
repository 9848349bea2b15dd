"""The web server of both the bot's routes and the table, which no stalled client can hold."""

import asyncio
import contextlib
import signal
import socket
import sys
from typing import Any

import h11
import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from kachuful_app.serving import listen

IDLE_SECONDS = 10


class _TimedProtocol(H11Protocol):
    """Drops a connection that has waited too long for its client to send or to read.

    Uvicorn's own timer starts only after an answer, and any byte stops it for good.
    """

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def on_response_complete(self) -> None:
        self._restart_timer()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._restart_timer()
        super().pause_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        """A malformed body gets one answer: ours or its route's, whichever is first."""
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            super().send_400_response(msg)
        self.transport.close()
        if self.cycle:
            self.cycle.disconnected = True

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _restart_timer(self) -> None:
        self._stop_timer()
        self._timer = self.loop.call_later(self.timeout_keep_alive, self._drop_if_stalled)

    def _drop_if_stalled(self) -> None:
        if self._waits_for_client():
            # Closing would wait for the client to read what is left.
            self.transport.abort()
        else:
            self._restart_timer()

    def _waits_for_client(self) -> bool:
        if self.transport.is_closing():
            return True
        if self.transport.get_protocol() is not self:
            return False  # It is now a WebSocket, which has its own pings.
        return self.cycle is None or self.cycle.response_complete or self.flow.write_paused


def web_server(app: FastAPI, idle_seconds: int, **settings: Any) -> uvicorn.Server:
    """`settings` are uvicorn's. A route that reads a body must limit how long it waits for it."""
    config = uvicorn.Config(
        app,
        http=_TimedProtocol,
        timeout_keep_alive=idle_seconds,
        timeout_graceful_shutdown=2,
        # Its warnings are of clients' mistakes, which the clients hear of.
        log_level="error",
        log_config=None,  # its own would close every log handler of the program
        # The table's limits go by address, so a visitor must not be able to claim another.
        proxy_headers=False,
        **settings,
    )
    return uvicorn.Server(config)


def run_server(app: FastAPI, host: str, port: int) -> None:
    """Say on stderr where `app` is, and serve it until interrupted. Port 0 takes a free one."""
    server = web_server(app, IDLE_SECONDS, ws="none")
    with listen(host, port) as listener, contextlib.suppress(KeyboardInterrupt):
        # Uvicorn raises the signal again once it has stopped, and the bot has yet to be closed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"[{host}]" if listener.family == socket.AF_INET6 else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        print(f"serving {url}/move; the docs are at {url}/docs", file=sys.stderr, flush=True)
        server.run([listener])
