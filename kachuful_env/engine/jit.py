"""Compiling kernels with a disk cache that is never stale.

Numba stamps a cached function with its own file alone, and so misses an edit to a kernel or a
constant that it takes from another. Here each module's cache lives in a folder named by a hash of
that module and of every project module it imports, directly or not. The folder is in the user's
cache, so the install folder may be read-only.
"""

import ast
import functools
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

_numba: Any = numba  # its type stubs lack the settings used here
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the result on disk."""
    folder = _cache_folder(function.__module__)
    previous = _numba.config.CACHE_DIR
    _numba.config.CACHE_DIR = folder or previous
    try:
        compile_ = _numba.njit(cache=folder is not None, error_model="numpy", nogil=True)
        return cast(_Function, compile_(function))
    finally:
        _numba.config.CACHE_DIR = previous


def subkernel(function: _Function) -> _Function:
    """Compile a function that only other kernels call; it is inlined into them and their cache."""
    compile_ = _numba.njit(
        error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )
    return cast(_Function, compile_(function))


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
def _cache_folder(module: str) -> str | None:
    """Where this version of `module` is cached, or None if nowhere can be written."""
    digest = hashlib.sha256(repr(sorted(_sources(module, {}).items())).encode()).hexdigest()
    try:
        chosen = _numba.config.CACHE_DIR
        root = (
            Path(chosen, "kachuful") if chosen else platformdirs.user_cache_path("kachuful", False)
        )
        folder = root.expanduser() / f"{module}-{digest[:16]}"  # raises if there is no home
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return str(folder) if os.access(folder, os.W_OK) else None
