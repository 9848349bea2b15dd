"""What makes a bot file portable: one view, fixed shapes, floats and common operations."""

import os
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from kachuful_agents.bot_file import portable_input
from kachuful_env import BatchEnv, KachufulError, Rules
from kachuful_env.views import ARRAY_AXES
from kachuful_train.features import Arrays

OPERATIONS = frozenset(
    {
        *("Abs", "Add", "Cast", "Clip", "Div", "Equal", "Floor", "Less", "Log", "Max", "Min"),
        *("Mul", "Pow", "Relu", "Sigmoid", "Sub", "Tanh"),
        *("CumSum", "Gemm", "LayerNormalization", "MatMul", "MaxPool", "ReduceMax", "ReduceSum"),
        "Softmax",
        *("Concat", "Gather", "GatherElements", "GatherND", "Pad", "Reshape", "Split", "Slice"),
        "Transpose",
    }
)
"""All that a portable file may use. docs/portable.md promises it.

tract also needs that no `Pad` is negative, and no index of a `GatherND`.
"""

_RESHAPES = ("Flatten", "Squeeze", "Unsqueeze")


class FromFloats(nn.Module):
    """A policy that takes its arrays as floats."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.policy({name: a.int() for name, a in arrays.items()})
        return outputs


def limits(rules: Rules) -> dict[str, list[int]]:
    """The `requires` of a file that has room for these rules."""
    largest = max(rules.hand_sizes)
    return {"players": [*range(2, rules.players + 1)], "hand_size": [*range(1, largest + 1)]}


def fixed_arrays(rules: Rules) -> Arrays:
    """One view, padded to the largest hand of the rules."""
    seats = rules.players
    slots = max(rules.hand_sizes)
    lengths = {"seats": seats, "slots": slots, "counts": slots + 1, "plays": seats * slots}
    arrays = BatchEnv(rules, 1, seed=0).views().arrays()
    shapes = {
        name: [lengths.get(axis, 1) if isinstance(axis, str) else axis for axis in axes]
        for name, axes in ARRAY_AXES.items()
    }
    return {name: torch.from_numpy(portable_input(arrays[name], shapes[name])) for name in shapes}


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """With its constants worked out, and only `OPERATIONS` left."""
    model = onnx.shape_inference.infer_shapes(_folded(model))
    graph = model.graph
    shapes = {each.name: each.type.tensor_type.shape for each in (*graph.value_info, *graph.output)}
    if others := {node.op_type for node in graph.node} - OPERATIONS - {"Greater", *_RESHAPES}:
        raise KachufulError(f"the bot can't be portable: it needs {', '.join(sorted(others))}")
    for node in graph.node:
        if node.op_type == "Greater":
            node.CopyFrom(helper.make_node("Less", node.input[::-1], node.output))
        elif node.op_type in _RESHAPES:
            shape = np.array([dim.dim_value for dim in shapes[node.output[0]].dim], np.int64)
            graph.initializer.append(numpy_helper.from_array(shape, name := f"{node.output[0]}:"))
            node.CopyFrom(helper.make_node("Reshape", [node.input[0], name], node.output))
    del graph.value_info[:]
    return model


def _folded(model: onnx.ModelProto) -> onnx.ModelProto:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The higher levels bring in operations of onnxruntime's own.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    with tempfile.TemporaryDirectory() as scratch:
        options.optimized_model_filepath = path = str(Path(scratch, "folded.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        # Only the graph, since onnxruntime also lists all of its own operator sets.
        model.graph.CopyFrom(onnx.load(path).graph)
    return model
