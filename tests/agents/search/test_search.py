"""Search on top of a bot, and `master`."""

import itertools

import numpy as np
import pytest

from kachuful_agents import SimpleBot, evaluate, load_bot
from kachuful_agents.arena.advice import adviser_of
from kachuful_agents.arena.review import Decision, judge
from kachuful_agents.bots import MatchSeating
from kachuful_agents.search import Budget, Measure, Model, searching
from kachuful_agents.search.deals import all_deals
from kachuful_agents.search.ranges import Ranges
from kachuful_env import Match, View, ViewBatch, ViewError
from playing import random_play, random_rules, refused, scripted
from searching import (
    EQUAL_CARDS,
    FAR_BEHIND,
    NO_DEAL_FITS,
    ONE_CARD_MAKES_IT,
    TOP_TRUMPS,
    position,
    some_views,
)


@pytest.fixture(scope="module")
def master():
    return load_bot("master")


def alone(view):
    return ViewBatch.of([view if isinstance(view, View) else View.from_dict(view)])


class Honest(SimpleBot):
    """Bids its spades, and plays its first card."""

    def choose(self, view):
        return sum("S" in card for card in view.hand) if view.bidding else view.legal_moves[0]


def test_a_hand_weighs_by_the_chance_of_each_move_that_its_seat_made():
    views = alone(scripted("5D 2S", "KD 3C", moves="1 0 5D", hook=False).view())
    ranges = Ranges(views, [Model(Honest().act_with_probabilities, slip=0.1)] * 2, None)
    # With 5D, seat 0 holds: 2S, and bid as it would; 2D, and did neither; 9D, and played so.
    hands = np.array([[0], [1 << 5], [1 << 5 | 7]], np.int16)
    bid, other_bid, card, other_card = 1.1 / 1.3, 0.1 / 1.3, 1.1 / 1.2, 0.1 / 1.2
    chances = [bid * other_card, other_bid * other_card, other_bid * card]
    assert ranges.likelihoods(0, hands) == pytest.approx(chances)


@pytest.mark.parametrize("apart", [True, False])
def test_deals_are_drawn_in_proportion_to_their_likelihood(apart):
    match = scripted("AS KS", "QS AD", "KD AC", "QD KC", moves="2 1 0", ranks=3, hook=False)
    views, models = alone(match.view()), [Model(Honest().act_with_probabilities, slip=0.1)] * 4
    exact, drawn = Ranges(views, models, all_deals(views, 20_000)), Ranges(views, models, None)
    drawn._is_roomy = apart
    for count in (1000, 3000):
        drawn.grow(count, 3 * count, np.random.default_rng(count))

    def holdings(ranges):
        holds = (ranges.deals[..., None] == np.arange(128)).any(axis=2)
        return np.average(holds, axis=0, weights=ranges.weights)

    assert holdings(exact)[0, 0] > 0.35  # a spade, where a blind guess gives 0.2
    assert abs(holdings(drawn) - holdings(exact)).max() < 0.06


def test_an_ending_that_can_be_enumerated_is_known_exactly(master):
    move = master.move(ONE_CARD_MAKES_IT)
    assert (move.card, move.values.makes) == ("KH", {"9C": 0, "KH": 1})
    assert master.search(alone(ONE_CARD_MAKES_IT)).proved()[:2].all()


def test_equal_cards_get_equal_figures(master):
    (points,) = set(master.move(EQUAL_CARDS).values.points.values())
    assert points == pytest.approx(23, abs=4)


@pytest.mark.parametrize(
    ("hand", "lead", "decks", "equal"),
    [
        ("5D 6D", "9D", 1, True),
        ("5D 7D", "9D", 1, False),
        ("5D 7D", "6D", 1, False),
        ("5D 6D", "9D", 2, False),
        ("AS 2D", "9C", 1, False),
    ],
)
def test_cards_are_equal_only_if_none_in_play_parts_them(master, hand, lead, decks, equal):
    view = scripted(f"{lead} 2H", hand, moves=f"0 0 {lead}", decks=decks).view()
    assert master.search(alone(view)).are_equal(0, 1) == equal


