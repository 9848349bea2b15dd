"""The commands for training and measuring, as a person types them."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from kachuful_app.cli import main
from training import BRIEF, TINY, start_script


@pytest.fixture
def kachuful(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Returns its stdout, or the message that it ended with."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        return ending.value.code or capsys.readouterr().out

    return run


def test_json_has_the_promised_fields_and_a_bot_is_level_with_itself(kachuful):
    result = json.loads(kachuful("evaluate", "champion", "champion", "--deals", "5", "--json"))
    assert (result["margin"], result["margin_ci95"], result["margin_per_hand"]) == (0, 0, 0)
    assert (result["matches"], result["win_share"]) == (20, pytest.approx(0.25))
    assert 0 < result["bids_made"] < 1


def test_the_table_gives_a_verdict_and_each_hand_size(kachuful):
    text = kachuful("evaluate", "heuristic", "random", "--deals", "20", "--schedule", "2,9")
    assert "(ahead)" in text
    rows = [line.split()[0] for line in text.splitlines() if re.match(r" +(\d+|all) ", line)]
    assert rows == ["2", "9", "all", "1", "2"]  # by hand size, and then by hand number


def test_rule_flags_override_the_preset(kachuful):
    flags = ["--rules", "traditional", "--max-hand", "2", "--no-hook", "--scoring", "{made: 5}"]
    output = kachuful("evaluate", "random", "random", "--deals", "2", "--json", *flags)
    rules = json.loads(output)["rules"]
    assert (rules["schedule"], rules["max_hand"], rules["hook"]) == ("down_up", 2, False)
    assert rules["scoring"]["made"] == 5


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate heuristik random", 'did you mean "heuristic"?'),
        ("evaluate random random --players 17", "players: should be less than or equal to 16"),
        ("evaluate random random --deals 1", "deals must be a whole number from 2"),
        ("train", "give --config"),
        ("train --config quik", 'did you mean "quick"?'),
        ("train --config quick --resume-or-start", "needs --config and --out"),
        ("train --config quick --resume", "holds no run to resume"),
        ("train --config quick --resume --out ~nobody-here/run", "holds no run to resume"),
        ("export easy.onnx", "is a bot file, which holds no checkpoint"),
        ("export champion --players 5", "only a portable file takes rules"),
        ("export nowhere", "nowhere: can't be read"),
        ("export champion --out no/such/bot.onnx", "can't be written"),
        ("export champion --out my.safetensors --force", "is named as a checkpoint"),
        ("export ~nobody-here/run", "can't be read"),
        ("train --config ~nobody-here/mine.yaml", "there is no such config file"),
        ("exploit ~nobody-here/run", "there is no such file or folder"),
        ("exploit random decisions=1 rules.players=5", "flags such as --players"),
        ("exploit random decisions=1 seed=3", "exploit takes it from --seed"),
        ("exploit random --resume", "holds no run to resume"),
        ("exploit random mix=[{}]", "mix: is no override here"),
        ("exploit random decisions=1 evaluation=3", "evaluation: must be a mapping"),
    ],
)
def test_bad_input_ends_with_one_line(kachuful, command, message):
    ending = kachuful(*command.split())
    assert ending.startswith("error: ")
    assert message in ending


def test_output_that_cannot_be_written_ends_with_one_line():
    command = [sys.executable, "-m", "kachuful_app", "evaluate", "random", "random", "--json"]
    with Path("/dev/full").open("w") as full:
        ending = subprocess.run([*command, "--deals", "2"], stdout=full, stderr=subprocess.PIPE)
    assert (ending.returncode, ending.stderr) == (1, b"error: [Errno 28] No space left on device\n")


def test_runs_get_folders_of_their_own_and_resume_with_their_own_config(kachuful):
    for folder in ("quick", "quick-2"):
        assert str(Path("runs", folder, "bot.onnx")) in kachuful(
            "train", "--config", "quick", *TINY
        )
    output = kachuful("train", "--resume", "--out", "runs/quick", "decisions=3000")
    assert output.startswith("3,")
    assert "exists; pass --force" in kachuful("export", "runs/quick")
    assert "wrote" in kachuful("export", "runs/quick", "--force")


def test_an_export_spares_a_file_that_another_wrote_since_it_began(kachuful, monkeypatch):
    from kachuful_train.exporting.graph import load_policy

    def load_slowly(*arguments):
        Path("bot.onnx").write_text("the winner")
        return load_policy(*arguments)

    monkeypatch.setattr("kachuful_train.exporting.graph.load_policy", load_slowly)
    assert "bot.onnx: already exists" in kachuful("export", "champion")
    assert Path("bot.onnx").read_text() == "the winner"


def test_two_bots_on_one_file_warn_once_of_rules_that_it_does_not_know(kachuful, caplog):
    kachuful("evaluate", "champion:points", "champion", "--must-trump", "--deals", "2")
    assert sum("was not trained" in line for line in caplog.messages) == 1


def test_exploit_keeps_its_run_and_resumes_it(kachuful):
    command = ["exploit", "random", "--deals", "2", *BRIEF]
    assert str(Path("runs", "exploit")) in kachuful(*command, "decisions=1")
    assert Path("runs/exploit/checkpoint.safetensors").is_file()
    first = json.loads(Path("runs/exploit/result.json").read_text())
    kachuful(*command, "--resume", f"decisions={first['decisions'] + 1}")
    second = json.loads(Path("runs/exploit/result.json").read_text())
    assert (first["updates"], second["updates"]) == (1, 2)
    assert second["curve"][0] == first["curve"][0]
    assert "began with another `seed`" in kachuful(*command, "--resume", "--seed", "1")


def test_ctrl_c_while_a_worker_is_still_starting_shows_no_traceback(tmp_path):
    def imports_torch(child):
        with contextlib.suppress(psutil.Error):
            is_worker = "--multiprocessing-fork" in child.cmdline()
            return is_worker and any("libtorch" in each.path for each in child.memory_maps())

    process = start_script(tmp_path, "workers=2")
    while not any(map(imports_torch, psutil.Process(process.pid).children())):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.1)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=120)[0]
    assert process.returncode == 130
