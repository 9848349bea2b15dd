"""Indexing that is one ONNX operation, where torch's own exports as about ten."""

from typing import Any

import torch
from torch import Tensor


class _LookUp(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, source: Tensor, index: Tensor) -> Tensor:
        return source[torch.arange(len(source))[:, None], *index.unbind(-1)]

    @staticmethod
    def symbolic(graph: Any, source: Any, index: Any) -> Any:
        found = graph.op("GatherND", source, index, batch_dims_i=1)
        # Or the exporter takes the sizes that it traced to be the only ones.
        return found.setType(source.type().with_sizes([None] * 3))


def look_up(source: Tensor, index: Tensor) -> Tensor:
    """`[views, rows, width]`: each view's own `source` at `[views, rows, n]` indices.

    `source` has `n` axes between its views and its width. No index may be negative: tract
    refuses one.
    """
    found: Tensor = _LookUp.apply(source, index.long())  # type: ignore[no-untyped-call]
    return found
