"""The bot protocol over HTTP: `POST /move` with a view or a list of views."""

import asyncio
import contextlib
import json
import logging
import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kachuful_agents import Bot, BotError
from kachuful_agents.bots import UnplayableError, moves_of
from kachuful_app import schemas
from kachuful_env import KachufulError, View, ViewError
from kachuful_env.support import parse_json, quoted

MAX_BODY_BYTES = 1024 * 1024
MAX_BATCH = 256
MAX_WAITING = 1024
BODY_SECONDS = 30.0
_MAX_DISCARDED_BYTES = 2**30

_log = logging.getLogger("kachuful")


class _RefusedError(Exception):
    """A request that gets an error's status and body in place of moves."""

    def __init__(self, status: int, error: str, index: int | None = None) -> None:
        self.status = status
        self.body = {"error": error} | ({} if index is None else {"index": index})


def create_app(bot: Bot, allowed_origins: Sequence[str] = ()) -> FastAPI:
    """The routes for `bot`. Pages from `allowed_origins` may call them from a browser."""
    app = FastAPIOffline(
        title="Kachuful bot",
        summary="Send what a seat knows, and get its move. Nothing is kept between requests.",
        version=metadata.version("kachuful"),
        redoc_url=None,
    )
    app.add_middleware(
        CORSMiddleware,
        allow_origins=[_read_origin(origin) for origin in allowed_origins],
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )
    # A bot is not safe to share between threads, so requests take turns at it.
    turn = asyncio.Lock()
    waiting = asyncio.Semaphore(MAX_WAITING)

    @app.exception_handler(HTTPException)
    async def no_such_route(request: Request, error: HTTPException) -> Response:
        problem = f"{error.detail}: POST a view to /move, or see /docs"
        return _json({"error": problem}, error.status_code, error.headers)

    @app.get("/health", operation_id="health")
    async def health() -> dict[str, str]:
        """Answers once the bot is loaded, also while it thinks."""
        return {"status": "ok"}

    @app.post("/move", operation_id="move", openapi_extra=_move_operation())
    async def move(request: Request) -> Response:
        """Answer a view with a move, or a list of views with a list of moves in the same order."""
        try:
            body = await _read_body(request)
            if waiting.locked():
                raise _RefusedError(503, f"{MAX_WAITING:,} requests are waiting; try again")
            async with waiting, turn:
                return _json(await asyncio.to_thread(_answer, bot, body))
        except _RefusedError as refusal:
            return _json(refusal.body, refusal.status)

    return app


async def _read_body(request: Request) -> bytearray:
    """Too large a body is still read, since a client cut off while it sends hears no status."""
    declared = int(request.headers.get("content-length", 0))
    body = bytearray()
    whole = False
    if declared <= _MAX_DISCARDED_BYTES:
        with contextlib.suppress(TimeoutError, ClientDisconnect):
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    if len(body) <= MAX_BODY_BYTES:
                        body += chunk
                whole = True
    if max(declared, len(body)) > MAX_BODY_BYTES:
        raise _RefusedError(413, f"the body is larger than the limit of {MAX_BODY_BYTES:,} bytes")
    if not whole:
        raise _RefusedError(408, f"the body did not arrive in {BODY_SECONDS:g} seconds")
    return body


def _answer(bot: Bot, body: bytearray) -> object:
    try:
        data = parse_json(bytes(body))
    except KachufulError as error:
        raise _RefusedError(400, str(error)) from None
    if not isinstance(data, list):
        return _moves(bot, [_view(data)])[0]
    if len(data) > MAX_BATCH:
        raise _RefusedError(413, f"the list has {len(data)} views, and the limit is {MAX_BATCH}")
    views = [_view(each, index) for index, each in enumerate(data)]
    return _moves(bot, views, listed=True) if views else []


def _view(data: Any, index: int | None = None) -> View:
    try:
        return View.from_dict(data)
    except ViewError as error:
        raise _RefusedError(422, str(error), index) from None


def _moves(bot: Bot, views: list[View], listed: bool = False) -> list[dict[str, Any]]:
    # A bot's name may be a path or a command line, which is not for the server's clients.
    try:
        return [move.to_dict() for move in moves_of(bot, views)]
    except UnplayableError as error:
        index = error.row if listed else None
        raise _RefusedError(422, f"rules: this bot {error.problem}", index) from None
    except BotError as error:
        _log.error("%s", error)
        raise _RefusedError(500, "the bot failed; the server's log says why") from None


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, headers, media_type="application/json")


def _read_origin(text: str) -> str:
    """Spell an origin as browsers send it."""
    origin = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+", origin):
        raise KachufulError(
            f"{quoted(text)} is not an origin; write one like https://example.com:8443, or *"
        )
    default_port = {"http": ":80", "https": ":443"}.get(origin.partition(":")[0], "")
    return origin.removesuffix(default_port)


def _move_operation() -> dict[str, Any]:
    """The OpenAPI text of `/move`, which reads its own body so as to stop at the limit."""

    def content(schema: schemas.Schema) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema}}}

    def one_or_many(schema: schemas.Schema) -> dict[str, Any]:
        return content(
            {"oneOf": [schema, {"type": "array", "items": schema, "maxItems": MAX_BATCH}]}
        )

    errors = {
        "400": "The body is not JSON.",
        "408": f"The body took over {BODY_SECONDS:g} seconds to arrive.",
        "413": f"The body is over {MAX_BODY_BYTES:,} bytes, or lists over {MAX_BATCH} views.",
        "422": "A view is malformed or impossible, or has rules that the bot can't play.",
        "500": "The bot failed.",
        "503": f"{MAX_WAITING:,} other requests are waiting for the bot.",
    }
    return {
        "requestBody": {"required": True} | one_or_many(schemas.VIEW),
        "responses": {
            "200": {"description": "A move for each view."} | one_or_many(schemas.MOVE),
            **{code: {"description": why} | content(schemas.ERROR) for code, why in errors.items()},
        },
    }
