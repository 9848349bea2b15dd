"""The features keep the values that stored bots and checkpoints were trained on."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors

from kachuful_agents.features import describe, describe_stakes
from kachuful_env import View, ViewBatch
from kachuful_env.views import view_records


@pytest.fixture(scope="module")
def frozen():
    path = Path(__file__).parents[1] / "samples/features_v1.safetensors"
    with safetensors.safe_open(path, "numpy") as file:
        views = ViewBatch.of(list(map(View.from_dict, json.loads(file.metadata()["views"]))))
        return view_records(views), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


@pytest.mark.parametrize("scale", ["absolute", "relative"])
def test_every_feature_has_its_frozen_value(frozen, scale):
    records, expected = frozen
    found = describe(records, scale == "relative")
    kinds = ("table", "cards", "seats", "plays", "bids")
    for kind, inputs in zip(kinds, [found.table, *found.features], strict=True):
        # Cards and plays know nothing of points, so the file has them once.
        wanted = expected.get(f"{scale}.{kind}", expected[f"relative.{kind}"])
        np.testing.assert_allclose(inputs, wanted, atol=1e-5, err_msg=kind)


def test_every_stake_has_its_frozen_value(frozen):
    records, expected = frozen
    found = describe_stakes(records, describe(records, True), standings=True)
    for name, values in zip(("match", "own", "rivals", "weights", "offered"), found, strict=True):
        np.testing.assert_allclose(values, expected[name], atol=1e-4, err_msg=name)
