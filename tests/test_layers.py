"""Each package imports only those above it."""

import re

import pytest

from training import ROOT

LAYERS = ["kachuful_env", "agents/kachuful_agents", "train/kachuful_train", "kachuful_app"]


@pytest.mark.parametrize("depth", range(len(LAYERS)), ids=LAYERS)
def test_a_layer_imports_no_later_one(depth):
    allowed = {layer.rpartition("/")[2] for layer in LAYERS[: depth + 1]}
    for path in (ROOT / LAYERS[depth]).rglob("*.py"):
        imported = re.findall(r"^\s*(?:from|import) (kachuful_\w+)", path.read_text(), re.MULTILINE)
        assert set(imported) <= allowed, path
