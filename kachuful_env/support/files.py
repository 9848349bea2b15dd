"""Finding and reading files as people save them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from kachuful_env.support.errors import KachufulError, quoted

_BYTE_ORDER_MARK = "\ufeff"
_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")
_CUT_LETTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]{0,2}[\n\0]*\Z")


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
    return _as_text(_read_bytes(path, limit), path).removeprefix(_BYTE_ORDER_MARK)


def read_json_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank, numbered, of a JSON Lines file of at most `limit` bytes."""
    # Whole JSON ends in ASCII, so this takes only from a last line that was cut short.
    text = _as_text(_CUT_LETTER.sub(b"", _read_bytes(path, limit)), path)
    for number, found in enumerate(_LINE.finditer(text), 1):
        # Files joined end to end carry a byte-order mark at each seam.
        line = found[1].lstrip(_BYTE_ORDER_MARK)
        if line.strip():
            yield number, f"{line}\n" if found[2] else line


def _read_bytes(path: Path, limit: int) -> bytes:
    too_large = KachufulError(f"{path}: is larger than the limit of {limit:,} bytes")
    raw = bytearray()
    try:
        if path.stat().st_size > limit:
            raise too_large
        with path.open("rb") as file:
            while block := file.read(2**20):
                raw += block
                if len(raw) > limit:  # a pipe tells no size
                    raise too_large
    except OSError as error:
        raise KachufulError(f"{path}: can't be read: {error.strerror}") from None
    return bytes(raw)


def _as_text(raw: bytes, path: Path) -> str:
    import ftfy  # slow to import, and many commands read no text

    try:
        return ftfy.guess_bytes(raw)[0]
    except UnicodeDecodeError as error:
        raise KachufulError(f"{path}: is damaged UTF-16 text: {error.reason}") from None
