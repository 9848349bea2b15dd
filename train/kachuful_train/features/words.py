"""What the words of a formula mean when it is traced for a bot file, on columns or on tensors."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from kachuful_agents.features import Facts, in_python, written_by
from kachuful_train.features.columns import Column


def traced(formula: Callable[..., Any], *arguments: Any) -> Any:
    """What a formula returns."""
    return in_python(formula, _WORDS)(*arguments)


def traced_features(formula: Callable[..., None], *facts: Facts) -> dict[str, Any]:
    """What a formula writes, by name."""
    return dict(vars(written_by(formula, _WORDS, *facts)))


def _max(first: Any, second: Any) -> Any:
    if isinstance(first, Tensor):
        return first.maximum(torch.as_tensor(second).float())
    return (first - second).relu() + second


def _min(first: Any, second: Any) -> Any:
    if isinstance(first, Tensor):
        return first.minimum(torch.as_tensor(second).float())
    return second - (second - first).relu()


def _where(flag: bool | Column | Tensor, then: Any, otherwise: Any) -> Any:
    """By arithmetic, since a portable file has no operation that chooses."""
    if isinstance(flag, bool):
        return then if flag else otherwise
    return otherwise + (flag.float() if isinstance(flag, Tensor) else flag) * (then - otherwise)


_WORDS = {
    "max": _max,
    "min": _min,
    "where": _where,
    "sigmoid": torch.sigmoid,
    "scaled": lambda value, *_: value,
    "math": SimpleNamespace(
        exp=lambda power: math.e**power,
        floor=Column.floor,
        log=torch.log,
        sqrt=lambda square: square**0.5,
        tanh=torch.tanh,
    ),
}
