"""The benchmark is frozen, says what it left out, and never scores a bot that can't play.

A change that fails one of the first three tests changes what published scores mean. Undo it, or
raise `BENCHMARK_VERSION`, add a sample beside the old one, and measure the baselines again.
"""

import hashlib
import json
import runpy
import shutil
import sys
from importlib import metadata
from unittest import mock

import pytest

from commanding import kachuful
from kachuful_agents import (
    Bot,
    BotError,
    SimpleBot,
    benchmark,
    evaluate,
    exploitability,
    load_bot,
    solve,
)
from kachuful_agents.benchmarking import TASKS, playing, score_text
from kachuful_agents.bots import shipped_file
from kachuful_env import KachufulError, load_records
from remembering import DIARIST
from training import ROOT

SAMPLE = ROOT / "tests/samples/benchmark_v1.json"
BY_NAME = {task.name: task for task in TASKS}
PLAYED = [task.name for task in TASKS if not task.is_exact]
REFERENCE_SHA256 = "1ab5b66d127e2614f1e3a1516ecbd1def6a5e76eca46e3a171c6aee7fc8a586d"
FINGERPRINTS = {
    "two_players": "0362611a4b770816",
    "standard": "5ee70f6ac8e184fe",
    "seven_players": "dc29b6d64147c55b",
    "wins": "bf5d2d1329eb30c0",
    "unseen_scoring": "23cb8c594032dbe4",
    "mixed_rivals": "5dae0678fd7c664c",
}
"""Of every bid and card in the sample's matches, and of who sat where."""


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """The sample's run, in a folder with files that have the opponents' names, and its records."""
    folder = tmp_path_factory.mktemp("benchmark")
    for name in ("reference", "heuristic", "random", "montecarlo"):
        (folder / name).write_text("not a bot")
    records = {}

    def recorded(*arguments, seed, **options):
        result = evaluate(*arguments, seed=seed, record=f"{seed}.jsonl", **options)
        records[seed] = list(load_records(f"{seed}.jsonl"))
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        playing._opponent.cache_clear()
        patch.setattr(playing, "evaluate", recorded)
        result = benchmark("builtin:heuristic", tasks=["exact_tiny", *PLAYED], share=0.002)
    return result, {name: records[BY_NAME[name].seed] for name in PLAYED}


def test_the_tasks_and_their_scores_are_those_of_the_sample(sampled):
    today = json.loads(json.dumps(sampled[0].to_dict()))
    stored = json.loads(SAMPLE.read_text())
    for task, stored_task in zip(today.pop("tasks"), stored.pop("tasks"), strict=True):
        times = dict.fromkeys(("seconds", "cpu_seconds"), mock.ANY)
        figures = {name: pytest.approx(stored_task[name]) for name in ("score", "low", "high")}
        assert task == stored_task | times | figures
    assert today == stored | {"kachuful": metadata.version("kachuful")}


def fingerprint(records):
    played = [
        [list(record.names), [(hand.bids, hand.plays) for hand in record.match.sheet]]
        for record in records
    ]
    return hashlib.sha256(json.dumps(played).encode()).hexdigest()[:16]


def test_the_opponents_make_the_moves_that_they_always_have(sampled):
    records = sampled[1]
    assert {name: fingerprint(each) for name, each in records.items()} == FINGERPRINTS
    rivals = {name for record in records["mixed_rivals"] for name in record.names}
    assert rivals >= {"random:points", "heuristic:points", "montecarlo:20:points"}


def test_the_reference_is_one_file_for_good_and_exactly_level_with_itself():
    result = benchmark("reference", tasks="two_players", share=0.001)
    assert result.sha256 == REFERENCE_SHA256
    assert hashlib.sha256(shipped_file("reference.onnx").read_bytes()).hexdigest() == result.sha256
    assert result.tasks["two_players"].interval == (0, 0)

    drawing = benchmark(load_bot("reference", temperature=1), tasks="two_players", share=0.001)
    assert drawing.draws_moves
    assert drawing.tasks["two_players"].score != 0


