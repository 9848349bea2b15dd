"""The shipped bots' habits: playing to win, reading any scoring, and erring as beginners do."""

import hashlib

import numpy as np
import pytest

from kachuful_agents import evaluate, load_bot
from kachuful_agents.bots import shipped_file
from kachuful_env import BatchEnv, View, ViewBatch
from kachuful_train import load_model

PENALTY = {"made": 10, "per_bid": 1, "per_miss": 5}
SQUARES = {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"}
FIRST_BID = {"rules": {}, "seat": 1, "dealer": 0, "trump": "spades"} | {
    "bids": [None] * 4,
    "plays": [],
}
LEVELS = ["medium", "easy"]


@pytest.fixture(scope="module")
def bots():
    return {name: load_bot(name) for name in ("champion", "champion:points", *LEVELS)}


def self_play(bot, rules, matches):
    """Each view that offered a choice, with the move made."""
    env, decisions = BatchEnv(rules, matches, seed=0, skip_forced=True), []
    while len(rows := np.flatnonzero(~env.done)):
        views = env.views(rows)
        numbers = bot.act(views)
        for view, number in zip(views, numbers, strict=True):
            decisions.append((view, number if view.bidding else view.hand[number]))
        env.play(numbers, rows)
    return decisions


@pytest.fixture(scope="module")
def played(bots):
    return {name: self_play(bots[name], None, 60) for name in ("champion", *LEVELS)}


@pytest.mark.parametrize("card", ["2D", "9H", "3S"])
def test_the_champion_makes_the_only_bid_that_can_still_win(bots, card):
    view = FIRST_BID | {"hand_size": 1, "hand": [card], "scores": [61, 50, 20, 20], "hands_left": 0}
    assert bots["champion"].move(view).bid == 1
    assert card == "3S" or bots["champion:points"].move(view).bid == 0


@pytest.mark.parametrize("scoring", ["eleven_times_bid", "tricks_plus_ten", PENALTY, SQUARES])
def test_the_champions_last_bid_is_never_hopeless(bots, scoring):
    env = BatchEnv({"schedule": [7], "scoring": scoring}, 400, seed=0)
    rng = np.random.default_rng(0)
    totals = ({"scores": rng.integers(0, 120, 4).tolist()} for _ in range(len(env)))
    views = [View.from_dict(view.to_dict() | next(totals)) for view in env.views()]
    bids, _, values = bots["champion"].act_with_values(ViewBatch.of(views))
    chosen = values.makes[np.arange(len(views)), bids]
    assert np.mean((chosen < 0.02) & (values.makes.max(axis=1) > 0.2)) <= 0.01


def test_the_champion_plays_a_lost_match_out_for_points(bots, played):
    views = [view.to_dict() for view, _ in played["champion"][::5]]
    scores = ([300 * (seat != view["seat"]) for seat in range(4)] for view in views)
    lost = [View.from_dict(view | {"scores": next(scores), "hands_left": 0}) for view in views]
    _, chances = bots["champion:points"].act_with_probabilities(ViewBatch.of(lost))
    moves = bots["champion"].act(ViewBatch.of(lost))
    assert np.mean(chances[np.arange(len(lost)), moves] > 0.05) > 0.97


@pytest.mark.parametrize(("leader", "hands_left"), [(99, 0), (89, 0), (88, 1), (45, 4)])
def test_under_a_target_score_the_champion_guesses_the_hands_left(bots, leader, hands_left):
    view = FIRST_BID | {"hand_size": 3, "hand": ["9S", "KD", "4H"], "scores": [leader, 40, 0, 0]}
    racing = bots["champion"].move(view | {"rules": {"target_score": 100}})
    told = bots["champion"].move(view | {"hands_left": hands_left})
    assert racing.probabilities == told.probabilities != bots["champion"].move(view).probabilities
    assert racing.values.win is None
    for_points = bots["champion:points"].move(view | {"rules": {"target_score": 100}})
    assert for_points.probabilities == bots["champion"].move(view).probabilities


def test_the_reference_is_given_no_guess_as_a_module_either():
    assert load_model("champion").knows_standings
    assert not load_model("reference").knows_standings


def test_the_reference_is_never_retrained():
    digests = {
        name: hashlib.sha256(shipped_file(f"reference.{name}").read_bytes()).hexdigest()[:16]
        for name in ("onnx", "safetensors")
    }
    assert digests == {"onnx": "1ab5b66d127e2614", "safetensors": "3ca60c875d951731"}


@pytest.mark.parametrize("lead", [0, 10])
def test_the_champion_does_not_bid_wildly_to_keep_a_lead_where_every_trick_counts(bots, lead):
    env = BatchEnv({"scoring": "tricks_plus_ten", "schedule": [10]}, 200, seed=0)
    scores = {view.seat: (lead * (np.arange(4) == view.seat)).tolist() for view in env.views()}
    views = [View.from_dict(v.to_dict() | {"scores": scores[v.seat]}) for v in env.views()]
    to_win, for_points = (bots[n].act(ViewBatch.of(views)) for n in ("champion", "champion:points"))
    assert np.mean(abs(to_win - for_points) > 2) < 0.02


@pytest.mark.parametrize("name", ["champion", *LEVELS])
def test_a_penalty_for_missing_does_not_make_a_weak_hand_bid_high(bots, name):
    view = FIRST_BID | {"rules": {"scoring": PENALTY}, "hand_size": 3, "hand": ["10D", "KD", "QH"]}
    assert bots[name].move(view).bid <= 1 + (name in LEVELS)


@pytest.mark.parametrize("name", ["champion", *LEVELS])
@pytest.mark.parametrize("most", [2, 3])
def test_of_hopeless_bids_the_nearest_is_chosen(bots, name, most):
    hand = {"hand_size": 5, "hand": ["AS", "KS", "QS", "JS", "AD"], "legal": [*range(most + 1)]}
    move = bots[name].move(FIRST_BID | hand)
    assert move.bid == most
    assert move.probabilities[str(most)] > move.probabilities["0"]


@pytest.mark.parametrize("scoring", [PENALTY, SQUARES])
def test_the_ladder_holds_under_penalties(bots, scoring):
    champion, medium, easy = (
        evaluate(bots[name], "heuristic", {"scoring": scoring}, deals=80, seed=1)
        for name in ("champion:points", *LEVELS)
    )
    assert champion.margin > champion.margin_ci95
    assert champion.margin > medium.margin > easy.margin
    assert medium.margin > -medium.margin_ci95


@pytest.mark.parametrize("scoring", [PENALTY, SQUARES])
def test_the_champion_gains_nothing_by_being_lied_to_about_the_payoffs(bots, scoring):
    env = BatchEnv({"scoring": "ten_plus_bid", "schedule": [3, 7]}, 400, seed=1)
    real = BatchEnv({"scoring": scoring, "schedule": [3, 7]}, 400, seed=1)
    while len(rows := np.flatnonzero(~real.done)):
        lied_to = real.turn[rows] == 0
        told, true = (bots["champion:points"].act(each.views(rows)) for each in (env, real))
        for each in env, real:
            each.play(np.where(lied_to, told, true), rows)
    margins = real.scores[:, 1:].mean(axis=1) - real.scores[:, 0]
    assert margins.mean() > -2 * margins.std() / np.sqrt(len(margins))


def test_shifting_or_scaling_the_payoffs_changes_no_move(bots, played):
    views = [view for view, _ in played["champion"][::11]]

    def moves(times, plus):
        changed = (
            view.to_dict()
            | {"payoff": (np.array(view.payoff) * times + plus).tolist()}
            | {"scores": [total * times for total in view.scores]}
            for view in views
        )
        return bots["champion"].act(ViewBatch.of([*map(View.from_dict, changed)])).tolist()

    assert moves(1, 0) == moves(1, -37) == moves(8, 0)


def takes_the_trick(view, card):
    """For the last seat to play."""
    deck = view.rules.deck
    led = deck.split(view.trick[0][1])[1]

    def power(name):
        rank, suit = deck.split(name)
        return suit == view.trump, suit == led, deck.ranks.index(rank)

    return all(power(card) > power(other) for _, other in view.trick)


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_never_throws_away_a_plain_trick(played, name):
    """Playing last, it wins a trick that it must have, and ducks one that it can't afford."""
    plain = []
    for view, card in played[name]:
        if len(view.trick) == 3 and len({takes_the_trick(view, c) for c in view.legal_moves}) == 2:
            need = view.bids[view.seat] - view.tricks[view.seat]
            if need in (0, len(view.hand)):
                plain.append(takes_the_trick(view, card) == (need > 0))
    assert len(plain) > 30
    assert all(plain)


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_does_not_lead_a_low_trump_at_every_chance(played, name):
    led = []
    for view, card in played[name]:
        split = {each: view.rules.deck.split(each) for each in view.hand}
        trumps = [each for each, (_, suit) in split.items() if suit == view.trump]
        low = [each for each in trumps if split[each][0] in "2345678"]
        if not view.bidding and not view.trick and low and len(trumps) < len(view.hand):
            led.append(card in low)
    assert len(led) > 100
    assert np.mean(led) < 0.5


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_misjudges_some_bids_by_one_and_none_by_more(bots, played, name):
    views, bids = zip(*(each for each in played[name] if each[0].bidding), strict=True)
    errors = np.array(bids) - bots["champion:points"].act(ViewBatch.of(views))
    assert set(errors) == {-1, 0, 1}
