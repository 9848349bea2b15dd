"""How a feature is written: as a formula that compiles for one view, and is traced for a bot file.

A formula is a subkernel with no loop and no `if`. It uses arithmetic, comparisons, `min`, `max`,
`abs`, `math` and the few words here, and it compares only whole numbers. A flag is 0 or 1, so
`a * b` is "both" and `1 - a` is "not".
"""

import math
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kachuful_env.engine import rebound, subkernel

Facts: TypeAlias = Any
"""Numbers by name: a record in a kernel, and columns or tensors in a bot file's graph."""

_LIMIT = 6.0
"""No scaled number goes past this, however odd the rules."""


@subkernel
def where(flag: Any, then: Any, otherwise: Any) -> Any:
    return then if flag else otherwise


@subkernel
def sigmoid(x: Any) -> Any:
    return 1 / (1 + math.exp(-min(max(x, -30.0), 30.0)))


@subkernel
def scaled(value: Any, unit: float = 1.0, steps: tuple[float, ...] = ()) -> Any:
    """Declare a feature to be a `Number`, with this unit and these steps. The rest are flags."""
    return value


class Number(NamedTuple):
    """Enters a network once divided by its `unit`, and once more for each of its `steps`.

    A step is a ramp from 0 to 1 that ends there: a small network learns "exactly one higher card
    is out" far sooner from steps than from a magnitude.
    """

    unit: float = 1.0
    steps: tuple[float, ...] = ()


class FeatureList(NamedTuple):
    """The names of one kind of token's features, in the order that a network takes them."""

    flags: tuple[str, ...]
    numbers: dict[str, Number]

    @property
    def names(self) -> tuple[str, ...]:
        return *self.flags, *self.numbers

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def columns(self) -> list[tuple[int, float, float, float, float]]:
        """For each input of a network: the value that it is from, its slope, offset and bounds."""
        columns = [(source, 1.0, 0.0, 0.0, 1.0) for source in range(len(self.flags))]
        for source, number in enumerate(self.numbers.values(), len(self.flags)):
            columns.append((source, 1 / number.unit, 0.0, -_LIMIT, _LIMIT))
            columns += [(source, 1.0, 1.0 - step, 0.0, 1.0) for step in number.steps]
        return columns


def in_python(formula: Callable[..., Any], words: Mapping[str, Any]) -> Callable[..., Any]:
    """The formula as a plain function, in which `words` stand for the names that it uses."""
    return rebound(formula, lambda inner: in_python(inner, words), words)


def written_by(formula: Callable[..., Any], words: Mapping[str, Any], *facts: Facts) -> Any:
    """What a formula writes to its last argument, as attributes in the order written."""
    out = types.SimpleNamespace()
    in_python(formula, words)(*facts, out)
    return out


def features_of(formula: Callable[..., None], *facts: np.dtype[np.void]) -> FeatureList:
    """Learn the features that a formula writes, by trying it on a record of each kind."""
    samples = (types.SimpleNamespace(**dict.fromkeys(kind.names or (), 0.5)) for kind in facts)
    written = vars(written_by(formula, {"scaled": lambda _, *scale: Number(*scale)}, *samples))
    numbers = {name: value for name, value in written.items() if isinstance(value, Number)}
    return FeatureList(tuple(name for name in written if name not in numbers), numbers)


def float_record(names: Iterable[str], kind: str = "f4") -> np.dtype[np.void]:
    """Declared aligned, or a GPU would read and write each field a byte at a time."""
    return np.dtype([(name, kind) for name in names], align=True)
