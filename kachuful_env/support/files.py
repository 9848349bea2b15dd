"""Finding and reading files as people save them."""

import io
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import chardet

from kachuful_env.support.errors import KachufulError, quoted

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def expand(name: str | Path) -> Path:
    """A path as a shell reads it: `~` is a home folder, unless there is no such user."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises for such a name


def locate(name: str | Path) -> Path | None:
    """The file or folder that a person named, or None if there is none."""
    try:
        path = expand(name)
        return path if name and path.exists() else None
    except OSError as error:
        raise KachufulError(f"{quoted(str(name))}: {error.strerror}") from None


def read_text(path: Path, limit: int) -> str:
    """Read at most `limit` bytes of UTF-8, UTF-16 or Windows text."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise KachufulError(f"{path}: can't be read: {error.strerror}") from None
    if len(raw) > limit:
        raise KachufulError(f"{path}: is larger than the limit of {limit:,} bytes")
    return raw.decode(_encoding(raw), "replace")


def read_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """Stream a text file's lines that aren't blank, numbered, each at most `limit` characters."""
    try:
        with io.BufferedReader(io.FileIO(path), limit) as raw:
            # The first line decides, since the last may be cut in the middle of a character.
            first = raw.peek().partition(b"\n")[0]
            file = io.TextIOWrapper(raw, _encoding(first), "replace")
            for number in itertools.count(1):
                if not (line := file.readline(limit + 1)):
                    return
                if len(line) > limit:
                    raise KachufulError(
                        f"{path}: line {number}: is longer than the limit of {limit:,} characters"
                    )
                # Files joined end to end carry a byte-order mark at each seam.
                if (line := line.lstrip("\ufeff")).strip():
                    yield number, line
    except OSError as error:
        raise KachufulError(f"{path}: can't be read: {error.strerror}") from None


def _encoding(sample: bytes) -> str:
    """What is not text has no encoding, and is left for its parser to refuse."""
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
