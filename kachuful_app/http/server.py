"""Running the bot's HTTP routes on a port."""

import asyncio
import socket
import sys

import hypercorn
import hypercorn.asyncio
from fastapi import FastAPI

from kachuful_app.serving import listen

IDLE_SECONDS = 10.0


def run_server(app: FastAPI, host: str, port: int) -> None:
    """Say on stderr where `app` is, and serve it until interrupted. Port 0 takes a free one."""
    listener = listen(host, port)
    address = f"[{host}]" if listener.family == socket.AF_INET6 else host
    url = f"http://{address}:{listener.getsockname()[1]}"
    print(f"serving {url}/move; the docs are at {url}/docs", file=sys.stderr, flush=True)
    # Hypercorn times a connection from when it opens; uvicorn, only once it has been answered.
    config = hypercorn.Config.from_mapping(
        bind=f"fd://{listener.detach()}",
        backlog=socket.SOMAXCONN,
        keep_alive_timeout=IDLE_SECONDS,
        loglevel="WARNING",
    )
    asyncio.run(hypercorn.asyncio.serve(app, config))  # type: ignore[arg-type]
