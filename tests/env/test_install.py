"""The kernel cache, and what the packages need of the folder that they are installed in."""

import os
import resource
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import numba
import pytest

import kachuful_agents
import kachuful_env
from kachuful_env.engine import cache, kernel, subkernel

PROBE = """
from kachuful_env.engine import suit_of
from kachuful_env.engine import kernel
from kachuful_extra import numbers

@kernel
def probe(card):
    return suit_of(card), numbers.ANSWER
"""
EDIT_WHILE_RUNNING = """
import pathlib, kachuful_env
path = pathlib.Path("kachuful_env/engine/layout.py")
path.write_bytes(path.read_bytes().replace(b"SUIT_SHIFT = 5", b"SUIT_SHIFT = 6"))
"""


@pytest.fixture
def site(tmp_path):
    for package in (kachuful_env, kachuful_agents):
        target = tmp_path / "site" / package.__name__
        shutil.copytree(package.__path__[0], target, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "site/kachuful_probe.py").write_text(PROBE)
    (tmp_path / "site/kachuful_extra").mkdir()
    (tmp_path / "site/kachuful_extra/__init__.py").touch()
    (tmp_path / "site/kachuful_extra/numbers.py").write_text("ANSWER = 1")
    return tmp_path / "site"


def run(site, folder, code, **variables):
    variables = os.environ | variables | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(folder)}
    variables.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=site, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_no_edit_is_ever_served_from_a_stale_cache(site, tmp_path):
    """Each step is a new process, which is slow to start, so each builds on the one before."""

    def answers_and_hits(first=""):
        code = "from kachuful_probe import probe; print(*probe(64), len(probe.stats.cache_hits))"
        return list(map(int, run(site, tmp_path / "cache", first + code)))

    before = set(site.rglob("*"))
    # A constant that changes during a run leaves no old code under the new sources' name.
    assert answers_and_hits(EDIT_WHILE_RUNNING) == [2, 1, 0]
    assert answers_and_hits() == [1, 1, 0]
    assert answers_and_hits() == [1, 1, 1]

    edit(site / "kachuful_env/engine/play.py", "card >> SUIT_SHIFT", "card << SUIT_SHIFT")
    assert answers_and_hits() == [4096, 1, 0]

    edit(site / "kachuful_extra/numbers.py", "1", "2")
    assert answers_and_hits() == [4096, 2, 0]
    assert set(site.rglob("*")) == before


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


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """An empty cache, for this module's kernels."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    cache._folder.cache_clear()
    yield tmp_path / "kachuful"
    cache._folder.cache_clear()


def double(number):
    return 2 * number


def comes_from_cache():
    """Call a kernel as a new process would."""
    compiled = kernel(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("content", [b"", b"damaged"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_entry_is_compiled_and_kept_again(kernels, suffix, content):
    comes_from_cache()
    (file,) = kernels.rglob(f"*.{suffix}")
    file.write_bytes(content)
    assert [comes_from_cache(), comes_from_cache()] == [False, True]


def test_damaged_machine_code_is_never_loaded(kernels):
    comes_from_cache()
    (file,) = kernels.rglob("*.nbc")
    file.write_bytes(file.read_bytes().replace(b"text", b"TEXT", 1))  # a section's name
    assert [comes_from_cache(), comes_from_cache()] == [False, True]


def test_a_full_disk_costs_only_the_time_to_compile(kernels):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        comes_from_cache()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [comes_from_cache(), comes_from_cache()] == [False, True]


def test_a_kernel_that_another_is_compiling_is_waited_for_and_loaded(kernels):
    comes_from_cache()
    compiled = {file: file.read_bytes() for file in kernels.rglob("*.nb?")}
    for file in compiled:
        file.unlink()
    hits = []
    waiting = threading.Thread(target=lambda: hits.append(comes_from_cache()))
    with kernel(double)._cache.held():
        waiting.start()
        waiting.join(0.5)
        for file, content in compiled.items():
            file.write_bytes(content)
    waiting.join()
    assert hits == [True]


def test_a_compiler_that_never_ends_stops_nobody(kernels, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0.1)
    with kernel(double)._cache.held():
        assert [comes_from_cache(), comes_from_cache()] == [False, True]


def test_a_subkernel_is_compiled_once_for_all_constants_and_processes(kernels):
    for hits in (0, 1):
        inner = subkernel(double)
        assert numba.njit(lambda: inner(1) + inner(20))() == 42  # noqa: B023
        assert (len(inner.signatures), len(inner.stats.cache_hits)) == (1, hits)


def test_compiling_removes_only_our_entries_unused_for_a_month(kernels):
    ages = {f"kachuful_old-{'0' * 16}": 31, f"kachuful_recent-{'0' * 16}": 29, "notes": 31}
    for name, days in ages.items():
        (kernels / name).mkdir(parents=True)
        os.utime(kernels / name, (time.time() - days * 24 * 3600,) * 2)
    comes_from_cache()
    assert [(kernels / name).exists() for name in ages] == [False, True, True]


def test_loading_an_entry_counts_as_using_it(kernels):
    comes_from_cache()
    (folder,) = kernels.iterdir()
    os.utime(folder, (0, 0))
    assert comes_from_cache()
    assert folder.stat().st_mtime > 0


def test_kernels_run_as_plain_python_give_the_compiled_results(tmp_path, capsys):
    code = """
import kachuful_agents
rules = {"players": 3, "schedule": [1, 3], "trumps": "turn_up"}
print(kachuful_agents.evaluate("heuristic", "random", rules, deals=2).margin)
"""
    exec(code)
    assert run(tmp_path, tmp_path, code, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out.split()
    assert not list(tmp_path.rglob("*.nbi"))
