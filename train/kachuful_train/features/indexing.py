"""Indexing that is one ONNX operation, where torch's own exports as about ten."""

from typing import Any

import torch
from torch import Tensor


class _LookUp(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, values: Tensor, index: Tensor) -> Tensor:
        return values[torch.arange(len(values))[:, None], *index.unbind(-1)]

    @staticmethod
    def symbolic(graph: Any, values: Any, index: Any) -> Any:
        found = graph.op("GatherND", values, index, batch_dims_i=1)
        # Or the exporter takes the sizes that it traced to be the only ones.
        return found.setType(values.type().with_sizes([None] * 3))


def look_up(values: Tensor, index: Tensor) -> Tensor:
    """`[views, rows, width]`: each view's own `values` at `[views, rows, n]` indices.

    `values` has `n` axes between its views and its width. No index may be negative: tract
    refuses one.
    """
    found: Tensor = _LookUp.apply(values, index.long())  # type: ignore[no-untyped-call]
    return found
