"""Shared fixtures. Under CI a skipped test fails, lest a missing library pass for a green run."""

import hashlib
import os
import sys

import pytest

import kachuful_app  # noqa: F401 - it slows the garbage collector's pace

# Torch's threads wait for each other by spinning, which is very slow beside other tests.
os.environ.setdefault("OMP_NUM_THREADS", "1")

_STARTS = {}


def _refuse_skip(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"only tests marked gpu may skip under CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("gpu") else _refuse_skip(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left to end the run alone."""
    items.sort(key=lambda item: item.path.name != "test_workers.py")


@pytest.fixture
def diaries():
    """Each `remembering.Diarist` that has been told of the end of its match."""
    from remembering import FINISHED

    FINISHED.clear()
    return FINISHED


@pytest.fixture(autouse=True)
def exporting_each_start_once(monkeypatch):
    """Many runs begin from the same weights, whose bot file need be traced only once."""
    trainer = sys.modules.get("kachuful_train.trainer")
    if trainer is None:
        return
    export = trainer.export

    def export_or_copy(folder, path, *, network, overwrite):
        key = hashlib.sha256((folder / trainer.CHECKPOINT_NAME).read_bytes()).digest(), network
        if path.name == trainer.START_NAME and key in _STARTS:
            path.write_bytes(_STARTS[key])
            return
        export(folder, path, network=network, overwrite=overwrite)
        if path.name == trainer.START_NAME:
            _STARTS[key] = path.read_bytes()

    monkeypatch.setattr(trainer, "export", export_or_copy)
