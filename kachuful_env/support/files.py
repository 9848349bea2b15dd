"""Reading files as people save them, and writing files so that a crash loses nothing."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from kachuful_env.support.errors import KachufulError, quoted

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")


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
    # The library's scores mislead on short files, so none rules a reading out or ranks it.
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise KachufulError(f"{path}: is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank, with their endings, one at a time."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        # Files joined end to end carry a byte-order mark at each seam.
        if (line := found[0].lstrip("\ufeff")).strip():
            yield number, line


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` whole or not at all."""
    with new_file(path, overwrite=True) as file:
        file.write(content)


@contextlib.contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only once it is whole."""
    if not overwrite and locate(path):
        raise KachufulError(f"{path}: already exists; choose another name, or remove it")
    partial = path.parent / (path.name + ".partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise KachufulError(f"{path}: can't be written: {error.strerror}") from None
    finally:
        if partial.is_file():
            partial.unlink()
