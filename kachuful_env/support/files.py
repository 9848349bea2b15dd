"""Reading files as people save them, and writing files so that a crash loses nothing."""

import codecs
import contextlib
import io
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from kachuful_env.support.errors import KachufulError, quoted

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def read_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """Stream a text file's lines that aren't blank, numbered, each at most `limit` characters."""
    try:
        with path.open("rb") as raw:
            wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            file = io.TextIOWrapper(raw, "utf-16" if wide else "utf-8", errors="replace")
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
