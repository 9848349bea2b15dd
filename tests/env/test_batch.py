"""The batch environment, against the AEC one and against single matches."""

import copy
import pickle
import random

import numpy as np
import pytest

import kachuful_env
from kachuful_env import BatchEnv, IllegalMoveError, Match
from playing import finish, random_action, random_rules, refused


def of_everything(bids, tricks, points, totals):
    return bids + 30 * tricks + points / 8 + totals * 1000


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("reward", ["points", "margin", "win", of_everything])
@pytest.mark.parametrize("seed", range(4))
def test_batch_and_aec_environments_agree_move_for_move(seed, reward, skip_forced):
    fields, rng = random_rules(seed), random.Random(seed)
    batch = BatchEnv(fields, 2, seed=seed, reward=reward, skip_forced=skip_forced)
    envs = [kachuful_env.env(fields, reward=reward) for _ in range(2)]
    for env in envs:
        env.reset(seed=seed)
    envs[1].reset()
    while len(rows := np.flatnonzero(~batch.done)):
        observations, masks = batch.observe(rows)
        actions = [random_action(mask, rng) for mask in masks]
        step = batch.step(actions, rows)
        for index, row in enumerate(rows):
            env = envs[row]
            assert np.array_equal(env.last()[0]["observation"], observations[index])
            assert np.array_equal(env.last()[0]["action_mask"], masks[index])
            env.step(actions[index])
            while skip_forced and (mask := env.last()[0]["action_mask"]).sum() == 1:
                env.step(mask.argmax())
            assert list(env.rewards.values()) == step.rewards[index].tolist()
            assert (env.match.over, env.match.scores) == (step.done[index], list(batch.scores[row]))


def first_legal(batch, rows=None):
    return batch.views(rows).legal().argmax(axis=1)


def test_tables_of_different_rules_each_play_their_own_match():
    rule_sets, rng = list(map(random_rules, range(20, 30))), random.Random(0)
    batch = BatchEnv(rule_sets, 12, seed=3)
    matches = [Match(rule_sets[row % 10], seed=3, number=row) for row in range(12)]
    while len(rows := np.flatnonzero(~batch.done)):
        views = list(batch.views(rows))
        assert views == [matches[row].view() for row in rows]
        moves = [rng.choice(list(view.move_numbers.items())) for view in views]
        step = batch.play([number for _, number in moves], rows)
        for index, row in enumerate(rows):
            match, hands = matches[row], len(matches[row].sheet)
            match.move(moves[index][0])
            assert bool(step.hand_size[index]) == (len(match.sheet) > hands)
            if step.hand_size[index]:
                hand, absent = match.sheet[-1], (0,) * (batch.max_players - match.rules.players)
                assert tuple(step.rewards[index]) == hand.points + absent
                assert tuple(step.bids[index]) == hand.bids + absent
                assert tuple(step.tricks[index]) == hand.taken + absent
    assert all(match.over for match in matches)


def test_a_hand_episode_is_one_hand_of_the_match():
    batch = BatchEnv(None, 40, seed=1, episode="hand")
    sizes = [view.hand_size for view in batch.views()]
    assert set(sizes) == set(range(1, 8))
    singles = [
        Match(schedule=[hand.size], trumps=[hand.trump], deals=[hand.deal])
        for row in range(8)
        for hand in [finish(Match(seed=1, number=row)).sheet[sizes[row] - 1]]
    ]
    for row, match in enumerate(singles):
        while not match.over:
            view = batch.views([row])[0]
            assert (view.seat, view.hand) == (match.turn, match.view().hand)
            assert view.legal_moves == match.legal_moves
            match.move(match.legal_moves[0])
            step = batch.play(first_legal(batch, [row]), [row])
            assert step.done[0] == match.over
        assert step.rewards[0].tolist() == match.scores


