"""The PettingZoo environment."""

import copy
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import kachuful_env
from kachuful_env import IllegalMoveError
from oracle import Oracle
from playing import LARGEST, random_action, random_rules, refused


def started(rules=None, seed=0, **fields):
    env = kachuful_env.env(rules, **fields)
    env.reset(seed=seed)
    return env


def play(env, moves=2**62, seed=0):
    """Play on at random, and return each seat's rewards as `last()` gave them."""
    rng, rewards = random.Random(seed), {agent: [] for agent in env.possible_agents}
    for agent in env.agent_iter(moves):
        observed, reward, terminated, truncated, _ = env.last()
        rewards[agent].append(reward)
        env.step(None if terminated or truncated else random_action(observed["action_mask"], rng))
    return list(rewards.values())


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("players", range(2, 17))
def test_pettingzoos_own_tests_pass(players, capsys):
    def make(**options):
        return kachuful_env.env(players=players, max_hand=2, **options)

    api_test(make(), num_cycles=10)
    seed_test(make, num_cycles=10)
    render_test(make)
    assert "Passed API test" in capsys.readouterr().out


def test_the_registered_id_takes_rule_fields():
    assert len(pettingzoo.make("aec", "kachuful/kachuful-v0", players=5).possible_agents) == 5


@pytest.mark.parametrize("seed", range(10))
def test_points_rewards_add_up_to_the_score_sheet(seed):
    env = started(random_rules(seed), seed)
    for seat, rewards in enumerate(play(env)):
        on_sheet = [hand.points[seat] for hand in env.match.sheet]
        assert list(filter(None, rewards)) == list(filter(None, on_sheet))
        assert sum(rewards) == env.match.scores[seat]


def test_margin_is_points_less_the_others_mean():
    env = started(reward="margin")
    totals, scores = list(map(sum, play(env))), env.match.scores
    assert totals == pytest.approx([own - (sum(scores) - own) / 3 for own in scores])


def test_a_win_is_shared_and_paid_at_the_end():
    shares = set()
    for seed in range(20):
        env = started(reward="win", max_hand=2, seed=seed)
        rewards, winners = play(env), env.match.winners
        assert [each[-1] for each in rewards] == [(s in winners) / len(winners) for s in range(4)]
        assert not any(any(each[:-1]) for each in rewards)
        shares.add(len(winners))
    assert shares >= {1, 2}


def test_after_200_hands_the_match_is_truncated_and_nobody_wins():
    env = started(players=2, schedule=[1], target_score=10**6, reward="win")
    play(env, moves=799)
    assert not any(env.truncations.values())
    play(env, moves=1)
    assert all(env.truncations.values())
    assert not any(env.terminations.values())
    assert play(env) == [[0], [0]]


@pytest.mark.parametrize("action", [2, 8, 60, -1, 10**30, None, 0.0, True, "0", np.array([0, 1])])
def test_an_illegal_action_names_the_legal_ones_and_changes_nothing(action):
    env = started()
    before = pickle.dumps(env)
    with refused("the legal actions are 0 (bid 0), 1 (bid 1)", IllegalMoveError):
        env.step(action)
    assert pickle.dumps(env) == before


@pytest.mark.parametrize("action", [1, np.int8(1), np.array(1)])
def test_an_action_is_any_kind_of_integer(action):
    env = started()
    env.step(action)
    assert 1 in env.match.hand.bids


def test_calls_out_of_order_are_refused():
    env = kachuful_env.env(max_hand=1)
    with refused("call reset() first"):
        env.step(0)
    with refused("before reset()", AttributeError):
        env.last()
    env.reset()
    play(env, moves=8)
    with refused("only action is None"):
        env.step(0)
    play(env)
    with refused("the match is over; call reset()"):
        env.step(None)


def test_the_match_is_no_attribute_until_reset():
    env = kachuful_env.raw_env()
    assert not hasattr(env, "match")
    for read in (lambda: env.match, lambda: env.observe("player_0"), env.state):
        with refused("call reset() first"):
            read()
    env.reset()
    assert env.match.turn is not None


def test_a_loop_that_never_steps_is_stopped_but_one_that_retries_is_not():
    env = started()
    with refused("call step() or reset() in each pass"):
        list(env.agent_iter(2))
    for _ in env.agent_iter(2):
        with pytest.raises(IllegalMoveError):
            env.step(59)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_match_goes_on_identically(clone):
    env = started(reward="margin")
    play(env, moves=45)
    twin = clone(env)
    assert play(twin) == play(env)
    assert twin.match.sheet == env.match.sheet
    twin.reset()
    env.reset()
    assert twin.match.hand == env.match.hand


def test_reset_without_a_seed_starts_the_seeds_next_match():
    env = started(seed=9)
    env.reset(options={"unknown": 1})
    assert env.match.hand == kachuful_env.Match(seed=9, number=1).hand


