"""Running the bot's HTTP routes on a port."""

import socket
import sys

import uvicorn
from fastapi import FastAPI

from kachuful_app.serving import listen

MAX_CONNECTIONS = 512


def run_server(app: FastAPI, host: str, port: int) -> None:
    """Say on stderr where `app` is, and serve it until interrupted. Port 0 takes a free one."""
    with listen(host, port) as listener:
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
