"""The portable file's published vectors, and files to refuse."""

import hashlib
import json

import numpy as np
import onnx
import onnxruntime
import pytest

from contract import DOCS, each
from kachuful_agents import BotError, load_bot
from kachuful_agents.bot_file import CHECKSUM_KEY, PORTABLE_KEY, portable_input
from kachuful_env import View, ViewBatch
from playing import refused

SAMPLE = DOCS / "contract/portable.onnx"
VECTORS = json.loads((DOCS / "contract/portable.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def session():
    return onnxruntime.InferenceSession(SAMPLE)


@pytest.fixture(scope="module")
def bot():
    return load_bot(SAMPLE)


def test_the_portable_sample_never_changes(session):
    assert hashlib.sha256(SAMPLE.read_bytes()).hexdigest().startswith("504346b23bfc889c")
    assert session.get_modelmeta().custom_metadata_map == VECTORS["metadata"]


@each(VECTORS["cases"])
def test_a_view_gives_the_portable_vectors_arrays_outputs_and_reply(case, session, bot):
    arrays = ViewBatch.of([View.from_dict(case["view"])]).arrays()
    inputs = {one.name: portable_input(arrays[one.name], one.shape) for one in session.get_inputs()}
    assert [(name, array.tolist()) for name, array in inputs.items()] == [*case["arrays"].items()]
    for name, output in zip(case["outputs"], session.run([*case["outputs"]], inputs), strict=True):
        np.testing.assert_allclose(output, case["outputs"][name], atol=VECTORS["tolerance"])
    move, reply = bot.move(case["view"]), case["reply"]
    assert (move.bid, move.card) == (reply.get("bid"), reply.get("card"))
    assert move.probabilities == pytest.approx(reply["probabilities"], abs=VECTORS["tolerance"])


@pytest.mark.parametrize(
    ("version", "slots", "problem"),
    [("2", 6, "format version 2 is newer"), ("1", None, "shapes are not a portable file's")],
)
def test_a_newer_or_misshapen_portable_file_is_refused(version, slots, problem, tmp_path):
    model = onnx.load(SAMPLE)
    kept = {key: value for key, value in VECTORS["metadata"].items() if key != CHECKSUM_KEY}
    onnx.helper.set_model_props(model, kept | {PORTABLE_KEY: version})
    hand = onnx.helper.make_tensor_value_info("hand", onnx.TensorProto.FLOAT, [1, slots, 2])
    model.graph.input[0].CopyFrom(hand)
    onnx.save(model, tmp_path / "bot.onnx")
    with refused(problem, BotError):
        load_bot(tmp_path / "bot.onnx")
