"""The OpenSpiel game, which also checks our exploitability against OpenSpiel's own."""

import random
import runpy
import sys
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python.algorithms import cfr
from open_spiel.python.algorithms.exploitability import nash_conv

from kachuful_agents import evaluate, exploitability
from kachuful_agents.openspiel import as_bot, as_policy, make_game
from playing import FORMULAS, refused

HOUSE = {"must_trump": True, "first_lead": "highest_bid", "scoring": FORMULAS[0]}
GAMES = [
    {"players": 2, "schedule": [2], "suits": 2, "ranks": 2, **HOUSE},
    {"players": 3, "schedule": [1], "suits": 2, "ranks": 2, "trumps": "turn_up"},
    {"players": 2, "schedule": [2], "suits": 1, "ranks": 2, "decks": 2},
]


@pytest.mark.parametrize("fields", [*GAMES, {"players": 4, "schedule": [3], "trumps": "turn_up"}])
def test_the_game_passes_openspiels_own_test(fields):
    pyspiel.random_sim_test(make_game(fields), num_sims=3, serialize=True, verbose=False)


def test_the_game_loads_by_name():
    game = pyspiel.load_game("kachuful(players=3,hand_size=2,ranks=4)")
    assert (game.num_players(), game.max_chance_outcomes(), game.max_game_length()) == (3, 16, 9)
    with refused("a match of one hand"):
        make_game()


@pytest.mark.parametrize("fields", GAMES)
@pytest.mark.parametrize("bot", ["random", "heuristic"])
def test_openspiels_nash_conv_is_ours(fields, bot):
    game = make_game(fields)
    theirs = nash_conv(game, as_policy(bot, game), return_only_nash_conv=False)
    assert exploitability(bot, fields).gains == pytest.approx(theirs.player_improvements, abs=1e-6)


def test_openspiels_policy_is_a_bot():
    game = make_game(GAMES[0])
    solver = cfr.CFRSolver(game)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    bot = as_bot(solver.average_policy(), game)
    theirs = nash_conv(game, solver.average_policy())
    assert exploitability(bot, game.rules).nash_conv == pytest.approx(theirs, abs=1e-6)
    assert evaluate(bot, "random", game.rules, deals=40).margin > 0


def test_a_resampled_state_looks_the_same_to_its_seat_and_hides_other_cards():
    state = make_game(players=3, schedule=[4], trumps="turn_up").new_initial_state()
    rng = random.Random(0)
    for _ in range(13 + 3 + 5):
        state.apply_action(rng.choice(state.legal_actions()))
    others = [state.resample_from_infostate(1, rng.random) for _ in range(3)]
    for other in others:
        assert other.information_state_string(1) == state.information_state_string(1)
        assert other.information_state_tensor(1) == state.information_state_tensor(1)
    assert len({other.information_state_string(0) for other in others}) == 3


def test_the_example_judges_both_learners_exactly(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["example", "--cards", "1", "--iterations", "3"])
    runpy.run_path(
        str(Path(__file__).parents[2] / "examples/openspiel_learners.py"), run_name="__main__"
    )
    found = dict(line.split(": NashConv ") for line in capsys.readouterr().out.splitlines())
    assert float(found["CFR"]) < float(found["random"]) / 2
    assert float(found["Deep CFR"]) < float(found["random"])
