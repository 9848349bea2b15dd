"""Arithmetic on named columns that exports as a few matrix operations.

Each operation of a graph costs a single move about a microsecond, whatever its size. So sums and
multiples of columns are only noted, as the weights of a matrix, and all the comparisons, products
or quotients that are ready at the same time run as one operation.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import SimpleNamespace
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

Operand: TypeAlias = "Column | float"
_Operation: TypeAlias = Callable[..., Tensor]

_ONE = 0
"""The source that is 1 in every row."""


def _ramp(numbers: Tensor) -> Tensor:
    return numbers.clamp(0, 1)


class Column:
    """A value for each row of a sheet: a weighted sum of the sheet's sources.

    Flags are 0 or 1, and only whole numbers may be compared.
    """

    def __init__(self, sheet: "Sheet", weights: dict[int, float]) -> None:
        self.sheet = sheet
        self.weights = weights

    def __add__(self, other: Operand) -> "Column":
        weights = dict(self.weights)
        for source, weight in self.sheet.column(other).weights.items():
            weights[source] = weights.get(source, 0) + weight
        return Column(self.sheet, weights)

    def __mul__(self, other: Operand) -> "Column":
        if isinstance(other, Column):
            return self.sheet.defer(torch.mul, self, other)
        return Column(self.sheet, {source: w * other for source, w in self.weights.items()})

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Column":
        return self * -1

    def __sub__(self, other: Operand) -> "Column":
        return self + other * -1

    def __rsub__(self, other: float) -> "Column":
        return self * -1 + other

    def __truediv__(self, other: Operand) -> "Column":
        if isinstance(other, Column):
            return self.sheet.defer(torch.div, self, other)
        return self * (1 / other)

    def __rtruediv__(self, other: float) -> "Column":
        return self.sheet.defer(torch.div, other, self)

    def __pow__(self, other: Operand) -> "Column":
        return self.sheet.defer(torch.pow, self, other)

    def __rpow__(self, other: float) -> "Column":
        return self.sheet.defer(torch.pow, other, self)

    def floor(self) -> "Column":
        return self.sheet.defer(torch.floor, self)

    def relu(self) -> "Column":
        return self.sheet.defer(torch.relu, self)

    def __abs__(self) -> "Column":
        return self.relu() + (-self).relu()

    def __gt__(self, other: Operand) -> "Column":
        return self.sheet.defer(_ramp, self - other)

    def __ge__(self, other: Operand) -> "Column":
        return self > other - 1

    def __lt__(self, other: Operand) -> "Column":
        return 1 - (self >= other)

    def __le__(self, other: Operand) -> "Column":
        return 1 - (self > other)

    def __eq__(self, other: Operand) -> "Column":  # type: ignore[override]
        return (self >= other) - (self > other)


class Sheet:
    """Columns over `[views, rows]`. One that is not finite spoils its whole row.

    Work is put off until a tensor is asked for, so state what can be stated before asking.
    """

    def __init__(self, shared: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> None:
        """From facts that are `[views, 1, 1]`, and facts that are `[views, rows, 1]`."""
        ones = torch.ones_like(next(iter(own.values())))
        self._blocks = [ones]
        self._places = {_ONE: 0}
        """Of each source that has been worked out, in the joined blocks."""
        self._deferred: dict[int, tuple[_Operation, list[Column]]] = {}
        self._known: dict[object, Column] = {}
        self.shared = self._add(shared, [ones * torch.cat(list(shared.values()), 2)])
        self.own = self._add(own, list(own.values()))

    def _add(self, names: Collection[str], blocks: list[Tensor]) -> SimpleNamespace:
        sources = range(len(self._places), len(self._places) + len(names))
        self._store(blocks, sources)
        columns = (Column(self, {source: 1}) for source in sources)
        return SimpleNamespace(**dict(zip(names, columns, strict=True)))

    def tensor(self, *columns: Column) -> Tensor:
        """`[views, rows, columns]`."""
        while not self._are_ready(columns):
            self._advance()
        if len(self._blocks) > 1:
            self._blocks = [torch.cat(self._blocks, 2)]
        return self._blocks[0] @ self._matrix(columns)

    def column(self, value: Operand) -> Column:
        return value if isinstance(value, Column) else Column(self, {_ONE: value})

    def defer(self, operation: _Operation, *operands: Operand) -> Column:
        """The column that an elementwise operation will give."""
        columns = [self.column(operand) for operand in operands]
        if any(column.sheet is not self for column in columns):
            raise ValueError("columns of different sheets can't be combined")
        key = (operation, *(frozenset(column.weights.items()) for column in columns))
        if key not in self._known:
            source = len(self._places) + len(self._deferred)
            self._deferred[source] = (operation, columns)
            self._known[key] = Column(self, {source: 1})
        return self._known[key]

    def _advance(self) -> None:
        """Work out all that is ready, in one operation of each kind."""
        ready: dict[_Operation, dict[int, list[Column]]] = {}
        for source, (operation, operands) in self._deferred.items():
            if self._are_ready(operands):
                ready.setdefault(operation, {})[source] = operands
        results = [
            operation(*(self.tensor(*side) for side in zip(*group.values(), strict=True)))
            for operation, group in ready.items()
        ]
        for result, group in zip(results, ready.values(), strict=True):
            self._store([result], list(group))

    def _store(self, blocks: list[Tensor], sources: Sequence[int]) -> None:
        self._blocks += blocks
        for source in sources:
            self._deferred.pop(source, None)
            self._places[source] = len(self._places)

    def _are_ready(self, columns: Sequence[Column]) -> bool:
        return all(source in self._places for column in columns for source in column.weights)

    def _matrix(self, columns: Sequence[Column]) -> Tensor:
        matrix = np.zeros((len(self._places), len(columns)), np.float32)
        for index, column in enumerate(columns):
            for source, weight in column.weights.items():
                matrix[self._places[source], index] = weight
        return torch.from_numpy(matrix)
