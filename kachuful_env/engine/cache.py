"""A disk cache of kernels that is never stale, and never stops a program.

Numba stamps a cached function with its own file alone, and so misses an edit to a kernel or a
constant that it takes from another. Here each module's cache lives in a folder named by a hash of
that module and of every project module it imports, directly or not. The folder is in the user's
cache, so the install folder may be read-only.
"""

import ast
import contextlib
import functools
import hashlib
import os
import shutil
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching

_numba: Any = numba  # its type stubs lack the settings used here
_DIGITS = 16
_KEPT_SECONDS = 30 * 24 * 3600


def cache_for(function: Callable[..., Any]) -> Any:
    """Where a dispatcher keeps `function` compiled."""
    try:
        return _Cache(function)  # type: ignore[no-untyped-call]
    except RuntimeError:  # the user has no home
        return caching.NullCache()


class _Locator(caching._CacheLocator):
    """One place only: Numba's own would fall back on `__pycache__`, where code goes stale."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._function = function
        self._py_file = file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_folder(self._function.__module__))

    def get_source_stamp(self) -> None:
        """The folder's name is the stamp."""

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class _Storage(caching.CompileResultCacheImpl):
    """With a checksum, since damaged machine code would crash the process as it loads."""

    _locator_classes: Any = [_Locator]  # noqa: RUF012 - Numba's attribute

    def reduce(self, compiled: Any) -> Any:
        payload = super().reduce(compiled)  # type: ignore[no-untyped-call]
        return _checksum(payload), payload

    def rebuild(self, context: Any, stored: Any) -> Any:
        checksum, payload = stored
        if checksum != _checksum(payload):
            raise ValueError("the code is damaged")
        return super().rebuild(context, payload)  # type: ignore[no-untyped-call]


def _checksum(payload: Any) -> int:
    _name, _kind, code = payload[0]
    return zlib.crc32(b"".join(code))


class _Cache(caching.FunctionCache):
    """A file that can't be read or written costs only the time to compile."""

    _impl_class: Any = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            os.utime(self.cache_path)  # marks the folder as in use
        try:
            return super().load_overload(signature, context)  # type: ignore[no-untyped-call]
        except Exception:  # a damaged file can raise anything
            # The code goes with its index, or a new index could name another signature's.
            with contextlib.suppress(OSError):
                for file in Path(self.cache_path).glob(f"{self._impl.filename_base}.*"):
                    file.unlink()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            _remove_unused(Path(self.cache_path).parent)
            super().save_overload(signature, compiled)  # type: ignore[no-untyped-call]


@functools.cache
def _read_once(file: str) -> bytes:
    """An edit made while a process runs must not name the code that it had already imported."""
    return Path(file).read_bytes()


@functools.cache
def _imports(source: bytes) -> list[str]:
    """The project's modules that a source may import; `from a import b` gives `a` and `a.b`."""
    names: list[str] = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.startswith("kachuful_")]


def _sources(module: str, found: dict[str, bytes]) -> dict[str, bytes]:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and module not in found:
        found[module] = _read_once(file)
        for imported in _imports(found[module]):
            _sources(imported, found)
    return found


@functools.cache
def _folder(module: str) -> Path:
    version = repr((numba.__version__, sorted(_sources(module, {}).items())))
    chosen = _numba.config.CACHE_DIR
    root = Path(chosen, "kachuful") if chosen else platformdirs.user_cache_path("kachuful", False)
    return root.expanduser() / f"{module}-{hashlib.sha256(version.encode()).hexdigest()[:_DIGITS]}"


def _remove_unused(root: Path) -> None:
    for folder in root.glob("kachuful_*-" + "[0-9a-f]" * _DIGITS):
        with contextlib.suppress(OSError):  # another process may be removing it too
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)
