"""The engine against two independent referees, and against its own recorded play."""

import random
from pathlib import Path

import pyspiel
import pytest

import kachuful_env
from kachuful_env import Match
from oracle import Oracle
from playing import LARGEST, finish, random_rules

PLAYTHROUGH = Path(__file__).with_name("playthrough.txt")
WHOLE_DECK = {"lowest_number": 10, "trumps": "turn_up_or_none", "schedule": "up_down"}
PLAY = {"must_trump": True, "first_lead": "highest_bid"}
CHOSEN = [
    LARGEST,
    WHOLE_DECK,
    WHOLE_DECK | PLAY,
    {"players": 2, "suits": 1, "ranks": 2},
    {"players": 2, "suits": 2, "ranks": 3, "trumps": "turn_up"} | PLAY,
    {"players": 3, "suits": 3, "ranks": 4, "rank_order": [*"A23456789", "10", *"JQK"]} | PLAY,
]


@pytest.mark.parametrize("seed", range(100))
def test_random_play_agrees_with_the_oracle(seed):
    fields = CHOSEN[seed] if seed < len(CHOSEN) else random_rules(seed)
    match, oracle, rng = Match(fields, seed=seed), Oracle(fields), random.Random(seed)
    while not oracle.over:
        deal = match.hand.deal
        oracle.start_hand(deal.dealer, deal.hands, deal.turned_up)
        while any(oracle.hands):
            view = match.view()
            assert (match.turn, view.trump) == (oracle.turn, oracle.trump)
            assert (view.bids, view.tricks, view.trick) == (
                oracle.bids,
                oracle.tricks,
                oracle.trick,
            )
            assert sorted(view.hand) == sorted(oracle.hands[oracle.turn])
            assert set(view.legal_moves) == oracle.legal_moves()
            move = rng.choice(view.legal_moves)
            match.move(move)
            oracle.move(move)
        assert match.scores == oracle.scores
        assert (match.over, match.truncated) == (oracle.over, oracle.truncated)


def open_spiel_card(card):
    return "23456789TJQKA".index(card[:-1].replace("10", "T")) * 4 + "CDSH".index(card[-1])


@pytest.mark.parametrize("players", range(3, 8))
def test_hands_replay_in_open_spiel(players):
    fields = {"players": players, "max_hand": 26, "scoring": "tricks_plus_ten", "trumps": "turn_up"}
    game = pyspiel.load_game("oh_hell", {"players": players})
    for hand in finish(Match(fields, seed=players)).sheet:
        state, deal = game.new_initial_state(), hand.deal
        dealt = [cards[slot] for slot in range(hand.size) for cards in deal.hands]
        for action in [hand.size, deal.dealer, *map(open_spiel_card, [*dealt, deal.turned_up])]:
            state.apply_action(action)
        match = Match(fields, schedule=[hand.size], deals=[deal])
        bids = hand.bids[deal.dealer + 1 :] + hand.bids[: deal.dealer + 1]
        for move in [*bids, *(card for _, card in hand.plays)]:
            actions = {
                each: 52 + each if isinstance(each, int) else open_spiel_card(each)
                for each in match.legal_moves
            }
            assert state.current_player() == match.turn
            assert state.legal_actions() == sorted(actions.values())
            state.apply_action(actions[move])
            match.move(move)
        assert state.is_terminal()
        assert state.returns() == list(hand.points)


def playthrough():
    env = kachuful_env.env(players=3, max_hand=3, trumps="turn_up", render_mode="ansi")
    env.reset(seed=2024)
    lines = []
    for count, agent in enumerate(env.agent_iter()):
        observed, reward, over, _, _ = env.last()
        if over:
            lines.append(f"{agent} leaves with reward {reward:g}")
            env.step(None)
            continue
        legal = observed["action_mask"].nonzero()[0].tolist()
        action = legal[count % len(legal)]
        lines += [env.render(), f"reward: {reward:g}"]
        lines.append("legal: " + ", ".join(f"{each} ({env.action_name(each)})" for each in legal))
        lines.append(f"observed at: {' '.join(map(str, observed['observation'].nonzero()[0]))}")
        lines.append(f"{agent} chooses {env.action_name(action)}\n")
        env.step(action)
    return "\n".join([*lines, env.render(), ""])


def test_a_seeded_match_plays_as_recorded():
    """A difference changes what is learned: raise the environment's version, then run this file."""
    assert playthrough() == PLAYTHROUGH.read_text()


if __name__ == "__main__":
    PLAYTHROUGH.write_text(playthrough())
