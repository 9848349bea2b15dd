"""The commands and code in the README and the manual do what they say, with tiny budgets."""

import ast
import functools
import io
import json
import math
import re
import runpy
import shlex
import sys
from itertools import pairwise, takewhile
from pathlib import Path
from unittest import mock

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from kachuful_agents import load_bot
from kachuful_app.cli import main
from kachuful_env import Match, load_records
from kachuful_train import load_config
from training import BRIEF, ROOT, TINY

PAGES = [ROOT / "README.md", ROOT / "checkpoints/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SMALL_EVALUATION = [setting for setting in TINY if setting.startswith("evaluation")]
BUDGETS = {
    "train": [*TINY, "decisions=1"],
    "exploit": [*BRIEF, "--deals", "2"],
    "evaluate": ["--deals", "2"],
    "judge": ["--deals", "2"],
    "sweep": [*TINY, "decisions=1"],
    "tournament": ["--deals", "2"],
    "train/sb3.py": ["decisions=1", *SMALL_EVALUATION],
}
MARGIN = r"([+-]\d+\.\d+) ± \d+\.\d+"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def option(words, flag, default=None):
    return words[words.index(flag) + 1] if flag in words else default


def assert_plays(bot, rules=None):
    view = Match(rules, seed=0).view()
    with load_bot(bot) as player:
        assert player.move(view).bid in view.legal_moves


def check_run(words, printed):
    folder = Path(option(words, "--out"))
    result = json.loads((folder / "result.json").read_text())
    (evaluation,) = result["evaluations"]
    assert f"{result['decisions']:,} decisions" in printed
    assert f"against {evaluation['opponent']}: {evaluation['margin']:+.2f}" in printed
    assert_plays(folder, evaluation["rules"])
    with Image.open(folder / "curve.png") as curve:
        assert curve.format == "PNG"


def check_train(words, printed):
    check_run(words, printed)
    stored = Path(option(words, "--out"), "config.yaml")
    overrides = [word for word in words if "=" in word]
    assert load_config(stored, overrides) == load_config(stored), "an override was not applied"


def check_evaluate(words, printed):
    bot, *opponents = map(re.escape, takewhile(lambda word: word[0] != "-", words[1:]))
    opponent = ", ".join(opponents)
    players = int(option(words, "--players", 4))
    assert re.match(rf"{bot}(/bot\.onnx)? against {opponent}: {MARGIN} points", printed)
    assert f"2 deals from each of {players} seats" in printed
    if record := option(words, "--record"):
        assert [each.match.over for each in load_records(record)] == [True] * 2 * players


def check_tournament(words, printed):
    folder = Path(option(words, "--out"))
    bots = json.loads((folder / "tournament.json").read_text())["bots"]
    assert bots == words[1 : len(bots) + 1]
    assert f"{len(bots)} bots, each against each" in printed
    for name in ("ranking.csv", "cross_table.csv", "report.html"):
        assert all(bot in (folder / name).read_text() for bot in bots), name


def check_replay(words, printed):
    record = next(load_records(words[1], start=int(option(words, "--match", 1)) - 1))
    totals = re.search(r"^ *total (.*)", printed, re.MULTILINE)[1]
    assert list(map(int, totals.split())) == record.match.scores
    if reviewer := option(words, "--review"):
        marks = printed.count(f": {reviewer} would ")
        assert re.search(rf"{reviewer} found {marks} clear mistakes? in", printed)


def check_export(words, printed):
    assert printed == f"wrote {option(words, '--out')}\n"
    view = Match(seed=0).view()
    exported, trained = (load_bot(bot).move(view) for bot in (option(words, "--out"), words[1]))
    assert exported.probabilities == pytest.approx(trained.probabilities, abs=1e-5)


def check_sweep(words, printed):
    key, _, values = option(words, "--vary").partition("=")
    for value in values.split(","):
        runs = sorted(Path(option(words, "--out"), f"{key}={value}").iterdir())
        results = [json.loads((run / "result.json").read_text())["evaluations"] for run in runs]
        assert len(runs) == int(option(words, "--seeds"))
        assert ", ".join(f"{each['margin']:+.2f}" for (each,) in results) in printed
        stored = runs[0] / "config.yaml"
        assert load_config(stored, [f"{key}={value}"]) == load_config(stored)


def check_judge(words, printed):
    assert printed == Path(words[1], "judged-1.md").read_text()
    assert f"The lead over {option(words, '--reference')} is in wins" in printed
    assert "Judged under standard rules, 3 players." in printed
    assert "Trained under standard rules, 4 players." in printed


def check_exploit(words, printed):
    assert re.match(rf"a best response against {words[1]}: ({MARGIN}|\+0.00) points", printed)
    assert "a lower bound" in printed
    assert_plays(re.search(r"the learner's run is (.*)", printed)[1])


COMMAND_CHECKS = {
    "evaluate": check_evaluate,
    "exploit": check_exploit,
    "export": check_export,
    "judge": check_judge,
    "replay": check_replay,
    "sweep": check_sweep,
    "tournament": check_tournament,
    "train": check_train,
    "train/sb3.py": check_run,
}


def check_readme(names, printed):
    assert names["env"].match.over


def check_bots(names, printed):
    assert ast.literal_eval(printed[-1]) == names["scores"]
    assert sum(names["tricks"]) == 7
    assert len({play[1:] for play in names["plays"]}) == 4 * 7
    assert sum(names["bids"]) != 7  # The bot was told of the hook.


def check_environment(names, printed):
    assert len(ast.literal_eval(printed[0])) == 5
    with Image.open("table.png") as picture:
        assert picture.tobytes() == names["env"].render().tobytes()
    assert names["masks"].any(axis=1).tolist() == [True] * 256


def check_evaluation(names, printed):
    gain = float(re.fullmatch(MARGIN, printed[0])[1])
    assert gain == pytest.approx(names["second"].margin - names["first"].margin, abs=0.006)
    winner, margin = printed[1].split()
    assert winner == "heuristic"
    assert float(margin) > 10


def check_gymnasium(names, printed):
    assert names["terminated"].shape == (256,)
    assert names["env"].unwrapped.match.over
    assert ast.literal_eval(printed[0]) == names["env"].unwrapped.match.scores
    assert math.isfinite(float(printed[1]))
    assert_plays("maskable.onnx")


def check_own_agent(names, printed):
    assert float(re.fullmatch(MARGIN, printed[0])[1]) < -10
    move = ast.literal_eval(printed[1])
    assert move["probabilities"][str(move["bid"])] == max(move["probabilities"].values())
    assert sum(move["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def check_records(names, printed):
    (saved,) = load_records("match.jsonl")
    assert list(saved.names) == ["Asha", "Ben"]
    assert saved.match.hand.bids.count(0) == 1
    assert names["record"].match.hand.bids == (0, 0)


PYTHON_CHECKS = {
    "README.md": check_readme,
    "docs/bots.md": check_bots,
    "docs/environment.md": check_environment,
    "docs/evaluation.md": check_evaluation,
    "docs/gymnasium.md": check_gymnasium,
    "docs/own-agent.md": check_own_agent,
    "docs/records.md": check_records,
}
"""Each gets the names that a page's Python left, and the lines that it printed."""


def run_command(line, capsys):
    program, *words = shlex.split(line, comments=True)
    assert program in ("kachuful", "python"), "what can't be run here goes in a console block"
    if words[0] == "train/ppo.py":
        program, words[0] = "kachuful", "train"
    assert words[0] in COMMAND_CHECKS, f"nothing checks what this does: {line}"
    words += BUDGETS.get(words[0], [])
    script = functools.partial(runpy.run_path, words[0], run_name="__main__")
    run = functools.partial(main, words) if program == "kachuful" else script
    with mock.patch.object(sys, "argv", list(words)), pytest.raises(SystemExit) as ending:
        run()
    assert not ending.value.code, line
    COMMAND_CHECKS[words[0]](words, capsys.readouterr().out)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name_of
)
def test_a_pages_code_does_what_it_says(page, tmp_path, monkeypatch, capsys):
    for folder in ("benchmarks", "checkpoints", "configs", "docs", "examples", "train"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    names, printed = {"__name__": "__main__"}, []
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            assert name_of(page) in PYTHON_CHECKS or "assert " in code, "nothing checks this code"
            exec(compile(code, page.name, "exec"), names)
            printed += capsys.readouterr().out.splitlines()
        else:
            for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
                run_command(line, capsys)
    if check := PYTHON_CHECKS.get(name_of(page)):
        check(names, printed)


def links(page):
    """The targets of a page's links and pictures, apart from other sites."""
    parts = [
        part for block in MarkdownIt().parse(page.read_text()) for part in block.children or ()
    ]
    targets = [part.attrs.get("href") or part.attrs.get("src") for part in parts]
    return [target for target in targets if target and not re.match("https?:", target)]


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    blocks = MarkdownIt().parse(page.read_text())
    titles = [text.content for tag, text in pairwise(blocks) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [page for page in PAGES if links(page)], ids=name_of)
def test_a_pages_links_lead_to_a_file_and_a_heading_that_exist(page):
    for target in links(page):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), target


def test_the_readme_links_to_every_page_of_the_manual():
    linked = {ROOT / target.partition("#")[0] for target in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()
