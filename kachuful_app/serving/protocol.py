"""The bot protocol on a pair of streams: one JSON view a line in, one JSON reply a line out."""

import json
from collections.abc import Iterator
from typing import IO, Any

from kachuful_agents import Bot
from kachuful_agents.bots import MAX_LINE_BYTES
from kachuful_env import KachufulError
from kachuful_env.support import parse_json


def serve_lines(bot: Bot, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer each line until `requests` ends. A blank line gets no reply."""
    for line in _lines(requests):
        replies.write(json.dumps(_reply(bot, line)).encode() + b"\n")
        replies.flush()


def _reply(bot: Bot, line: bytes) -> dict[str, Any]:
    if _is_too_long(line):
        return {"error": f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"}
    try:
        return bot.move(parse_json(line)).to_dict()
    except KachufulError as error:
        return {"error": str(error)}


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line that isn't blank, cut just past the limit."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES)
        if line.strip() or _is_too_long(line):
            yield line


def _is_too_long(line: bytes) -> bool:
    return len(line.removesuffix(b"\n")) > MAX_LINE_BYTES
