"""Checking what a batch's caller passes, since kernels check no bounds.

Each function returns int64 on the batch's device. An array that is already on a GPU is checked
there, and only a verdict or a count comes back to the host.
"""

from typing import Any

import numpy as np

from kachuful_env.engine import (
    CPU,
    Bools,
    Device,
    Ints,
    Records,
    count_up,
    each,
    parallel_kernel,
)
from kachuful_env.support import KachufulError, counted

_STRETCH = 128
"""The rows of a mask that one thread goes through."""


def read_rows(device: Device, rows: Any, numbers: Ints) -> Ints:
    """Some of the tables' `numbers`, which are on the host, picked by numbers or by a mask."""
    tables = len(numbers)
    if _is_on_gpu(device, rows):
        rows = device.borrow(rows)
        if rows.dtype.kind == "b" and rows.shape == (tables,):
            return _rows_of_mask(device, rows)
        if rows.dtype.kind in "iu" and len(rows.shape) == 1:
            picked: Ints = _as_int64(device, rows)
            if not refusal(device, _wrap_rows, picked, tables):
                return picked
    try:
        given = np.atleast_1d(rows)
        picked = numbers[given].reshape(-1) if given.size else numbers[:0]
    except IndexError:
        raise KachufulError(f"rows must be numbers below {tables}, or a mask") from None
    placed: Ints = device.put(picked)
    return placed


def one_each(device: Device, name: str, given: Any, rows: Ints) -> Ints:
    """A whole number for each of `rows`."""
    on_gpu = _is_on_gpu(device, given)
    array = device.borrow(given) if on_gpu else np.asarray(given)
    if array.shape != rows.shape or (len(rows) and array.dtype.kind not in "iu"):
        raise KachufulError(
            f"{name} must be {counted(len(rows), 'whole number')}, one for each table, "
            f"not {array.dtype} of shape {array.shape}"
        )
    numbers: Ints = _as_int64(device, array) if on_gpu else device.put(array.astype(np.int64))
    return numbers


def read_seats(device: Device, seats: Any, tables: Records, rows: Ints) -> Ints:
    """A seat at each of `rows`, from one for all or one for each; none for None."""
    if seats is None:
        none: Ints = device.empty(0, np.int64)
        return none
    seats = device.borrow(seats) if _is_on_gpu(device, seats) else np.asarray(seats)
    listed = seats if seats.shape else np.full(len(rows), np.asarray(seats))
    chosen = one_each(device, "seats", listed, rows)
    if refusal(device, _check_seats, tables, rows, chosen):
        raise KachufulError("seats: a table has no such seat")
    return chosen


def refuse_repeats(device: Device, rows: Ints, tables: int) -> None:
    """Two threads must not write one table."""
    if row := refusal(device, _find_repeat, rows, device.zeros(tables, np.int32)):
        raise KachufulError(f"table {row - 1} is listed twice")


def refusal(device: Device, check: Any, *arguments: Any) -> int:
    """Run a kernel whose last argument is a zero to overwrite if it finds a fault, and read it."""
    refused = device.zeros(1, np.int64)
    check(*arguments, refused)
    return int(np.asarray(refused)[0])


def _is_on_gpu(device: Device, given: object) -> bool:
    return device is not CPU and hasattr(given, "__cuda_array_interface__")


def _as_int64(device: Device, given: Ints) -> Ints:
    numbers: Ints = device.empty(len(given), np.int64)
    _copy(given, numbers)
    return numbers


def _rows_of_mask(device: Device, mask: Bools) -> Ints:
    counts = device.zeros(-(-len(mask) // _STRETCH), np.int64)
    _count_stretches(mask, counts)
    ends = np.asarray(counts).cumsum()
    rows: Ints = device.empty(int(ends[-1]), np.int64)
    _list_stretches(mask, counts, device.put(ends), rows)
    return rows


@parallel_kernel
def _copy(source: Ints, target: Ints) -> None:
    for index in each(len(source)):
        target[index] = source[index]


@parallel_kernel
def _wrap_rows(rows: Ints, tables: int, refused: Ints) -> None:
    """A negative row counts from the end, as in NumPy."""
    for index in each(len(rows)):
        if -tables <= rows[index] < tables:
            rows[index] += tables * (rows[index] < 0)
        else:
            refused[0] = 1


@parallel_kernel
def _check_seats(tables: Records, rows: Ints, seats: Ints, refused: Ints) -> None:
    for index in each(len(rows)):
        if not 0 <= seats[index] < tables[rows[index]].players:
            refused[0] = 1


@parallel_kernel
def _find_repeat(rows: Ints, listed: Ints, refused: Ints) -> None:
    for index in each(len(rows)):
        if count_up(listed, rows[index]):
            refused[0] = rows[index] + 1


@parallel_kernel
def _count_stretches(mask: Bools, counts: Ints) -> None:
    for stretch in each(len(counts)):
        for row in range(stretch * _STRETCH, min((stretch + 1) * _STRETCH, len(mask))):
            counts[stretch] += mask[row]


@parallel_kernel
def _list_stretches(mask: Bools, counts: Ints, ends: Ints, rows: Ints) -> None:
    for stretch in each(len(counts)):
        index = ends[stretch] - counts[stretch]
        for row in range(stretch * _STRETCH, min((stretch + 1) * _STRETCH, len(mask))):
            if mask[row]:
                rows[index] = row
                index += 1
