"""Many runs here begin from the same weights, whose bot file need be traced only once."""

import hashlib

import pytest

from kachuful_train import export, trainer
from kachuful_train.run import CHECKPOINT_NAME, START_NAME

_STARTS = {}


@pytest.fixture(autouse=True)
def exporting_each_start_once(monkeypatch):
    def export_or_copy(folder, path, *, network, overwrite):
        key = hashlib.sha256((folder / CHECKPOINT_NAME).read_bytes()).digest(), network
        if path.name == START_NAME and key in _STARTS:
            path.write_bytes(_STARTS[key])
            return
        export(folder, path, network=network, overwrite=overwrite)
        if path.name == START_NAME:
            _STARTS[key] = path.read_bytes()

    monkeypatch.setattr(trainer, "export", export_or_copy)
