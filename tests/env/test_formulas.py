"""Scoring by formula: the arithmetic, its refusals, and the payoffs that the engine gets."""

import json
import time

import numpy as np
import pytest

from kachuful_env import BatchEnv, Match, load_rules
from kachuful_env.rules import payoffs
from playing import finish, refused

SQUARES = {"if_made": "10 + bid^2", "if_missed": "-5 * off * (off + 1) / 2"}
BY_SIZE = {"if_made": "100 * size + bid", "if_missed": "tricks - 30 * bid - size"}


@pytest.mark.parametrize(
    ("scoring", "table"),
    [
        (SQUARES, [[10, -5, -15], [-5, 11, -5], [-15, -5, 14]]),
        ({"If Made": "5 + size if bid == 0 else 10 + bid"}, [[7, 0, 0], [0, 11, 0], [0, 0, 12]]),
        (
            {"if_made": 7, "if_missed": "tricks if tricks > bid else -10 * bid"},
            [[7, 1, 2], [-10, 7, 2], [-20, -20, 7]],
        ),
    ],
)
def test_formulas_become_a_payoff_table(scoring, table):
    rules = load_rules(scoring=scoring)
    assert payoffs(rules, 2).tolist() == table
    assert load_rules(json.loads(json.dumps(rules.to_dict()))) == rules


@pytest.mark.parametrize(
    ("formula", "made"),
    [
        ("1 + 2 * bid ^ 2", [1, 3, 9]),
        ("-bid**2", [0, -1, -4]),
        ("2^bid^2", [1, 2, 16]),
        ("4 * 2^-bid", [4, 2, 1]),
        ("-bid // 2", [0, -1, -1]),
        ("(bid / 49 * 49) // 1", [0, 1, 2]),
        ("10 / bid if bid else 3", [3, 10, 5]),
        ("5 * (0 < bid <= 1) + (bid != 2)", [1, 6, 0]),
        ("min(10^(30 * bid), 99, 100) + max(bid, 1) + abs(-off)", [2, 100, 101]),
        (" 010 \N{MINUS SIGN}\n BID ", [10, 9, 8]),
        ("-" * 199 + "1", [-1, -1, -1]),
        ("(" * 99 + "1" + ")" * 99, [1, 1, 1]),
        ("1000000 - 1000000 * bid", [10**6, 0, -(10**6)]),
    ],
)
def test_arithmetic_is_exact_and_binds_as_usual(formula, made):
    rules = load_rules(scoring={"if_made": formula}, max_hand=2)
    assert payoffs(rules, 2).diagonal().tolist() == made


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("10 + bids", 'column 6: "bids" is unknown; did you mean "bid"?'),
        ("__import__('os')", 'column 1: "__import__" is unknown'),
        ("bid.real", 'column 4: "." can\'t be used'),
        ("bid % 2", 'column 5: "%" can\'t be used'),
        ("1.5 * bid", 'column 1: "1.5" can\'t be used; numbers are whole'),
        ("1 if bid = 0 else 2", 'column 10: "=" can\'t be used; compare with "=="'),
        ("10 + 2bid", 'column 7: a sign is missing before "bid"'),
        ("2(bid + 1)", "column 2: a sign is missing"),
        ("bid^2 +", 'column 7: something must follow "+"'),
        ("bid^2 + / 2", 'column 9: "/" is out of place'),
        ("3 * (bid", 'column 5: "(" is never closed'),
        ("bid)", 'column 4: ")" closes nothing'),
        ("5 if bid", 'column 3: an "if" has no "else"'),
        ("1, 2", "column 1: what starts here is not a number"),
        ("min(*bid, 1)", "column 5: what starts here is not a number"),
        ("min(**bid)", "column 1: min takes two numbers or more"),
        ("1 + min(bid)", "column 5: min takes two numbers or more"),
        ("abs(1, 2)", "column 1: abs takes one number"),
        ("1 + max", "column 5: max needs brackets after it"),
        (" ", "is empty"),
        ("1" * 201, "has 201 characters, and the limit is 200"),
        ([1], "must be a formula"),
        ("bid / 2", "with bid = 1, it gives 0.5, not a whole number"),
        ("size // bid", "with bid = 0, size = 1, it divides by zero"),
        ("0^-1", "divides by zero"),
        ("4^(1/2)", "has a power that is not a whole number"),
        ("10^bid", "with bid = 7, it passes the limit of 1,000,000 points"),
        ("9^9^9", "has a power beyond 10^100"),
        ("(1/9)^-9^99", "has a power beyond 10^100"),
        ("((9^99)^99)^99", "has a power beyond 10^100"),
    ],
)
def test_a_bad_formula_is_refused_quickly_with_its_place(formula, message):
    start = time.process_time()
    with refused(f"scoring: if_made: {message}"):
        load_rules(scoring={"if_made": formula})
    assert time.process_time() - start < 1


def test_a_formula_need_hold_only_for_the_hands_of_the_schedule():
    scoring = {"if_missed": "size / 2 + 6 / off"}
    assert payoffs(load_rules(scoring=scoring, schedule=[2]), 2)[0].tolist() == [0, 7, 4]
    with refused("scoring: if_missed: with size = 3, off = 1, it gives 7.5"):
        load_rules(scoring=scoring, schedule=[2, 3])


def test_formulas_and_terms_do_not_mix():
    with refused('scoring: formulas don\'t mix with terms such as "per_miss"'):
        load_rules(scoring={"if_made": "bid", "per_miss": 1})
    with refused('scoring: "if_miss" is unknown; did you mean "if_missed"?'):
        load_rules(scoring={"if_made": "bid", "if_miss": 1})


def by_size(size, bid, tricks):
    return 100 * size + bid if bid == tricks else tricks - 30 * bid - size


def test_a_match_scores_each_hand_by_its_own_size():
    for hand in finish(Match(players=2, schedule=[3, 26, 1], scoring=BY_SIZE, seed=0)).sheet:
        results = zip(hand.bids, hand.taken, strict=True)
        assert list(hand.points) == [by_size(hand.size, *result) for result in results]


def test_a_batch_may_mix_formulas_with_other_scorings():
    scorings = [SQUARES, "ten_plus_bid", BY_SIZE]
    env = BatchEnv([{"scoring": each, "schedule": [2, 4, 1]} for each in scorings], 6, seed=0)
    while not env.done.all():
        views = env.views(~env.done)
        backwards = views.take(np.arange(len(views))[::-1])
        for view, table in zip(backwards, backwards.arrays()["payoff"], strict=True):
            counts = view.hand_size + 1
            assert (table[:counts, :counts] == payoffs(view.rules, view.hand_size)).all()
        step = env.play(views.legal().argmax(axis=1), ~env.done)
        if size := step.hand_size[2]:
            results = zip(step.bids[2].tolist(), step.tricks[2].tolist(), strict=True)
            assert step.rewards[2].tolist() == [by_size(size, *result) for result in results]
