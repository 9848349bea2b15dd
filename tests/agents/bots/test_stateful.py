"""Bots with a memory, wherever bots play."""

import copy
import threading

import gymnasium
import numpy as np
import pytest

from commanding import kachuful
from kachuful_agents import BotError, SimpleBot, StatefulBot, evaluate, load_bot, tournament
from kachuful_agents.bots import fresh_for_seat
from kachuful_agents.gym import SeatBatch
from kachuful_app.commands.serve import serve
from kachuful_env import Match, load_records
from playing import FORMULAS, random_action, refused
from remembering import DIARIST, Diarist, diary_of

RULES = {"players": 3, "max_hand": 3}


def told(diaries):
    return sorted((diary.seat, diary.hands, diary.scores) for diary in diaries)


def expected(matches, seats):
    return sorted((seat, *diary_of(match)) for match in matches for seat in seats)


@pytest.mark.parametrize("extra", [{}, {"target_score": 25}, {"scoring": FORMULAS[0]}])
def test_each_seat_of_each_evaluated_match_is_told_its_own_hands(diaries, tmp_path, extra):
    bot = Diarist()
    result = evaluate(bot, bot, RULES | extra, deals=3, record=tmp_path / "games.jsonl")
    matches = [record.match for record in load_records(tmp_path / "games.jsonl")]
    assert told(diaries) == expected(matches, range(3))
    assert (result.margin, bot.hands) == (0, [])


def test_a_tournament_seats_a_bot_named_by_its_file(diaries):
    assert DIARIST in tournament([DIARIST, "random"], RULES, deals=2).bots
    assert len(diaries) == 2 * 3 * (1 + 2)


def test_gymnasium_opponents_start_each_episode_afresh(diaries):
    env, rng = gymnasium.make("Kachuful-v0", opponents=Diarist(), **RULES), np.random.default_rng(0)
    matches = []
    for seed in range(3):
        info, over = env.reset(seed=seed)[1], False
        while not over:
            _, _, over, _, info = env.step(random_action(info["action_mask"], rng))
        matches.append(env.unwrapped.match)
    assert told(diaries) == expected(matches, (1, 2))


def test_vector_opponents_start_afresh_as_tables_restart_or_forfeit(diaries):
    env = gymnasium.make_vec("Kachuful-v0", 3, opponents=Diarist(), record=True, **RULES)
    masks, matches = env.reset(seed=0)[1]["action_mask"], []
    for step in range(35):
        actions = masks.argmax(axis=1)
        actions[0] = -1 if step == 4 else actions[0]
        _, _, over, _, info = env.step(actions)
        masks = info["action_mask"]
        matches += [env.match(row) for row in np.flatnonzero(over & ~info["illegal_action"])]
    assert len(matches) >= 6
    assert told(diaries) == expected(matches, (1, 2))


def test_redrawing_opponents_moves_no_bot_with_a_memory(diaries):
    seats = SeatBatch(8, RULES, opponents=[Diarist(), "random"])
    seats.reset(seed=0)
    while not seats.env.done.all():
        seats.redraw_opponents()
        seats.observe()
        seats.step(seats.masks.argmax(axis=1), ~seats.env.done)
    assert {len(diary.hands) for diary in diaries} == {3}


def test_the_terminal_seats_a_fresh_one_in_each_place(diaries, tmp_path):
    options = "--players", 3, "--schedule", "1,1", "--hint-bot", "random", "--seed", 0
    kachuful("play", DIARIST, *options, "--record", tmp_path / "game.jsonl", typed="0\n1\n\n" * 2)
    (record,) = load_records(tmp_path / "game.jsonl")
    assert told(diaries) == expected([record.match], (1, 2))


class Greedy(StatefulBot):
    def choose(self, view):
        return 99


def test_an_illegal_move_names_the_bot():
    with refused("Greedy: played illegally", BotError):
        evaluate(Greedy(), "random", deals=2)
    with refused("Greedy: played illegally", BotError):
        gymnasium.make("Kachuful-v0", opponents=Greedy()).reset(seed=0)


@pytest.mark.parametrize("fresh", [lambda self: self, lambda self: None])
def test_a_fresh_that_makes_no_new_bot_is_refused(fresh):
    bot = type("Shared", (Diarist,), {"fresh": fresh})()
    with refused("Shared: fresh() must return a new StatefulBot", BotError):
        evaluate(bot, "random", deals=2)
    with refused("Shared: fresh() must return a new StatefulBot", BotError):
        gymnasium.make("Kachuful-v0", opponents=bot).reset(seed=0)


def test_a_shallow_fresh_shares_a_network_but_no_plain_data():
    bot = type("Shallow", (Diarist,), {"fresh": lambda self: copy.copy(self)})()
    bot.network = threading.Lock()
    bot.memory = {"bids": [], "counts": np.zeros(2), "network": bot.network}
    first, second = fresh_for_seat(bot), fresh_for_seat(bot)
    first.memory["bids"].append(1)
    first.memory["counts"] += 1
    assert (second.memory["bids"], second.memory["counts"].sum()) == ([], 0)
    assert second.network is second.memory["network"] is bot.network
    assert evaluate(bot, bot, RULES, deals=2).margin == 0  # each Diarist checks what it is shown


def test_a_bot_that_cannot_be_copied_is_told_to_override_fresh():
    bot = Diarist()
    bot.lock = threading.Lock()
    with refused("Diarist: can't be copied, so override fresh()", BotError):
        evaluate(bot, "random", deals=2)


@pytest.mark.parametrize(
    ("keep", "warnings"),
    [
        (lambda bot, view: setattr(bot, "last", view), 1),
        (lambda bot, view: bot.seen.append(view), 1),
        (lambda bot, view: vars(bot).setdefault("loaded_once", view), 0),
    ],
)
def test_a_simple_bot_that_keeps_state_is_warned_once(caplog, keep, warnings):
    class Forgetful(SimpleBot):
        def __init__(self):
            self.seen = []

        def choose(self, view):
            keep(self, view)
            return view.legal_moves[0]

    evaluate(Forgetful(), "random", RULES, deals=2)
    assert caplog.text.count("subclass StatefulBot") == warnings


@pytest.mark.parametrize("name", [DIARIST, f"{DIARIST}:points", f"search:{DIARIST}"])
def test_a_view_outside_any_match_is_refused(name):
    with refused("keeps state, so it can play whole matches but not lone views", BotError):
        load_bot(name).move(Match(seed=0).view())


def test_serving_it_is_refused_at_the_start():
    with refused("keeps state"):
        serve(DIARIST)


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("", "", "name the bot's class too"),
        ("", ":Mine", 'has no class or function "Mine" that makes a Bot'),
        ("Mine = dict", ":Mine", "that makes a Bot"),
        ("def", ":Mine", "SyntaxError"),
        (None, ":Mine", "No such file"),
    ],
)
def test_a_python_file_that_makes_no_bot_is_refused(tmp_path, code, name, message):
    if code is not None:
        (tmp_path / "mine.py").write_text(code)
    with refused(message, BotError):
        load_bot(f"{tmp_path}/mine.py{name}")