def test_top_trumps_are_certain_tricks(master):
    move = master.move(TOP_TRUMPS)
    assert (move.bid, move.values.makes) == (3, {"0": 0, "1": 0, "2": 0, "3": 1})
    assert master.search(alone(TOP_TRUMPS)).proved()[:4].all()


def test_what_is_proved_holds_in_random_play():
    bot, proofs = load_bot("search:random:8"), 0
    for seed in range(12):
        match = Match(random_rules(seed), seed=seed)
        claims = []
        for view in itertools.islice(random_play(match, seed), 60):
            search = bot.search(alone(view))
            claims.append((len(match.sheet), view, search.proved(), search.means(Measure.MAKES)))
        for number, view, proved, makes in claims:
            if number < len(match.sheet):
                hand = match.sheet[number]
                move = hand.bids[view.seat] if view.bidding else hand.plays[len(view.plays)][1]
                made = hand.bids[view.seat] == hand.taken[view.seat]
                if proved[view.move_number(move)]:
                    proofs += 1
                    assert makes[view.move_number(move)] == made
    assert proofs > 100


def test_far_behind_in_the_last_hand_it_takes_the_chance_that_is_real(master):
    assert master.move(FAR_BEHIND).bid == 0
    move = load_bot("master:1024").move(FAR_BEHIND)  # enough deals to tell 10% from 25%
    assert move.bid == 0
    assert 0.02 < move.values.win < 0.25


def test_with_the_standings_it_plays_to_win_and_without_them_for_the_margin():
    """Only a bid of 1, made, can pass seat 0; and 0 is the likelier bid to be made."""
    view = position(1, 1, 1, "spades", "4S", [0, None], rules={"players": 2, "hook": False})
    view |= {"scores": [5, 0], "hands_left": 0, "payoff": [[4, 0], [0, 10]], "hand": ["AD"]}
    assert load_bot("search:heuristic").move(view).bid == 1
    assert load_bot("search:heuristic:points").move(view).bid == 0


def test_a_match_that_is_lost_is_played_for_points(master):
    assert master.move(FAR_BEHIND | {"scores": [0, 17, 16, 500]}).bid == 0


def test_a_chance_within_the_sampling_error_is_not_staked_on():
    """A wild bid is made to win on one deal of the sample, and nothing else ever to win."""
    search = load_bot("search:heuristic:64").search(alone(FAR_BEHIND))
    search.choose(thoroughly=True)
    wins = search._trials._results[Measure.WIN : Measure.REWARD + 1]
    wins[:] = 0
    wins[:, 7, :1] = 1
    search._prior[:] = 1
    assert search._best(search.legal) == 0
    wins[:, 7, :8] = 1
    assert search._best(search.legal) == 7


def test_search_gains_over_the_bot_that_it_is_built_on():
    result = evaluate("search:random:16:points", "random", {"schedule": [3]}, deals=30)
    assert result.margin > 2 * result.margin_ci95


@pytest.mark.parametrize("name", ["search:heuristic:8", "master:4"])
def test_a_searched_move_is_legal_and_the_same_alone_as_in_a_batch(name):
    views, bot = some_views(1, 2, 3, 4), load_bot(name)
    answers = [bot.move(view) for view in views]
    assert bot.act(ViewBatch.of(views[::-1])).tolist()[::-1] == [
        view.move_number(answer.value) for view, answer in zip(views, answers, strict=True)
    ]
    for view, answer in zip(views, answers, strict=True):
        assert set(answer.values.makes) == set(map(str, view.legal_moves))


def test_search_keeps_to_a_front_ends_legal_moves_and_its_payoff():
    view = scripted("AS KS", "2D 3C").view().to_dict()
    bot = load_bot("search:random:points")
    assert bot.move(view).bid == 2
    assert bot.move(view | {"legal": [0, 1]}).bid in (0, 1)
    rules = {name: value for name, value in view["rules"].items() if name != "scoring"}
    payoff = [[0, 0, 0], [0, 0, 50], [0, 0, 1]]
    assert bot.move(view | {"rules": rules, "payoff": payoff}).values.points["1"] == 50


