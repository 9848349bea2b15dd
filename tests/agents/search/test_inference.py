"""Our own networks, run by kernels from a bot file's weights."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from kachuful_agents import load_bot
from kachuful_agents.bots import shipped_file
from kachuful_agents.inference import fast_network
from kachuful_agents.inference.dense import Dense
from kachuful_env import Match, ViewBatch
from playing import random_play, random_rules

FIRST_RELEASE = Path(__file__).parents[2] / "samples" / "bot_v1.onnx"


@pytest.fixture(scope="module")
def views():
    matches = [list(random_play(Match(random_rules(seed), seed=0))) for seed in range(25)]
    return ViewBatch.of([view for each in matches for view in each[:: len(each) // 20 + 1]])


@pytest.mark.parametrize("name", ["champion", FIRST_RELEASE])
def test_the_kernels_give_the_probabilities_of_the_graph(name, views):
    bot = load_bot(name)
    _, fast = bot.act_with_probabilities(views)
    assert bot._network is not None
    bot._network = None
    assert abs(fast - bot.act_with_probabilities(views)[1]).max() < 1e-3


def test_a_view_gets_the_very_same_probabilities_in_any_batch(views):
    bot = load_bot("champion")
    together = bot.act_with_probabilities(views)[1]
    for row in range(0, len(views), 17):
        assert (bot.act_with_probabilities(views[row : row + 1])[1] == together[row]).all()


def test_a_file_that_does_more_with_our_weights_is_run_by_its_graph(views, tmp_path):
    model = onnx.load(shipped_file("champion.onnx"))
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Abs"
    kept = [each for each in model.metadata_props if "crc" not in each.key]
    onnx.helper.set_model_props(model, {each.key: each.value for each in kept})
    onnx.save(model, tmp_path / "changed.onnx")
    for name in (tmp_path / "changed.onnx", "medium", "easy"):
        assert load_bot(name)._network is None


@pytest.mark.parametrize(("rows", "inputs", "width"), [(1, 1, 1), (7, 5, 33), (12, 64, 16)])
def test_a_layer_multiplies_matrices_of_any_shape(rows, inputs, width):
    rng = np.random.default_rng(0)
    x, weight, bias = (rng.normal(size=shape) for shape in ((rows, inputs), (width, inputs), width))
    layer = Dense(weight, bias)
    assert layer(x) == pytest.approx(x @ weight.T + bias, abs=1e-4)
    assert layer(x, relu=True) == pytest.approx((x @ weight.T + bias).clip(0), abs=1e-4)


@pytest.mark.parametrize("prefix", ["policy.", "policy.network."])
def test_another_network_with_a_bias_is_not_taken_for_ours(prefix):
    nodes = [
        onnx.helper.make_node("Tanh", ["x"], ["y"]),
        onnx.helper.make_node("Add", [f"{prefix}head.bias", "y"], ["z"]),
    ]
    model = onnx.helper.make_model(onnx.helper.make_graph(nodes, "other", [], []))
    assert fast_network(model.SerializeToString(), None) is None
