"""Declaring kernels: the decorators, and the few words whose meaning depends on the device."""

import functools
import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
import numpy as np

from kachuful_env.engine.cache import Cached
from kachuful_env.engine.interpreting import interpreted, widened
from kachuful_env.engine.layout import Ints

_numba: Any = numba  # its type stubs lack the settings used here
_Function = TypeVar("_Function", bound=Callable[..., Any])

INTERPRETED = bool(_numba.config.DISABLE_JIT)


def kernel(function: _Function) -> _Function:
    """Compile for the CPU a function that Python calls, and keep the result on disk."""
    if INTERPRETED:
        return cast(_Function, interpreted(function))
    return cast(_Function, Cached(function, error_model="numpy", nogil=True))


def subkernel(function: _Function) -> _Function:
    """Compile a function that only other kernels call; it is inlined into them."""
    if INTERPRETED:
        return cast(_Function, interpreted(function))
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, _Inlined(function, error_model="numpy", **options))


class _Inlined(Cached):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile it again for each constant that a caller passes."""
        plain = _numba.types.unliteral
        return super().get_call_template(
            tuple(map(plain, args)), {name: plain(kind) for name, kind in kws.items()}
        )


def parallel_kernel(function: _Function) -> _Function:
    """A kernel that runs where its first argument lies, on the CPU or on a GPU.

    It takes arrays and numbers, returns nothing, and is one loop over `each`, whose rounds may run
    in any order or at once. It and its subkernels allocate only `scratch`, and use no NumPy
    function on whole arrays.
    """
    on_cpu = kernel(function)

    @functools.wraps(function)
    def run(first: Any, *others: Any) -> None:
        if isinstance(first, np.ndarray):
            on_cpu(first, *others)
        else:
            first.device.launch(function, first, *others)

    return cast(_Function, run)


def rebound(
    function: Any, replace: Callable[[Any], Any], words: Mapping[str, Any]
) -> Callable[..., Any]:
    """A kernel's source as a plain function, for another compiler or a tracer.

    `words` give names other meanings in it, and every other subkernel goes through `replace`.
    """
    source = inspect.unwrap(function)
    used = {name: source.__globals__.get(name) for name in source.__code__.co_names}
    inner = {
        name: replace(value)
        for name, value in used.items()
        if name not in words and hasattr(value, "py_func")
    }
    namespace = source.__globals__ | inner | dict(words)
    return types.FunctionType(source.__code__, namespace, argdefs=source.__defaults__)


each = range
"""`each(count)` gives the rounds of a parallel kernel's loop: on a GPU, this thread's share."""

scratch: Any = (lambda *form: widened(np.empty(*form))) if INTERPRETED else np.empty
"""`scratch(shape, dtype)` is an unset array of constant shape: on a GPU, this thread's own."""


@subkernel
def count_up(counts: Ints, index: int) -> int:
    """Add one to a count that other rounds may share, and return what it was."""
    before: int = counts[index]
    counts[index] += 1
    return before
