"""`kachuful tournament`, and the files that it writes."""

import base64
import csv
import io
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from commanding import kachuful
from kachuful_agents import load_bot, tournament
from kachuful_agents.bots import shipped_file
from kachuful_app.reports import cross_table_csv, html_report, ranking_csv, read_curves
from kachuful_env.support import sole_writer

QUICK = ["--deals", 10, "--max-hand", 2, "--workers", 1]
POINT = {"decisions": 1e6, "seconds": 9, "opponent": "heuristic", "margin": 2, "margin_ci95": 1}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_json_csv_and_a_self_contained_report_tell_the_same_results(tmp_path):
    run, out = tmp_path / "run", tmp_path / "out"
    run.mkdir()
    shutil.copy(shipped_file("easy.onnx"), run / "bot.onnx")
    (run / "result.json").write_text(json.dumps({"version": 1, "curve": [POINT]}))
    rules = ["--rules", "standard", "--rules", "traditional"]
    result = json.loads(
        kachuful("tournament", "random", run, *QUICK, *rules, "--out", out, "--json")
    )
    assert result == json.loads((out / "tournament.json").read_text())

    rankings = [*(each["ranking"] for each in result["rounds"]), result["ranking"]]
    scores = [line["score"] for ranking in rankings for line in ranking]
    assert [float(row["score"]) for row in rows((out / "ranking.csv").read_text())] == scores
    cells = {(c["bot"], c["margin"]) for each in result["rounds"] for c in each["cross_table"]}
    listed = rows((out / "cross_table.csv").read_text())
    assert {(row["bot"], float(row["margin"])) for row in listed} == cells

    page = (out / "report.html").read_text(encoding="utf-8")
    assert all(f"{score:+.2f} ±" in page for score in scores)
    plots = [
        "Cross table",
        "Margin by hand size and by bidding position",
        "Bids against tricks taken",
    ]
    assert re.findall('alt="(.*?)"', page) == [*plots, *plots, "Learning curves"]
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_the_text_says_which_bots_cannot_be_told_apart():
    text = kachuful("tournament", "montecarlo:2", "MonteCarlo:2", *QUICK)
    assert "montecarlo:2 and MonteCarlo:2 can't be told apart: +0.00 ± " in text
    assert "± 0.00" not in text
    assert text.count("1=") == 2


def test_a_tournament_by_wins_says_when_no_match_had_a_winner():
    rules = "--players", "2", "--schedule", "[1]", "--target-score", "1000000"
    text = kachuful("tournament", "random", "heuristic", *rules, "--deals", "2", "--by", "win")
    assert "No match had a winner." in text
    assert text.count("no winner") == 2
    assert "± 0.00" not in text


def test_earlier_results_are_never_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("precious")
    assert "already exists" in kachuful("tournament", "random", "heuristic", "--out", tmp_path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["precious"]


def test_a_folder_that_another_tournament_will_fill_is_refused(tmp_path):
    with sole_writer(tmp_path):
        ending = kachuful("tournament", "random", "heuristic", "--out", tmp_path)
    assert ending == f"error: {tmp_path}: another process is writing it"


def test_a_heading_spells_ranks_as_the_rules_do():
    rules = {"schedule": [1], "rank_order": ["A", *range(2, 11), "J", "Q", "K"]}
    page = html_report(tournament(["random", "heuristic"], rules, deals=2), {})
    assert re.search("<h2>Standard rules.*10/J/Q/K</h2>", page)


def test_names_stay_text_in_a_page_a_plot_and_a_spreadsheet():
    bot = load_bot("random")
    bot.name = "=<script>$\\x--$\x1b"
    result = tournament([bot, "heuristic"], {"schedule": [1]}, deals=2)
    page = html_report(result, {})
    assert "<script" not in page
    assert "=&lt;script&gt;" in page
    for image in re.findall('base64,(.*?)"', page):
        assert ElementTree.fromstring(base64.b64decode(image)).tag.endswith("svg")
    for table in ranking_csv(result), cross_table_csv(result):
        assert {row["bot"] for row in rows(table)} == {"'=<script>$\\x--$?", "heuristic"}


@pytest.mark.parametrize(
    ("content", "warning"),
    [("{", "not valid JSON"), ("[]", "not a run's result"), ('{"version": 2}', "is newer")],
)
def test_an_unusable_curve_is_left_out_with_a_warning(tmp_path, caplog, content, warning):
    (tmp_path / "result.json").write_text(content)
    assert read_curves([str(tmp_path), "random"]) == {}
    assert warning in caplog.text


def test_a_built_in_bot_never_gets_the_curve_of_a_folder_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "champion").mkdir()
    (tmp_path / "champion/result.json").write_text(json.dumps({"version": 1, "curve": [POINT]}))
    assert list(read_curves(["champion", "./champion"])["heuristic"]) == ["./champion"]


def test_by_win_every_ranking_is_in_wins(tmp_path):
    text = kachuful("tournament", "random", "heuristic", *QUICK, "--by", "win", "--out", tmp_path)
    result = json.loads((tmp_path / "tournament.json").read_text())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert result["by"] == "win"
    assert rows((tmp_path / "ranking.csv").read_text())[0]["wins_per"] == "100 matches"
    assert "points per match" not in text + page
    for cell in result["rounds"][0]["cross_table"]:
        lead, low, high = (100 * cell[f"win_share{end}"] - 25 for end in ("", "_low", "_high"))
        ways = f"± {100 * cell['win_share_ci95']:.2f}", f"({low:+.2f} to {high:+.2f})"
        passes = cell["win_share_ci95"] > min(cell["win_share"], 1 - cell["win_share"])
        figure = f"{lead:+.2f} {ways[passes]}"
        assert figure in text
        alone = kachuful("evaluate", cell["bot"], cell["opponent"], *QUICK[:4], "--by", "win")
        assert f"{cell['opponent']}: {figure} wins per 100 matches (" in alone
