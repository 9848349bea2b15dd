"""A disk cache of kernels that is never stale, and never stops a program.

Numba stamps a cached function with its own file alone, and so misses an edit to a kernel or a
constant that it takes from another. Here each module's cache lives in a folder named by a hash of
that module and of every project module it imports, directly or not. The folder is in the user's
cache, so the install folder may be read-only. Processes that start together share the work: while
one compiles a function, the others wait and then load it.
"""

import ast
import contextlib
import functools
import hashlib
import os
import re
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import caching, compiler_lock, registry

_numba: Any = numba  # its type stubs lack the settings used here
_DIGITS = 16
_KEPT_SECONDS = 30 * 24 * 3600
_IMPORT = re.compile(rb"^(?:from|import) kachuful_[^(\n]*(?:\([^)]*\))?", re.MULTILINE)
"""Parsing whole files would add a tenth of a second to every start."""
_PATIENCE_SECONDS = 30
"""How long to wait for another process's compiler, which may have been suspended."""


class Cached(registry.CPUDispatcher):
    """What `numba.njit` makes of a function, with our cache."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options})
        with contextlib.suppress(RuntimeError):  # the user has no home
            self._cache = _Cache(function)  # type: ignore[no-untyped-call]

    def compile(self, sig: Any) -> Any:
        if sig in self.overloads or not isinstance(self._cache, _Cache):
            return super().compile(sig)
        # Every process takes Numba's lock first, and a caller's before its callee's.
        with compiler_lock.global_compiler_lock, self._cache.held():
            return super().compile(sig)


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

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keep other processes from this function's files, if the disk has locks."""
        marker = Path(self.cache_path, f".{self._impl.filename_base}.lock")
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError, NotImplementedError):  # a timeout is an OSError
                stack.enter_context(
                    filelock.FileLock(marker, _PATIENCE_SECONDS, fallback_to_soft=False)
                )
            yield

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
    for node in ast.parse(b"\n".join(_IMPORT.findall(source))).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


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
