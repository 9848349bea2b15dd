"""The table's routes: the page and its files, the QR code, and the socket."""

import asyncio
import contextlib
import io
import ipaddress
import json
import mimetypes
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

import segno
from fastapi import FastAPI, HTTPException, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers

from kachuful_app.table.hall import CODE_LENGTH, Hall, NoRoomError
from kachuful_app.table.limits import Throttle
from kachuful_app.table.live import Client, LiveRoom
from kachuful_app.table.wording import in_plain_words
from kachuful_env import KachufulError
from kachuful_env.support import parse_json

STATIC = Path(__file__).with_name("static")

_SWEEP_SECONDS = 60
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def make_app(hall: Hall) -> FastAPI:
    # Windows can map .js to plain text, which browsers won't run as a module.
    mimetypes.add_type("text/javascript", ".js")

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await hall.close_idle_rooms()
        sweeper = asyncio.create_task(_sweep(hall))
        yield
        sweeper.cancel()
        await hall.stop()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if not _is_local_name(request.headers):
            return PlainTextResponse(f"Open the table at {hall.house.address}", 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/qr/{code}")
    def qr_code(code: str) -> Response:
        """Drawn for any code, so that it doesn't tell which rooms exist."""
        if not re.fullmatch(f"[A-Z]{{{CODE_LENGTH}}}", code):
            raise HTTPException(404)
        picture = io.BytesIO()
        link = segno.make_qr(f"{hall.house.address}/?room={code}")
        link.save(picture, kind="svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    @app.websocket("/socket")
    async def socket(websocket: WebSocket) -> None:
        if not _is_local_name(websocket.headers) or not _is_own_page(websocket.headers):
            await websocket.close()
            return
        await websocket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            await _converse(websocket, hall)

    return app


def _is_local_name(headers: Headers) -> bool:
    """Whether the server was reached by a name that no outside website could point at it."""
    name = re.sub(r":\d+$", "", headers.get("host", "")).strip("[]").lower()
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return "." not in name or name.endswith((".local", ".localhost"))


def _is_own_page(headers: Headers) -> bool:
    """Browsers let any site open a socket, but they say which site it is."""
    origin = headers.get("origin")
    return origin is None or origin.partition("://")[2] == headers.get("host")


async def _sweep(hall: Hall) -> None:
    while True:
        await asyncio.sleep(min(_SWEEP_SECONDS, hall.house.limits.idle_seconds))
        await hall.close_idle_rooms()


async def _converse(websocket: WebSocket, hall: Hall) -> None:
    limits = hall.house.limits
    try:
        greeting = await asyncio.wait_for(_receive(websocket), limits.greeting_seconds)
        live, client = await hall.admit(greeting, websocket.client.host if websocket.client else "")
    except TimeoutError:
        return
    except KachufulError as error:
        gone = isinstance(error, NoRoomError)
        refusal = {"type": "refused", "message": str(error), "gone": gone}
        await websocket.send_text(json.dumps(refusal))
        await websocket.close()
        return
    writer = asyncio.create_task(_write(websocket, client))
    try:
        await _read(websocket, live, client, Throttle(limits.messages_a_second, 1))
    finally:
        writer.cancel()
        await live.disconnect(client)


async def _read(websocket: WebSocket, live: LiveRoom, client: Client, rate: Throttle) -> None:
    while True:
        try:
            message = await _receive(websocket)
            if rate.is_spent():
                raise KachufulError(f"More than {rate.limit} messages a second are ignored.")
            rate.count()
            await live.receive(client, message)
        except KachufulError as error:
            client.send({"type": "error", "message": in_plain_words(error)})
        await asyncio.sleep(0)  # Messages that are already here must not starve other rooms.


async def _write(websocket: WebSocket, client: Client) -> None:
    # Starlette raises RuntimeError for a socket that has just closed; the reader sees that too.
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        while True:
            message = await client.next_message()
            await websocket.send_text(json.dumps(message, separators=(",", ":")))
            if message["type"] == "refused":
                await websocket.close()
                return


async def _receive(websocket: WebSocket) -> dict[str, Any]:
    event = await websocket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    message = parse_json(event.get("text") or event.get("bytes") or "")
    if not isinstance(message, dict):
        raise KachufulError("A message must be a JSON object.")
    return message
