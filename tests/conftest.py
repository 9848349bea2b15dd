"""Shared fixtures. Under CI a skipped test fails, lest a missing library pass for a green run."""

import gc
import os

import pytest

# Torch's threads wait for each other by spinning, which is very slow beside other tests.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# With torch loaded, the collector's usual pace takes a quarter of the time of a short run.
gc.set_threshold(200_000, 50, 100)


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
