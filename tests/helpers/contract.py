"""The published test vectors and their sample bot."""

import json
from pathlib import Path

import onnx
import pytest

DOCS = Path(__file__).parents[2] / "docs"
SAMPLE = DOCS / "contract/sample.onnx"
VECTORS = json.loads((DOCS / "contract/vectors.json").read_text(encoding="utf-8"))
CASES = {case["name"]: case for case in VECTORS["cases"]}
VIEW = CASES["no optional field"]["view"]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def reply_of(case):
    """Equal to any reply that matches the case's within the tolerance."""
    chances = pytest.approx(case["reply"]["probabilities"], abs=VECTORS["tolerance"])
    return case["reply"] | {"probabilities": chances}


def sample_with(**properties):
    """The sample bot's bytes, with some of its `kachuful.` properties replaced."""
    model = onnx.load(SAMPLE)
    changes = {f"kachuful.{name}": value for name, value in properties.items()}
    onnx.helper.set_model_props(model, VECTORS["metadata"] | changes)
    return model.SerializeToString()
