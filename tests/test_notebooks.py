"""What Jupyter shows, and the notebook, whose cells run here in this process."""

import ast
import json
import re
from xml.etree import ElementTree

import pytest

from kachuful_agents import evaluate, load_bot, tournament
from kachuful_env import Match
from playing import deal
from training import ROOT, TINY

ODD_NAME = "<b>$1 & $2"


def tables(shown):
    """Each table as its caption and its rows of text, the headings first."""
    return [
        (part.findtext("p"), [[cell.text or "" for cell in row] for row in part.iter("tr")])
        for part in ElementTree.fromstring(f"<all>{shown._repr_html_()}</all>")
    ]


@pytest.fixture
def match():
    """Seat 1 has won the first trick and led to the second."""
    match = Match(players=2, schedule=[2], deals=[deal("2S 9H", "KS 5D")], hook=False, seed=0)
    for move in (1, 1, "2S", "KS", "5D"):
        match.move(move)
    return match


@pytest.fixture
def odd_bot():
    bot = load_bot("heuristic")
    bot.name = ODD_NAME
    return bot


def test_a_match_shows_every_hand_and_a_view_only_its_own(match):
    ((caption, rows),) = tables(match)
    assert caption.startswith("Hand 1, seat 0 to play. 2 cards each, spades are trumps")
    assert rows[1:] == [["0", "0", "1", "0", "2S", "", "9H"], ["1", "0", "1", "1", "KS", "5D", ""]]
    assert "9H" not in match.view(1)._repr_html_()
    assert tables(match.view(0))[0][1] == rows
    assert repr(match) == "<Match of seed 0: hand 1, seat 0 to play, scores [0, 0]>"


def test_a_finished_match_shows_its_score_sheet(match):
    match.move("9H")
    ((caption, rows),) = tables(match)
    assert caption.startswith("Won by seat 0 and seat 1")
    assert rows[1:] == [["1", "2", "spades", "1 / 0: 0", "1 / 2: 0"], ["total", "", "", "0", "0"]]


def test_an_evaluation_shows_its_margin_and_a_name_as_text(odd_bot):
    result = evaluate(odd_bot, "random", {"max_hand": 2}, deals=5)
    (_, (_, row)), (_, sizes), (_, numbers) = tables(result)
    assert row[:2] == [ODD_NAME, f"{result.margin:+.2f} ± {result.margin_ci95:.2f}"]
    assert [size[0] for size in sizes[1:]] == ["1", "2"]
    last = result.by_hand_number[-1]
    assert numbers[-1] == ["2", "2", "20", f"{last.margin:+.2f} ± {last.margin_ci95:.2f}"]


def test_a_tournament_shows_its_ranking_and_each_cross_table(odd_bot):
    result = tournament(["random", odd_bot], [{"max_hand": 2}, {"max_hand": 3}], deals=20)
    (_, overall), _, (_, (headings, first, _)) = tables(result)
    assert [row[1] for row in overall[1:]] == [ODD_NAME, "random"]
    cell = result.rounds[1].cross_table[ODD_NAME, "random"]
    assert first[headings.index("among random")] == f"{cell.margin:+.2f} ± {cell.margin_ci95:.2f}"
    assert len(repr(result)) < 200


def test_the_notebook_goes_from_install_to_a_trained_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = ROOT / "examples/tour.ipynb"
    install, *cells = (c for c in json.loads(path.read_text())["cells"] if c["cell_type"] == "code")
    target = re.fullmatch(r"%pip install --quiet (\S+)", "".join(install["source"]))[1]
    assert (path.parent / target).resolve() == ROOT.resolve()

    names, shown = {}, {}
    for cell in cells:
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(ast.unparse(statements), names)
        if isinstance(last, ast.Expr):
            value = eval(ast.unparse(last), names)
            shown[type(value).__name__] = value
        else:
            exec(ast.unparse(last), names)
        if "parameters" in cell["metadata"].get("tags", ()):
            names |= {"overrides": [*names["overrides"], *TINY, "decisions=1"], "deals": 2}
    assert all(tables(shown[kind]) for kind in ("Match", "View", "Evaluation", "Tournament"))
    assert shown["Evaluation"].margin == evaluate(names["result"].bot, "heuristic", deals=2).margin
    assert shown["PngImageFile"].width