def test_a_view_that_no_deal_fits_is_refused():
    with refused("no deal fits the view", ViewError):
        load_bot("search:heuristic").move(NO_DEAL_FITS)


def test_a_budget_in_seconds_goes_on_while_another_round_would_fit(monkeypatch):
    clock = iter([0.0, 0.1, 0.2, 0.5])
    monkeypatch.setattr(searching.time, "monotonic", lambda: next(clock))
    assert list(load_bot("search:random:1s").budget.rounds()) == [16, 32, 64]


def seat_of(master, names, seed):
    """The `master` of seat 0, once it has watched a match in which the champion took its place."""
    bots = [load_bot(name) for name in ("champion", *names)]
    match, seating = Match(schedule=[5, 6, 7], seed=seed), MatchSeating({0: master})
    while not match.over:
        match.move(bots[match.view().seat].move(match.view()).value)
    seating.follow(match)
    return seating._fresh[0]


def test_master_learns_how_each_seat_plays_and_starts_each_match_afresh(master):
    def players(bot):
        return [type(model.policy.__self__).__name__ for model in bot._models(4, 0)[1:]]

    seated = seat_of(master, ["heuristic", "champion", "random"], seed=1)
    assert players(seated)[::2] == ["HeuristicBot", "RandomBot"]
    assert players(seated)[1] in ("OnnxBot", "PointsBot")
    assert players(master) == players(seated.fresh()) == ["OnnxBot"] * 3


def test_master_plays_whole_matches_with_or_without_the_standings():
    rules = {"players": 3, "schedule": [2, 2]}
    assert evaluate("master:4", ["master:4:points", "random"], rules, deals=2).matches == 6


def test_the_last_number_of_a_name_is_the_searchs_own():
    bot = load_bot("search:montecarlo:5:7")
    assert (bot.name, bot.budget, bot.bot.samples) == ("search:montecarlo:5:7", Budget(7), 5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("search:", "needs a bot"),
        ("search", "search:BOT"),
        ("search:search:random", "isn't itself a search"),
        ("search:master:points:8", "isn't itself a search"),
        ("search:random:0", "search's deals must be a whole number from 1 to 10000"),
        ("search:random:-3", "search's deals"),
        ("master:1000000", "search's deals"),
        ("master:61s", "seconds must be above 0 and at most 60"),
        ("search:champoin", 'did you mean "champion"'),
        ("search:champion:point", 'did you mean "points"'),
    ],
)
def test_a_search_that_is_misnamed_is_refused(name, message):
    with refused(message):
        load_bot(name)


def test_a_view_saved_as_json_is_searched_as_it_was_at_its_table():
    bot, view = load_bot("search:heuristic:8"), Match(schedule=[5, 1], seed=23).view()
    assert bot.move(view) == bot.move(view.to_dict())


@pytest.mark.parametrize("name", ["search:champion:points:4", "master:points:4", "master:4:points"])
def test_points_and_a_budget_go_in_either_order(name):
    assert load_bot(name).move(FAR_BEHIND).values.win is None


def test_a_long_history_at_the_largest_table_leaves_some_weight():
    match = Match(players=16, decks=8, schedule=[26], seed=1)
    *_, view = itertools.islice(random_play(match), 16 * 27 - 2)
    assert load_bot("search:heuristic").move(view).values.makes


def test_a_review_finds_a_hopeless_bid_though_the_best_one_is_a_long_shot():
    hand = "9S 10S JS 9D 3H 5H 10H"
    view = position(0, 3, 7, "spades", hand, [None] * 4, scores=[30, 80, 40, 40], hands_left=0)
    mistake = judge(Decision(0, 0, View.from_dict(view), 7), adviser_of(load_bot("master:128")))
    assert mistake.points > 5
