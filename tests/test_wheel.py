"""Installed from a git URL, outside the checkout, everything is there and works."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from training import ROOT, TINY


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_install_from_git_holds_every_file_and_trains(tmp_path):
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    files = [name for name in listed.splitlines() if (ROOT / name).is_file()]
    for name in files:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", *command, cwd=source)
    # pip builds the wheel from its clone, and installs that.
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site]
    run(*pip, f"git+{source.as_uri()}")

    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    for package, folder in folders["package-dir"].items():
        for name in filter(lambda name: name.startswith(f"{folder}/"), files):
            assert site.joinpath(*package.split("."), Path(name).relative_to(folder)).exists(), name

    elsewhere.mkdir()
    options = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = run(sys.executable, "-c", "import kachuful_env as k; print(k.__file__)", **options)
    assert where.startswith(str(site))
    run(site / "bin/kachuful", "train", "--config", "quick", "--out", "run", *TINY, **options)
    result = run(site / "bin/kachuful", "evaluate", "champion", "run", "--deals", "20", **options)
    assert "(ahead)" in result
