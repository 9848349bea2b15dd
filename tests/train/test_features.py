"""Features say what their names say, whatever else is in the batch."""

import numpy as np
import pytest
import torch

from kachuful_agents.features import policy
from kachuful_env import BatchEnv, Match, ViewBatch
from kachuful_env.envs import table_records
from kachuful_env.matches import table_record
from kachuful_train import features
from kachuful_train.features import (
    AFTERSTATE_FEATURES,
    Features,
    TokenStore,
    as_arrays,
    describe_afterstates,
)
from playing import as_a_bot_file_sees, random_play, random_rules, scripted


def tokens_of(views):
    return features.tokens_of(ViewBatch.of(views), torch.device("cpu"))


def named(inputs, listing):
    """Undo the scaling: each feature's values by name."""
    columns = iter(inputs.T.tolist())
    values = {name: next(columns) for name in listing.flags}
    for name, number in listing.numbers.items():
        values[name] = [round(value * number.unit, 4) for value in next(columns)]
        for _ in number.steps:
            next(columns)
    return values


@pytest.fixture(scope="module")
def position():
    """Spades are trumps. Seat 1 ruffed the first trick and has led to the second."""
    match = scripted("AD 9H 3H", "2S KH 4C", "5D QH 7H", moves="1 2 1 AD 2S 5D KH 7H")
    return tokens_of([match.view()])


def test_cards_are_described_against_the_unseen_ones(position):
    cards = named(position.cards.features, policy.CARD)  # 3H, 9H
    assert cards["above"] == [8, 4]  # the 7, the king and its own 9 are seen
    assert cards["below"] == [1, 5]
    assert (cards["own_above"], cards["own_below"]) == ([1, 0], [0, 1])
    assert cards["follows"] == cards["legal"] == cards["last"] == [1, 1]
    assert cards["beats"] == cards["trump"] == [0, 0]


def test_plays_say_what_they_did_and_what_their_seat_needed(position):
    plays = named(position.plays.features, policy.PLAY)
    assert plays["ruff"] == plays["won"] == [0, 1, 0, 0, 0]
    assert plays["took_lead"] == [1, 1, 0, 1, 0]
    assert plays["current"] == [0, 0, 0, 1, 1]
    assert plays["need_then"] == [1, 2, 1, 1, 1]
    assert plays["under"] == [0, 0, 0, 0, round(6 / 13, 4)]


def test_seats_are_described_from_the_seat_to_move(position):
    seats = named(position.seats.features, policy.SEAT)
    assert seats["me"] == seats["to_play"] == [1, 0, 0]
    assert seats["leader"] == seats["winning"] == seats["voids"] == seats["next"] == [0, 1, 0]
    assert (seats["need"], seats["stake"]) == ([1, 1, 1], [1, 2, 1])
    assert named(position.table, policy.TABLE)["pressure"] == [1]


@pytest.fixture(scope="module")
def views():
    matches = (Match(random_rules(seed), seed=seed) for seed in range(20))
    return [view for match in matches for view in list(random_play(match))[:150:5]]


def test_a_bot_files_features_equal_the_kernels(views):
    theirs = Features()(as_arrays(ViewBatch.of(views))).ragged()
    following = tokens_of(list(map(as_a_bot_file_sees, views))).legal
    expected = tokens_of(views)._replace(legal=following)
    torch.testing.assert_close(theirs[:8], expected[:8], atol=1e-4, rtol=0)


def test_torch_and_the_engine_agree_on_what_is_legal(views):
    assert np.array_equal(tokens_of(views).legal, ViewBatch.of(views).legal())


def test_a_minibatch_from_the_store_equals_the_features_of_its_views(views):
    store = TokenStore([tokens_of(views[:100]), tokens_of(views[100:])])
    rows = np.random.default_rng(0).permutation(len(views))[:50]
    torch.testing.assert_close(
        store.select(torch.from_numpy(rows))[:8], tokens_of([views[row] for row in rows])[:8]
    )


def test_looking_ahead_to_the_end_gives_the_real_points_and_changes_no_table():
    env = BatchEnv({"schedule": [1], "players": 2, "hook": False}, 50, seed=0, skip_forced=True)
    env.play(np.zeros(50, int))
    before, rows, moves = list(env.views()), torch.arange(50), torch.arange(50) % 2
    afterstates, ended = describe_afterstates(env, rows, moves, torch.full([50], 2), playouts=3)
    assert list(env.views()) == before
    assert ended.all()
    points = afterstates[:, AFTERSTATE_FEATURES.index("points")] * 11
    assert points.numpy() == pytest.approx(env.play(moves).rewards.ravel())


def test_the_critic_is_told_each_seats_cards_bid_and_place_after_a_move():
    """Spades are trumps, all have bid 1, 0, 1, and seat 0 leads the ace of hearts."""
    match = scripted("AH 2C", "KH 3S", "AS 9D", moves="1 0 1", hook=False)
    env = BatchEnv(match.rules, 1)
    table_records(env)[:] = table_record(match)
    move = torch.tensor([match.view().move_number("AH")])
    rows, ended = describe_afterstates(env, torch.tensor([0]), move, torch.tensor([3]), playouts=4)
    found = dict(zip(AFTERSTATE_FEATURES, rows.T.tolist(), strict=True))
    assert not ended[0]
    # Seat 1 had to follow with its king. Seat 2 may ruff or discard, and needs one trick: it
    # ruffs and then loses the 9 of diamonds to the 3 of trumps, or discards and wins with the ace.
    made = found.pop("made")
    assert made[1:] == [made[0], 1]
    ruffed = 1 - made[0]
    estimates = found.pop("estimate")
    assert estimates[0] < estimates[1] < estimates[2]
    expected = {
        "points": [made[0], made[1] * 10 / 11, 1],
        "over": [0, ruffed, 0],
        "near": [ruffed, ruffed, 0],
        "tricks": [made[0] / 2, ruffed / 2, 0.5],
        "surplus": [-ruffed, ruffed, 0],
        "trumps": [0, 0.5, 0.5],
        "top_trumps": [0, 0, 1],
        "top_cards": [0, 0, 0],
        "bottom_cards": [0, 0.5, 0],
        "lone_cards": [1, 0, 1],
        "can_win": [0, 1, 1],
        "can_lose": [1, 0, 1],
        "has_bid": [1, 1, 1],
        "bid": [0.5, 0, 0.5],
        "need": [0.5, 0, 0.5],
        "needs_none": [0, 1, 0],
        "needs_one": [1, 0, 1],
        "needs_all": [0, 0, 0],
        "has_missed": [0, 0, 0],
        "stake": [0.5, 5 / 11, 0.5],
        "banked": [0, 5 / 11, 0],
        "to_move": [0, 0, 1],
        "to_lead": [0, 0, 0],
        "moved_last": [0, 1, 0],
        "has_played": [1, 1, 0],
        "winning": [1, 0, 0],
        "dealer": [0, 0, 1],
    }
    shared = {"bidding": 0, "left": 0.5, "ending": 1, "pressure": 0, "share": 2 / 3}
    shared |= {"hook": 0, "has_trump": 1, "per_trick": 0}
    expected |= {name: [value] * 3 for name, value in shared.items()}
    assert found == {name: pytest.approx(values) for name, values in expected.items()}