def test_reset_starts_the_next_unused_match_or_the_one_named():
    batch = BatchEnv({"schedule": [7]}, 3, seed=4)
    batch.reset([1])
    batch.reset([False, False, True], matches=[9])
    assert list(batch.views()) == [Match(schedule=[7], seed=4, number=n).view() for n in (0, 3, 9)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copied_batch_goes_on_identically(clone):
    batch = BatchEnv(None, 3, seed=0)
    batch.play(first_legal(batch))
    twin = clone(batch)
    for each in (batch, twin):
        each.reset([0])
        for _ in range(30):
            each.play(first_legal(each))
    assert list(twin.views()) == list(batch.views())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.step([0, 5]), "table 1: action 5 (bid 5) is illegal"),
        (lambda b: b.step([0, -(2**40)]), "the legal actions are 0 (bid 0), 1 (bid 1)"),
        (lambda b: b.play([0, 64]), "table 1: move 64 is illegal; the legal moves are 0"),
        (lambda b: b.play([0, 0], [1, 1]), "table 1 is listed twice"),
        (lambda b: b.play([0]), "moves must be 2 whole numbers"),
        (lambda b: b.step([0.0, 0.0]), "actions must be 2 whole numbers"),
        (lambda b: b.play([0], [2]), "rows must be numbers below 2, or a mask"),
        (lambda b: b.views(seats=4), "a table has no such seat"),
        (lambda b: b.observe(seats=[0, -1]), "a table has no such seat"),
        (lambda b: b.reset(seed=5, matches=[1]), "matches must be 2 whole numbers"),
        (lambda b: b.reset(seed=-1), "seed must be a whole number, 0 or more"),
        (lambda b: BatchEnv([]), "rules: the list is empty"),
        (lambda b: BatchEnv([{"players": 3}, {}]).observe(), "use views() and play()"),
    ],
)
def test_a_bad_call_changes_no_table(call, message):
    batch = BatchEnv(None, 2, seed=0)
    before = list(batch.views())
    with refused(message):
        call(batch)
    assert (list(batch.views()), batch.seed) == (before, 0)


def test_a_finished_table_takes_no_move():
    batch = BatchEnv({"max_hand": 1}, seed=0)
    while not batch.done[0]:
        batch.play(first_legal(batch))
    with refused("table 0 has finished", IllegalMoveError):
        batch.play([0])


def test_a_reward_function_gets_each_finished_hand_and_no_empty_seat():
    rules = [{"players": players, "schedule": [2, 1]} for players in (2, 5)]
    calls = []

    def reward(*hand):
        calls.append([each.shape for each in hand])
        return of_everything(*hand)

    ours, plain = (BatchEnv(rules, 4, seed=0, reward=each) for each in (reward, "points"))
    while len(rows := np.flatnonzero(~plain.done)[::-1]):
        moves = plain.views(rows).legal().argmax(1)
        paid, step = ours.play(moves, rows).rewards, plain.play(moves, rows)
        hand = step.bids.astype(int), step.tricks.astype(int), step.rewards, plain.scores[rows]
        assert np.array_equal(paid, of_everything(*hand) * (step.hand_size > 0)[:, None])
    assert sorted(calls) == [[(2, 2)] * 4] * 2 + [[(2, 5)] * 4] * 2


@pytest.mark.parametrize(
    ("returned", "message"),
    [(None, "(1, 2), not null"), ([1, 2], "not (2,)"), ([[0, np.nan]], "NaN"), ("x", 'not "x"')],
)
def test_a_reward_function_must_return_a_finite_number_for_each_seat(returned, message):
    batch = BatchEnv({"players": 2, "schedule": [1]}, reward=lambda *_: returned)
    for _ in range(3):
        batch.play(batch.views().legal().argmax(1))
    with refused(message):
        batch.play([0])


def test_a_win_in_an_episode_of_one_hand_goes_to_that_hands_best_scores():
    batch = BatchEnv({"schedule": [3, 3]}, 20, seed=0, reward="win", episode="hand")
    while not batch.done.all():
        step = batch.play(batch.views().legal().argmax(1))
    best = batch.scores == batch.scores.max(1, keepdims=True)
    assert np.array_equal(
        batch.scores, 10 * (step.bids == step.tricks) + (step.bids == 1) * (step.tricks == 1)
    )
    assert np.array_equal(step.rewards, best / best.sum(1, keepdims=True))


def play_first_moves(env):
    while len(rows := np.flatnonzero(~env.done)):
        env.play(env.views(rows).legal().argmax(axis=1), rows)
    return env


def test_a_clone_plays_on_as_its_table_would_and_leaves_that_alone():
    env = BatchEnv([random_rules(1), {"max_hand": 3}], 4, seed=0, record=True)
    env.play(env.views().legal().argmax(axis=1))
    before, rows = list(env.views()), [3, 0, 3]
    twin, one_hand = play_first_moves(env.clone(rows)), env.clone([1], episode="hand")
    assert len(play_first_moves(one_hand).views()[0].plays) == 4
    assert list(env.views()) == before
    assert (twin.scores == play_first_moves(env).scores[rows]).all()
    assert twin.match(2).sheet == env.match(3).sheet


@pytest.mark.parametrize("number", [-1, 2**62 + 1, 2**64 - 1])
def test_a_match_number_that_no_match_has_is_refused(number):
    with refused("matches: a number must be a whole number from 0"):
        BatchEnv(tables=4).reset(matches=[number] * 4)


@pytest.mark.parametrize("rows", [slice(0, 3), [0, 1, 2], np.arange(5) < 3])
def test_several_rows_of_a_batch_of_views_are_a_batch(rows):
    views = BatchEnv(tables=5, seed=0).views()
    assert list(views[rows]) == [views[0], views[np.int64(1)], views[-3]]
