"""The commands and code in the README and the manual run as written, with tiny budgets."""

import io
import re
import shlex
import subprocess
import sys

import pytest

from kachuful_app.cli import main
from training import ROOT, TINY

PAGES = [ROOT / "README.md", ROOT / "checkpoints/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SMALL_EVALUATION = [setting for setting in TINY if setting.startswith("evaluation")]
BUDGETS = {
    "train": TINY,
    "exploit": [*TINY, "--deals", "2"],
    "evaluate": ["--deals", "2"],
    "tournament": ["--deals", "2"],
    "train/sb3.py": ["decisions=1", *SMALL_EVALUATION],
}


def run_command(line):
    program, *words = shlex.split(line, comments=True)
    assert program in ("kachuful", "python"), "what can't be run here goes in a console block"
    if words[0] == "train/ppo.py":
        program, words[0] = "kachuful", "train"
    words += BUDGETS.get(words[0], [])
    if program == "kachuful":
        with pytest.raises(SystemExit) as ending:
            main(words)
        assert not ending.value.code, line
    else:
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text())],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_pages_code_runs(page, tmp_path, monkeypatch):
    for folder in ("benchmarks", "checkpoints", "configs", "docs", "examples", "train"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    namespace = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
                run_command(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text()):
        assert (page.parent / target).exists(), target
