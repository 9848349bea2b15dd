"""Finding our own network in a bot file, and making sure that it plays as the file's graph does."""

import functools
import re
from collections.abc import Callable

import numpy as np

from kachuful_agents.inference.dense import Dense
from kachuful_agents.inference.network import FastNetwork
from kachuful_env import BatchEnv, ViewBatch
from kachuful_env.engine import Floats

_PREFIX = "policy.network."
_PROBED = ({"players": 3, "schedule": [2, 4], "scoring": "ten_plus_bid"}, {"schedule": [1, 5]})
_TOLERANCE = 2e-4
"""Of a probability."""


def fast_network(content: bytes, graph: Callable[[ViewBatch], Floats]) -> FastNetwork | None:
    """The network in a bot file, if it gives the probabilities that the file's `graph` gives."""
    views = _probes()
    try:
        weights = _named_weights(content)
        layers, norms = _layers(weights)
        (least,) = weights.get("bid_outcomes.least_chance", np.zeros(1)).tolist()
        # A file doesn't say whether it heeds the standings, but its answers do.
        networks = [FastNetwork(layers, norms, standings, least) for standings in (True, False)]
        answers = [each.probabilities(views) for each in networks]
    except (LookupError, ValueError):  # other layers, or other widths
        return None
    expected = graph(views)
    errors = [float(abs(each - expected).max()) for each in answers]
    return networks[int(np.argmin(errors))] if min(errors) < _TOLERANCE else None


@functools.cache
def _probes() -> ViewBatch:
    """Every position of a few short matches."""
    env = BatchEnv(list(_PROBED), 6, seed=0, skip_forced=True)
    rng = np.random.default_rng(0)
    views = []
    while len(rows := np.flatnonzero(~env.done)):
        views += list(turn := env.views(rows))
        env.play((turn.legal() * rng.uniform(1, 2, turn.legal().shape)).argmax(axis=1), rows)
    return ViewBatch.of(views)


def _named_weights(content: bytes) -> dict[str, Floats]:
    """The network's tensors, by their names in the torch module."""
    import onnx  # slow to import, and a single move never needs it

    graph = onnx.load_from_string(content).graph
    tensors = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        # The exporter stores equal tensors once.
        if node.op_type == "Identity" and node.input[0] in tensors:
            tensors[node.output[0]] = tensors[node.input[0]]
    made_by = {node.output[0]: node for node in graph.node}
    for node in graph.node:
        # It also transposes some weights, and drops their names. Their biases keep theirs.
        if node.op_type == "Add" and re.fullmatch(rf"{_PREFIX}.*\.bias", node.input[0]):
            weight = tensors[made_by[node.input[1]].input[1]]
            tensors[node.input[0].removesuffix("bias") + "weight"] = weight.T
    return {n.removeprefix(_PREFIX): each for n, each in tensors.items() if n.startswith(_PREFIX)}


def _layers(
    weights: dict[str, Floats],
) -> tuple[dict[str, Dense], dict[str, tuple[Floats, Floats]]]:
    layers = {}
    norms = {}
    for name in (key.removesuffix(".bias") for key in weights if key.endswith(".bias")):
        weight = weights[f"{name}.weight"]
        bias = weights[f"{name}.bias"]
        if weight.ndim == 1:
            norms[name] = weight.copy(), bias.copy()
        elif f"{name}.centre" in weights:
            layers[name] = Dense(weight, bias - weight @ weights[f"{name}.centre"])
        else:
            layers[name] = Dense(weight, bias)
    return layers, norms
