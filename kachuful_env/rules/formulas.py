"""Scoring by formula, worked out into payoff tables."""

import functools
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from kachuful_env.engine import Ints
from kachuful_env.rules.arithmetic import Expression, read_expression
from kachuful_env.support import KachufulError, Settings, quoted

MAX_PAYOFF = 1_000_000


def _read_formula(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise KachufulError(f'must be a formula such as "10 + bid", not {quoted(value)}')
    text = "0" if value is None else str(value)
    read_expression(text)
    return " ".join(text.split())


_Formula = Annotated[str, BeforeValidator(_read_formula)]


class Formulas(Settings):
    """A hand's score as arithmetic on `bid`, `tricks`, `size` and `off`; one left out is 0."""

    if_made: _Formula = "0"
    if_missed: _Formula = "0"


@functools.lru_cache(maxsize=512)
def work_out(formulas: Formulas, sizes: frozenset[int]) -> Ints:
    """The payoffs of hands of these sizes, as the engine takes them: by size, bid and tricks."""
    payoffs = np.zeros(_cells(max(sizes)).shape[1], np.int32)
    for name, text in formulas:
        expression = read_expression(text)
        places, cases, case_of = _cases(sizes, name == "if_made", expression.variables)
        try:
            payoffs[places] = np.array([_payoff(expression, case) for case in cases])[case_of]
        except KachufulError as error:
            raise KachufulError(f"scoring: {name}: {error}") from None
    payoffs.flags.writeable = False
    return payoffs


def _payoff(expression: Expression, inputs: list[int]) -> int:
    try:
        payoff = expression(inputs)
        if not -MAX_PAYOFF <= payoff <= MAX_PAYOFF:
            raise KachufulError(f"passes the limit of {MAX_PAYOFF:,} points either way")
        if payoff.denominator != 1:
            raise KachufulError(f"gives {float(payoff):g}, not a whole number")
    except KachufulError as error:
        given = ", ".join(map("{} = {}".format, expression.variables, inputs))
        raise KachufulError(f"with {given}, it {error}" if given else str(error)) from None
    return payoff.numerator


@functools.cache
def _cells(largest: int) -> Ints:
    """The size, the bid and the tricks of each payoff, for hands of 0 to `largest` cards."""
    return np.array(
        [(size, *cell) for size in range(largest + 1) for cell in np.ndindex(size + 1, size + 1)]
    ).T


@functools.lru_cache(maxsize=256)
def _cases(
    sizes: frozenset[int], made: bool, variables: tuple[str, ...]
) -> tuple[Ints, list[list[int]], Ints]:
    """Where a formula's payoffs go, the distinct values of its variables, and each place's case."""
    size, bid, tricks = _cells(max(sizes))
    columns = {"bid": bid, "tricks": tricks, "size": size, "off": abs(bid - tricks)}
    places = np.flatnonzero(np.isin(size, list(sizes)) & ((bid == tricks) == made))
    inputs = np.array([columns[name][places] for name in variables], int).reshape(-1, len(places))
    keys = (max(sizes) + 1) ** np.arange(len(variables)) @ inputs
    _, first, case_of = np.unique(keys, return_index=True, return_inverse=True)
    return places, inputs.T[first].tolist(), case_of
