"""A portable file is the same bot, in any runtime."""

import re

import numpy as np
import onnx
import pytest
import tract

from contract import DOCS
from kachuful_agents import BotError, load_bot
from kachuful_agents.bot_file import OUTPUTS, portable_input
from kachuful_agents.bots import shipped_file
from kachuful_env import Match, ViewBatch, load_rules
from kachuful_train import export
from kachuful_train.config import Config
from kachuful_train.exporting.checking import check_file
from kachuful_train.exporting.graph import load_policy
from kachuful_train.exporting.portable import OPERATIONS
from playing import FORMULAS, random_play, refused
from training import untrained

ROOM = {"players": 5, "max_hand": 6}
TABLES = [
    {"players": 5, "schedule": [6, 1], "trumps": "turn_up"},
    {"players": 2, "schedule": [1, 5], "decks": 8, "scoring": FORMULAS[0]},
    {"players": 3, "schedule": [4, 2], "extra_suits": ["stars"], "trumps": ["stars", "none"]},
]


@pytest.fixture(scope="module", params=[None, "medium"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    untrained(Config.parse({"reward": "win"}), folder)
    export(folder, folder / "bot.onnx", level=request.param)
    export(folder, folder / "portable.onnx", level=request.param, portable=True, rules=ROOM)
    return folder


@pytest.fixture(scope="module")
def views():
    return ViewBatch.of([view for rules in TABLES for view in random_play(Match(rules, seed=0))])


def test_a_portable_file_gives_the_ordinary_ones_moves_and_values(folder, views):
    expected, found = (
        load_bot(folder / name).act_with_values(views) for name in ("bot.onnx", "portable.onnx")
    )
    assert np.array_equal(found[0], expected[0])
    for ours, theirs in zip(
        (found[1], *(found[2] or ())), (expected[1], *(expected[2] or ())), strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-4)


def test_tract_makes_the_same_moves(folder, views):
    runnable = tract.onnx().load(folder / "portable.onnx").into_model().into_runnable()
    shapes = {
        each.name: [dim.dim_value for dim in each.type.tensor_type.shape.dim]
        for each in onnx.load(folder / "portable.onnx").graph.input
    }
    moves, chances = load_bot(folder).act_with_probabilities(views)
    for row, view in enumerate(views):
        arrays = ViewBatch.of([view]).arrays()
        outputs = runnable.run([portable_input(arrays[name], shapes[name]) for name in shapes])
        bids, cards = (each.to_numpy()[0] for each in outputs[: len(OUTPUTS)])
        found = bids if view.bidding else cards
        assert found.argmax() == moves[row]
        assert found == pytest.approx(chances[row, : len(found)], abs=1e-4)


def test_it_has_fixed_shapes_float_inputs_and_only_the_documented_operations(folder):
    model = onnx.shape_inference.infer_shapes(onnx.load(folder / "portable.onnx"), strict_mode=True)
    graph, page = model.graph, (DOCS / "portable.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`([A-Z]\w+)`", page)) == OPERATIONS
    assert {node.op_type for node in graph.node} <= OPERATIONS
    assert {each.type.tensor_type.elem_type for each in graph.input} == {onnx.TensorProto.FLOAT}
    typed = [*graph.input, *graph.value_info, *graph.output]
    assert {name for node in graph.node for name in node.output} <= {each.name for each in typed}
    assert all(dim.dim_value for each in typed for dim in each.type.tensor_type.shape.dim)


@pytest.mark.parametrize(
    ("rules", "fact"), [({"players": 6}, "players 6"), ({"schedule": [7]}, "hand_size 7")]
)
def test_a_table_that_does_not_fit_is_refused(folder, rules, fact):
    with refused(f"can't play with {fact}", BotError):
        load_bot(folder / "portable.onnx").move(Match(rules, seed=0).view())


def test_the_check_of_a_file_for_other_rules_warns_without_its_temporary_name(caplog):
    policy = load_policy("reference")[0].eval()
    check_file(shipped_file("reference.onnx"), policy, [load_rules(must_trump=True)])
    assert caplog.messages[0].startswith("the exported bot was not trained with must_trump")


def test_a_network_of_the_users_own_is_refused(tmp_path):
    with refused("a network of your own can't be made portable"):
        export("champion", tmp_path / "own.onnx", network=object, portable=True)
