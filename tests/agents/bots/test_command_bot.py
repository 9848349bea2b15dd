"""Outside programs as bots, well and badly behaved."""

import contextlib
import copy
import shlex
import subprocess
import sys
from unittest import mock

import psutil
import pytest

from kachuful_agents import BotError, SimpleBot, evaluate, load_bot
from kachuful_agents.bots import command_bot
from playing import refused

FIRST_LEGAL = """
for line in sys.stdin:
    view = json.loads(line)
    plays, hand = view["plays"], view["hand"]
    trick = plays[len(plays) - len(plays) % view["rules"]["players"] :]
    following = [card for card in hand if trick and card[-1] == trick[0][-1]]
    reply = {"bid": 0} if None in view["bids"] else {"card": (following or hand)[0].lower()}
    print(json.dumps(reply | {"error": None}), flush=True)
"""


class FirstLegal(SimpleBot):
    def choose(self, view):
        return view.legal_moves[0]


def command(code):
    return "cmd:" + shlex.join([sys.executable, "-S", "-c", "import json, sys, time\n" + code])


def answering(reply):
    return f"for line in sys.stdin: print({reply!r}, flush=True)"


def test_a_running_program_is_not_copied():
    with load_bot(command(FIRST_LEGAL)) as bot, refused("can't be copied", BotError):
        copy.deepcopy(bot)


def test_an_outside_program_plays_like_its_twin_in_python():
    rules = {"hook": False, "max_hand": 3}
    outside = evaluate(command(FIRST_LEGAL), "heuristic", rules, deals=5)
    inside = evaluate(FirstLegal(), "heuristic", rules, deals=5)
    assert (outside.margin, outside.by_hand_size) == (inside.margin, inside.by_hand_size)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.exit(3)", "stopped with exit status 3"),
        ("input(); print('{\"bid\": 0}')", "stopped with exit status 0"),
        (answering("hello"), 'answered "hello": not valid JSON'),
        (answering("[1]"), 'with no "bid"'),
        (answering('{"card": "AS"}'), 'with no "bid"'),
        (answering('{"bid": 9}'), "can't bid 9; the legal bids are 0, 1"),
        (answering('{"bid": 0, "card": "joker"}'), "played illegally"),
        (answering('{"error": "no idea"}'), "refused a view: no idea"),
        ("while True: print('x' * 10_000, end='')", "sent a line longer than the limit"),
        ("while True: print('babble')", 'answered "babble"'),
    ],
)
def test_a_misbehaving_program_ends_the_evaluation_with_a_message(code, message):
    bot = load_bot(command(code))
    with refused(message, BotError):
        evaluate(bot, "random", {"hook": False}, deals=20)
    assert bot._process.poll() is not None


@pytest.mark.parametrize("pause", [0, 0.02])
def test_one_stray_reply_ends_the_evaluation_and_gives_no_result(pause):
    reply = "print('{\"bid\": 0}', flush=True)"
    program = command(f"{reply}\nfor line in sys.stdin: time.sleep({pause}); {reply}")
    with refused("wrote more replies than it was sent views", BotError):
        evaluate(program, "random", {"hook": False, "schedule": [1]}, deals=2)


def test_a_program_that_neither_reads_nor_answers_is_timed_out_and_ended():
    bot = load_bot(command("time.sleep(600)"), timeout=0.2)
    with refused("gave no reply in 0.2 seconds", BotError):
        evaluate(bot, "random", deals=500)  # more views than a pipe holds
    assert bot._process.poll() is not None
    with refused("has been closed", BotError):
        evaluate(bot, "random", deals=2)


@pytest.mark.parametrize("text", ["cmd:", "cmd:'unclosed", "cmd:./no-such-program"])
def test_a_program_that_cannot_start_is_refused(text):
    with refused("can't be started", BotError):
        load_bot(text)


def test_on_windows_the_command_line_is_passed_on_whole(monkeypatch):
    line = r'"C:\Program Files\bot.exe" --book="a b\c.txt"'
    monkeypatch.setattr(command_bot, "_POSIX", False)
    monkeypatch.setattr(subprocess, "Popen", start := mock.Mock(side_effect=OSError))
    with refused("can't be started", BotError):
        load_bot(f"cmd: {line}")
    assert start.call_args.args == (line,)


def test_closing_a_bot_ends_the_children_that_its_program_left():
    bot = load_bot("cmd:sh -c 'sleep 600 & echo $!; read _'")
    child = psutil.Process(int(bot._replies.get(timeout=120)))
    bot.close()
    assert bot._replies.get(timeout=120) == b"", child.kill()


@pytest.mark.parametrize("words", [["evaluate"], ["tournament", "--workers", "2", "--deals", "2"]])
def test_a_program_and_its_children_end_with_a_command_that_is_terminated(words):
    stuck = "cmd:sh -c 'read _ && { sleep 600 & echo asked >&2; wait; }'"
    command = [sys.executable, "-m", "kachuful_app", *words, stuck, "random"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "asked\n"
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        try:
            process.communicate(timeout=120)  # each of them holds stderr open
        finally:
            for each in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
