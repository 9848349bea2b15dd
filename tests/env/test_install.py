"""The kernel cache, and what the packages need of the folder that they are installed in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kachuful_agents
import kachuful_env

PROBE = """
from kachuful_env.engine import suit_of
from kachuful_env.engine import kernel

@kernel
def probe(card):
    return suit_of(card)
"""


@pytest.fixture
def site(tmp_path):
    for package in (kachuful_env, kachuful_agents):
        target = tmp_path / "site" / package.__name__
        shutil.copytree(package.__path__[0], target, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "site/kachuful_probe.py").write_text(PROBE)
    return tmp_path / "site"


def run(site, cache, code):
    variables = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(cache)}
    variables.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=site, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_an_edited_kernel_or_constant_is_never_served_from_a_stale_cache(site, tmp_path):
    def answer_and_hits():
        code = "from kachuful_probe import probe; print(probe(64), len(probe.stats.cache_hits))"
        return run(site, tmp_path / "cache", code)

    before = set(site.rglob("*"))
    assert answer_and_hits() == ["2", "0"]
    assert answer_and_hits() == ["2", "1"]
    edit(
        site / "kachuful_env/engine/play.py",
        "return card >> SUIT_SHIFT",
        "return card << SUIT_SHIFT",
    )
    assert answer_and_hits() == ["2048", "0"]
    edit(site / "kachuful_env/engine/layout.py", "SUIT_SHIFT = 5", "SUIT_SHIFT = 6")
    assert answer_and_hits() == ["4096", "0"]
    assert set(site.rglob("*")) == before


def test_an_edit_to_a_module_imported_from_its_package_is_noticed(site, tmp_path):
    (site / "kachuful_extra").mkdir()
    (site / "kachuful_extra/__init__.py").touch()
    (site / "kachuful_extra/numbers.py").write_text("ANSWER = 1")
    edit(site / "kachuful_probe.py", "suit_of(card)", "numbers.ANSWER")
    edit(site / "kachuful_probe.py", "@kernel", "from kachuful_extra import numbers\n@kernel")
    code = "from kachuful_probe import probe; print(probe(0))"
    assert run(site, tmp_path / "cache", code) == ["1"]
    edit(site / "kachuful_extra/numbers.py", "1", "2")
    assert run(site, tmp_path / "cache", code) == ["2"]


def test_an_edit_during_a_run_leaves_no_old_code_under_the_new_name(site, tmp_path):
    editing = """
import pathlib, kachuful_env
path = pathlib.Path("kachuful_env/engine/layout.py")
path.write_bytes(path.read_bytes().replace(b"SUIT_SHIFT = 5", b"SUIT_SHIFT = 6"))
"""
    code = "from kachuful_probe import probe; print(probe(64))"
    assert run(site, tmp_path / "cache", editing + code) == ["2"]
    assert run(site, tmp_path / "cache", code) == ["1"]


def test_a_bot_plays_without_torch_a_writable_install_or_a_cache(site, tmp_path):
    code = """
import sys, kachuful_agents
view = dict(rules={"players": 2}, seat=1, dealer=1, hand_size=1, trump=None, hand=["AS"],
            bids=[0, None], plays=[])
print(kachuful_agents.load_bot("random").move(view).bid, "torch" in sys.modules)
print(kachuful_agents.__file__)
"""
    # Root ignores permissions, so the cache lies below a file and the install is checked after.
    (tmp_path / "file").touch()
    before = set(site.rglob("*"))
    for path in [site, *before]:
        path.chmod(0o555)
    try:
        bid, has_torch, *where = run(site, tmp_path / "file/cache", code)
    finally:
        for path in [site, *before]:
            path.chmod(0o755)
    assert (bid, has_torch) == ("0", "False")
    assert Path(" ".join(where)).is_relative_to(site)
    assert set(site.rglob("*")) == before
