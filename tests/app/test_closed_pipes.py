"""A reader that has gone, as after `| head -1`, costs a command none of its work."""

import os
import subprocess
import sys

from training import TINY


def run_unread(*arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "kachuful_app", *map(str, arguments)]
    subprocess.run(command, stdout=writing, stderr=writing, timeout=600)
    os.close(writing)


def test_a_tournament_writes_its_files(tmp_path):
    run_unread("tournament", "heuristic", "random", "--deals=2", "--workers=1", "--out", tmp_path)
    names = {"tournament.json", "ranking.csv", "cross_table.csv", "report.html"}
    assert {each.name for each in tmp_path.iterdir()} == names


def test_a_run_trains_to_its_end(tmp_path):
    run_unread("train", "--config", "quick", "--out", tmp_path, *TINY, "decisions=1")
    assert {"bot.onnx", "result.json"} <= {each.name for each in tmp_path.iterdir()}
