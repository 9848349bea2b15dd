"""Running the bot's HTTP routes on a port."""

import socket
import sys

import uvicorn
from fastapi import FastAPI

from kachuful_env import KachufulError
from kachuful_env.errors import quoted

MAX_CONNECTIONS = 512


def run_server(app: FastAPI, host: str, port: int) -> None:
    """Say on stderr where `app` is, and serve it until interrupted. Port 0 takes a free one."""
    with _listen(host, port) as listener:
        address = f"[{host}]" if listener.family == socket.AF_INET6 else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        print(f"serving {url}/move; the docs are at {url}/docs", file=sys.stderr, flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            # uvicorn refuses at its limit, not past it.
            limit_concurrency=MAX_CONNECTIONS + 1,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        # To the operating system, an empty name means every interface.
        raise KachufulError("--host is empty; 0.0.0.0 opens the server to the network")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        reason = getattr(error, "strerror", "that is no host name").partition(" (")[0]
        raise KachufulError(f"can't listen on {quoted(host)}, port {port}: {reason}") from None
    # Connections inherit this. Without it a reply's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
