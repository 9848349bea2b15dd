"""Writing files so that a crash loses nothing, and so that no two writers share one."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

from kachuful_env.support.errors import KachufulError
from kachuful_env.support.files import locate

LOCK_NAME = ".kachuful-lock"
PARTIAL_NAME = ".kachuful-partial"
"""These follow a dot and a file's name. They are ours by name, so we may replace what has one."""

_LEASE_SECONDS = 15.0
"""How long a writer on a disk without locks may give no sign of life before it counts as dead."""


@contextlib.contextmanager
def sole_writer(path: Path, refusal: str = "another process is writing it") -> Iterator[None]:
    """Hold a file's name, or a folder that exists, and refuse any other writer meanwhile."""
    with contextlib.ExitStack() as stack:
        with naming_failure(path):
            marker = path / LOCK_NAME if path.is_dir() else _beside(path, LOCK_NAME)
            hold = _locked if _has_locks(marker.parent) else _leased
            try:
                stack.enter_context(hold(marker))
            except filelock.Timeout:
                raise KachufulError(f"{path}: {refusal}") from None
        yield


@contextlib.contextmanager
def new_path(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Where to write a file, which takes the name `path` only once it is whole."""
    with sole_writer(path), naming_failure(path):
        if not overwrite and locate(path):
            raise KachufulError(f"{path}: already exists; choose another name, or remove it")
        partial = _beside(path, PARTIAL_NAME)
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


def _beside(path: Path, ending: str) -> Path:
    return path.parent / f".{path.name}{ending}"


def _has_locks(folder: Path) -> bool:
    """Some clusters' shared disks have none. A mistyped folder fails here, and so is not made."""
    with tempfile.TemporaryFile(dir=folder) as trial:
        try:
            return filelock.lock_descriptor(trial.fileno(), blocking=False)
        except OSError:
            return False


@contextlib.contextmanager
def _locked(marker: Path) -> Iterator[None]:
    with filelock.FileLock(marker, blocking=False, thread_local=False):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # on Windows, the release removes it
                marker.unlink()


def _leased(marker: Path) -> filelock.SoftFileLease:
    """A lease runs out, so a job that was killed on one machine can go on from another."""
    return filelock.SoftFileLease(
        marker, lease_duration=_LEASE_SECONDS, timeout=1.5 * _LEASE_SECONDS, thread_local=False
    )


@contextlib.contextmanager
def naming_failure(path: Path) -> Iterator[None]:
    """Report a failure of the system as one to write `path`."""
    try:
        yield
    except OSError as error:
        raise KachufulError(f"{path}: can't be written: {error.strerror}") from None