def test_actions_and_their_names_are_inverse():
    env = started(trumps=["clubs"])
    names = [env.action_name(action) for action in range(60)]
    assert (names[7], names[8], names[20], names[21], names[59]) == (
        "bid 7",
        "2C",
        "AC",
        "2H",
        "AD",
    )
    assert list(map(env.action_of, names)) == list(range(60))
    with refused("a bid must be a whole number from 0 to 7, not 8"):
        env.action_of(8)
    with refused("an action is 0 to 59, not 60"):
        env.action_name(60)


@pytest.mark.parametrize("seed", range(12))
def test_an_observation_decodes_back_into_words(seed):
    fields = random_rules(seed) if seed else LARGEST
    env, rng = started(fields, seed), random.Random(seed)
    while not env.match.over:
        check_observation(env, rng.randrange(env.rules.players), Oracle(fields))
        play(env, moves=rng.randint(1, 2 * env.rules.players), seed=rng.random())
    check_observation(env, 0, Oracle(fields))


def check_observation(env, seat, oracle):
    agent, hand, players = f"player_{seat}", env.match.hand, env.rules.players
    observed, view, deck = env.observe(agent), env.view(agent), env.rules.deck
    assert env.observation_space(agent).contains(observed)
    part = {name: observed["observation"][at] for name, at in env.encoding.segments.items()}
    first = deck.suits.index(hand.trump or "spades")
    suits = deck.suits[first:] + deck.suits[:first]
    cards = sorted(oracle.suit, key=lambda c: (suits.index(oracle.suit[c]), oracle.strength[c]))
    seats, counts = [(seat + step) % players for step in range(players)], range(27)

    def words(values, names):
        return sorted(names[at] for at in np.flatnonzero(values) for _ in range(int(values[at])))

    trick = hand.plays[len(hand.tricks) * players :]
    oracle.trump, oracle.trick = hand.trump, trick
    winning = [play for play in trick if play[0] == oracle._winner()]
    assert words(part["hand"], cards) == sorted(view.hand)
    assert words(part["trick"], cards) == sorted(card for _, card in trick)
    assert words(part["best"], cards) == [card for _, card in winning]
    assert words(part["winner"], seats) == [who for who, _ in winning]
    assert words(part["leader"], seats) == [who for who, _ in trick[:1]]
    assert words(part["led"], suits) == [oracle.suit[card] for _, card in trick[:1]]
    assert words(part["turned_up"], cards) == list(filter(None, [hand.deal.turned_up]))
    assert words(part["hand_size"], counts) == [hand.size]
    assert words(part["dealer"], seats) == [hand.deal.dealer]
    assert words(part["turn"], seats) == [view.turn]
    assert (part["bidding"][0], part["has_trump"][0]) == (None in hand.bids, bool(hand.trump))
    lateness = 0 if env.rules.target_score else 1 / (len(oracle.sizes) - hand.number)
    assert part["lateness"][0] == pytest.approx(lateness)
    for index, who in enumerate(seats):
        own = {
            name: part[name].reshape(players, -1)[index]
            for name in ("played", "voids", "bids", "tricks", "needed", "scores")
        }
        plays = [(at, card) for at, (player, card) in enumerate(hand.plays) if player == who]
        led = [(oracle.suit[hand.plays[at - at % players][1]], card) for at, card in plays]
        bid = [] if hand.bids[who] is None else [hand.bids[who]]
        taken, score = hand.taken[who], env.match.scores[who]
        assert words(own["played"], cards) == sorted(card for _, card in plays)
        assert words(own["voids"], suits) == sorted({s for s, c in led if oracle.suit[c] != s})
        assert (words(own["bids"], counts), words(own["tricks"], counts)) == (bid, [taken])
        assert words(own["needed"], counts) == [each - taken for each in bid if each >= taken]
        assert own["scores"][0] == pytest.approx(score / (abs(score) + 100))

    legal = [f"bid {move}" if view.bidding else move for move in view.legal_moves]
    assert sorted(map(env.action_name, np.flatnonzero(observed["action_mask"]))) == sorted(legal)
    assert bool(legal) == (seat == env.match.turn)
    state = env.state()
    assert env.state_space.contains(state)
    assert words(state[env.encoding.size :].reshape(players, -1)[seat], cards) == sorted(view.hand)


def test_the_manuals_observation_table_matches_the_code():
    page = (Path(__file__).parents[2] / "docs/environment.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+)(?: to (\d+))? \| `(\w+)` \|", page, re.MULTILINE)
    documented = [(name, slice(int(first), int(last or first) + 1)) for first, last, name in rows]
    env = kachuful_env.env()
    assert documented == list(env.encoding.segments.items())
    assert f"| Observation shape | `({env.encoding.size},)` |" in page
    assert f"| Action space | `Discrete({env.encoding.actions})` |" in page
    assert f"| State shape | `{env.state_space.shape}` |" in page