def test_a_task_is_what_the_manual_says_it_is(sampled):
    tasks = sampled[0].tasks
    wins = evaluate("heuristic", "reference", deals=10, seed=BY_NAME["wins"].seed)
    assert tasks["wins"].score == wins.win_share
    assert tasks["wins"].interval == (wins.win_share_low, wins.win_share_high)
    assert tasks["exact_tiny"].score == exploitability("heuristic", TASKS[0].rules).nash_conv


def test_a_share_is_the_first_deals_with_the_same_rivals(sampled):
    fewer = benchmark("heuristic", tasks="mixed_rivals", share=1e-9).tasks["mixed_rivals"]
    more = sampled[0].tasks["mixed_rivals"]
    assert fewer.details.deal_margins.tolist() == more.details.deal_margins[:2].tolist()


class Declining(Bot):
    """Notes whether it was shown the standings, and then won't play."""

    def __init__(self):
        self.saw_standings = []

    def act(self, views):
        self.saw_standings.append(views[0].hands_left is not None)
        raise BotError("is resting")


class Duellist(SimpleBot):
    def choose(self, view):
        if view.rules.players > 2:
            raise ValueError("too many")
        return view.legal_moves[0]


def none_entered(bot, **options):
    """The results, by task, of a bot that enters none."""
    told = []
    with pytest.raises(BotError, match="entered no task"):
        benchmark(bot, on_result=told.append, **options)
    return {each.task.name: each for each in told}


def test_any_exception_is_a_reason_and_the_other_tasks_go_on():
    tasks = benchmark(Duellist(), tasks=["two_players", "standard"], share=1e-9).tasks
    assert tasks["two_players"].status == "partial"
    assert tasks["standard"].reason == "ValueError: too many"


def test_a_bot_that_enters_no_task_ends_in_an_error_and_leaves_no_file(tmp_path):
    said = kachuful("benchmark", "cmd:false", "--task", "exact_tiny", "--out", tmp_path / "out")
    assert "entered no task; in exact_tiny: " in said
    assert not list(tmp_path.iterdir())


def test_one_draw_is_not_called_exact():
    result = benchmark("montecarlo:2", tasks="exact_tiny")
    assert result.tasks["exact_tiny"].text.endswith("(one draw)")
    assert result.to_dict()["tasks"][0]["one_draw"]
    assert "is exact" not in " ".join(result.notes)


def test_a_share_leaves_out_the_exact_tasks_and_only_wins_shows_the_standings():
    bot = Declining()
    told = none_entered(bot, share=0.001)
    assert list(told) == PLAYED
    assert bot.saw_standings == [name == "wins" for name in PLAYED]
    assert [each.status for each in told.values()] == ["not entered"] * 6
    assert {(each.score, each.interval, each.reason) for each in told.values()} == {
        (None, None, "is resting")
    }


def test_a_result_is_partial_unless_every_task_was_tried_in_full(monkeypatch):
    monkeypatch.setattr(playing, "TASKS", (TASKS[0], BY_NAME["wins"]))
    assert not benchmark(Duellist()).partial
    assert benchmark(Duellist(), tasks="exact_tiny").partial
    assert benchmark("random", tasks="exact_tiny, wins", share=1e-9).partial


def test_a_solved_bot_enters_the_task_that_it_was_solved_for(tmp_path):
    file = tmp_path / "cfr.safetensors"
    solution = solve(TASKS[0].rules, file)
    result = benchmark(file, tasks=["exact_tiny", "two_players"], share=1e-9)
    assert result.sha256 == hashlib.sha256(file.read_bytes()).hexdigest()
    assert result.tasks["exact_tiny"].score == pytest.approx(solution.nash_conv, abs=1e-5)
    assert result.tasks["two_players"].reason == "can play only the game that it was solved for"
    assert "Not entered in two_players: can play only" in result._repr_html_()


