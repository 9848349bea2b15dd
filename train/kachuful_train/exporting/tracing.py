"""Where torch's tracing exporter fails, or goes wrong in silence, on ordinary networks."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch.onnx import symbolic_helper


@contextlib.contextmanager
def mended_exporter(opset: int) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        # Attention's fused operator has no ONNX form.
        stack.callback(
            torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled()
        )
        torch.backends.mha.set_fastpath_enabled(False)
        for name, translate in (("aten::index_add", _index_add), ("aten::unflatten", _unflatten)):
            torch.onnx.register_custom_op_symbolic(name, translate, opset)  # type: ignore[attr-defined]
            stack.callback(torch.onnx.unregister_custom_op_symbolic, name, opset)  # type: ignore[attr-defined]
        yield


@symbolic_helper.parse_args("v", "i", "v", "v", "v")
def _index_add(graph: Any, sums: Any, axis: int, index: Any, rows: Any, scale: Any) -> Any:
    """Torch's own translation keeps only one of the rows that share an index."""
    shape = [1] * rows.type().dim()
    shape[axis] = -1
    index = graph.op("Reshape", index, _constant(graph, shape))
    index = graph.op("Expand", index, graph.op("Shape", rows))
    scaled = graph.op("Mul", rows, graph.op("CastLike", scale, rows))
    return graph.op("ScatterElements", sums, index, scaled, axis_i=axis, reduction_s="add")


@symbolic_helper.parse_args("v", "i", "v")
def _unflatten(graph: Any, tensor: Any, axis: int, sizes: Any) -> Any:
    """After torch's own translation, attention keeps the length that it was traced on."""
    rank = tensor.type().dim()
    shape = graph.op("Shape", tensor)
    before, after = (
        graph.op("Slice", shape, _constant(graph, [start]), _constant(graph, [stop]))
        for start, stop in ((0, axis % rank), (axis % rank + 1, rank))
    )
    return graph.op("Reshape", tensor, graph.op("Concat", before, sizes, after, axis_i=0))


def _constant(graph: Any, numbers: list[int]) -> Any:
    return graph.op("Constant", value_t=torch.tensor(numbers))
