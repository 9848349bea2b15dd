"""Writing files so that a crash loses nothing, and so that no two writers share one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

from kachuful_env.support.errors import KachufulError
from kachuful_env.support.files import locate

LOCK_NAME = ".lock"


@contextlib.contextmanager
def sole_writer(path: Path, refusal: str = "another process is writing it") -> Iterator[None]:
    """Hold a file's name, or a folder that exists, and refuse any other writer meanwhile."""
    with _naming_failure(path):
        marker = path / LOCK_NAME if path.is_dir() else path.parent / f".{path.name}{LOCK_NAME}"
        marker.touch()  # or the library would make a mistyped folder
        lock = filelock.FileLock(marker, blocking=False, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise KachufulError(f"{path}: {refusal}") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # on Windows, the release removes it
            marker.unlink()
        lock.release()


@contextlib.contextmanager
def new_path(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Where to write a file, which takes the name `path` only once it is whole."""
    with sole_writer(path), _naming_failure(path):
        if not overwrite and locate(path):
            raise KachufulError(f"{path}: already exists; choose another name, or remove it")
        partial = path.parent / (path.name + ".partial")
        try:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """`new_path`, opened."""
    with new_path(path, overwrite) as partial, partial.open("wb") as file:
        yield file


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` whole or not at all."""
    with new_path(path, overwrite=True) as partial:
        partial.write_bytes(content)


@contextlib.contextmanager
def _naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KachufulError(f"{path}: can't be written: {error.strerror}") from None