def test_a_bot_with_a_memory_plays_the_matches_but_no_exact_task(diaries):
    tasks = benchmark(DIARIST, tasks=["exact_tiny", "two_players"], share=1e-9).tasks
    assert tasks["exact_tiny"].reason.startswith("keeps state")
    assert tasks["two_players"].status == "partial"
    assert len(diaries) == 4


def test_a_program_that_refuses_one_task_is_started_again_for_the_next(tmp_path):
    script = tmp_path / "bot.py"
    script.write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    players = json.loads(line)['rules']['players']\n"
        "    print(json.dumps({'error': f'not for {players}'}), flush=True)\n"
    )
    bot = f"cmd:{sys.executable} {script}"
    tasks = none_entered(bot, tasks=["two_players", "standard"], share=1e-9)
    assert tasks["two_players"].reason == "refused a view: not for 2"
    assert tasks["standard"].reason == "refused a view: not for 4"


def test_an_illegal_move_is_a_reason_and_not_a_score():
    class Cheat(SimpleBot):
        def choose(self, view):
            return 9

    tasks = none_entered(Cheat(), tasks=["exact_tiny", "two_players"], share=1e-9)
    for name in ("exact_tiny", "two_players"):
        assert tasks[name].score is None
        assert "9" in tasks[name].reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"share": 0}, "share must be above 0 and at most 1, not 0"),
        ({"share": 10}, "share must be"),
        ({"share": float("nan")}, "share must be"),
        ({"tasks": "standrd"}, 'task "standrd" is unknown; did you mean "standard"'),
        ({"tasks": []}, "name at least one"),
        ({"out": SAMPLE}, "already exists"),
        ({"out": SAMPLE.parent / "nowhere/result.json"}, "can't be written"),
    ],
)
def test_bad_input_is_refused_before_any_play(options, message):
    bot = Declining()
    with pytest.raises(KachufulError, match=message):
        benchmark(bot, **options)
    assert not bot.saw_standings


def test_the_command_prints_a_table_or_json_and_saves_the_json(tmp_path, capsys):
    out = tmp_path / "result.json"
    tasks = ["--task", "exact-tiny", "--task", "two_players"]
    table = kachuful("benchmark", "random", *tasks, "--share", 0.001, "--out", out)
    saved = json.loads(out.read_text())
    tiny, _, _, two, *_ = saved["tasks"]
    assert saved["partial"]
    assert tiny["mixed"]
    assert "PARTIAL" in table.splitlines()[0]
    assert f"{tiny['score']:.4f}" in table
    assert f"{two['score']:+.2f} ± {two['high'] - two['score']:.2f} (partial)" in table
    assert "4 of 4,000" in table
    assert table.count("left out") == 7
    assert f"exact_tiny: {tiny['score']:.4f}" in capsys.readouterr().err

    printed = json.loads(kachuful("benchmark", "random", "--task", "exact_tiny", "--json"))
    assert printed["tasks"][0]["score"] == tiny["score"]


def test_a_share_of_wins_never_reaches_below_nothing():
    assert score_text("win_share", 0.25, 0.24, 0.262) == "25.00% ± 1.20%"
    assert score_text("win_share", 0.01, 0.002, 0.05) == "1.00% (0.20% to 5.00%)"


def test_the_baselines_script_prints_stored_results_and_runs_none_again(tmp_path, capsys):
    shutil.copy(SAMPLE, tmp_path / "heuristic.json")
    arguments = ["baselines.py", "--only", "heuristic", "--folder", str(tmp_path)]
    with mock.patch.object(sys, "argv", arguments), mock.patch("subprocess.run") as running:
        runpy.run_path(str(ROOT / "benchmarks/baselines.py"), run_name="__main__")
    running.assert_not_called()

    played, exact, costs = capsys.readouterr().out.split("\n\n")
    tiny, _, _, two, *_ = json.loads(SAMPLE.read_text())["tasks"]
    assert f"| `heuristic` | {two['score']:+.2f} ± " in played
    assert played.count("(partial)") == len(PLAYED)
    assert f"| `heuristic` | {tiny['score']:.4f} |  |  |" in exact
    assert "| `kachuful benchmark heuristic` |" in costs
