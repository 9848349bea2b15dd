"""Deals as arrays, tables made from them, and the search that is built on both."""

import numpy as np
import pytest

from kachuful_agents import SimpleBot, evaluate, load_bot, sample_deals
from kachuful_agents.bots.search_bot import likelihoods
from kachuful_env import BatchEnv, Match, View, ViewBatch
from playing import FORMULAS, random_play, random_rules, refused, scripted


def some_views(*seeds):
    played = (list(random_play(Match(random_rules(seed), seed=0))) for seed in seeds)
    return [view for views in played for view in views[:: len(views) // 5 + 1]]


def named(view, cards):
    deck = view.rules.deck
    return [deck.name(suit << 5 | strength) for suit, strength in cards.tolist() if suit >= 0]


def test_tables_made_from_sampled_deals_look_the_same_to_the_seat_and_play_to_the_end():
    views = some_views(*range(10))
    batch, bot = ViewBatch.of(views), load_bot("random")
    deals = sample_deals(batch, 2, seed=1)
    env = BatchEnv.from_views(batch, deals)
    assert list(env.views()) == [view for view in views for _ in range(2)]
    for row, view in enumerate(views):
        for seat in range(view.rules.players):
            assert env.views([2 * row + 1], seat)[0].hand == named(view, deals[row, 1, seat])
    while len(rows := np.flatnonzero(~env.done)):
        step = env.play(bot.act(env.views(rows)), rows)
        assert (step.done == (step.hand_size > 0)).all()


def test_a_views_deals_depend_on_it_and_the_seed_alone():
    view = scripted("AS 2D", "KS 3D").view()
    alone, other_seed = (sample_deals(ViewBatch.of([view]), 9, seed=seed) for seed in (1, 2))
    among = sample_deals(ViewBatch.of([*some_views(0), view]), 9, seed=1)
    assert (among[-1, :, :2, :2] == alone[0]).all()
    assert (alone != other_seed).any()
    assert len(np.unique(alone[0], axis=0)) > 1


def test_from_the_start_the_true_deal_gives_the_first_position_back():
    def match(moves):
        return scripted("AS 2D", "KD 3C", moves=moves, scoring=FORMULAS[0])

    view = match("1 0 2D KD").view()  # seat 1 holds 3C, and seat 0 AS
    env = BatchEnv.from_views(ViewBatch.of([view]), [[[[[0, 12]], [[2, 1]]]]], from_start=True)
    assert list(env.views([0, 0], [0, 1])) == [match("").view(seat) for seat in (0, 1)]
    rewards = [env.play([move]).rewards[0].tolist() for move in (1, 0, 1, 0, 0, 0)]
    assert rewards[-1] == match("1 0 2D KD 3C AS").scores == [11, -5]
    with refused("can't be reset"):
        env.reset()


@pytest.mark.parametrize(
    ("hands", "message"),
    [
        ([[[0, 12]], [[0, 12]]], "view 0, deal 0: a card appears more often than the deck has it"),
        ([[[0, 11]], [[1, 0]]], "own seat has other cards"),
        ([[[0, 12]], [[4, 0]]], "not of the deck"),
        ([[[0, 12]], [[0, 13]]], "not of the deck"),
        ([[[0, 12]], [[-1, -1]]], "more or fewer cards"),
        ([[[0, 12], [-1, -1]], [[1, 0], [1, 1]]], "more or fewer cards"),
        ([[[0, 12]]], "more or fewer cards"),
        ([[0, 12]], "deals must be whole numbers of shape (1, deals, seats, slots, 2)"),
        ([[[0, 12]], [[1, 0.5]]], "deals must be whole numbers"),
    ],
)
def test_a_deal_that_contradicts_its_view_is_refused(hands, message):
    with refused(message):
        BatchEnv.from_views(ViewBatch.of([scripted("AS", "KS").view()]), [[hands]])


def test_a_finished_hand_makes_no_table():
    views = ViewBatch.of([scripted("AS", "KS", moves="0 0 AS KS").view()])
    with refused("the view's hand is over"):
        BatchEnv.from_views(views, sample_deals(views, 1))


class Honest(SimpleBot):
    """Bids its spades, and plays its first card."""

    def choose(self, view):
        return sum("S" in card for card in view.hand) if view.bidding else view.legal_moves[0]


def test_a_deal_weighs_by_the_chance_of_each_move_that_the_others_made():
    views = ViewBatch.of([scripted("5D 2S", "KD 3C", moves="1 0 5D", hook=False).view()])
    own = [[1, 11], [2, 1]]
    # With 5D, seat 0 holds: 2S, and bid as it would; 2D, and did neither; 9D, and played so.
    deals = np.array([[[[card, [-1, -1]], own] for card in ([0, 0], [1, 0], [1, 7])]])
    bid, other_bid, card, other_card = 0.9 + 0.1 / 3, 0.1 / 3, 0.9 + 0.1 / 2, 0.1 / 2
    chances = np.array([bid * other_card, other_bid * other_card, other_bid * card])
    assert likelihoods(Honest(), views, deals)[0] == pytest.approx(chances / chances.max())


def test_a_deal_that_explains_far_less_than_the_best_is_dropped():
    views = ViewBatch.of([scripted("5D 9D", "KD 3C", moves="0 0 5D", hook=False).view()])
    # With 5D, seat 0 holds 9D, which explains both its moves, or 2S, which explains neither.
    deals = np.array([[[[card, [-1, -1]], [[1, 11], [2, 1]]] for card in ([1, 7], [0, 0])]])
    assert likelihoods(Honest(), views, deals).tolist() == [[1, 0]]


def test_search_gains_over_the_bot_that_it_is_built_on():
    result = evaluate("search:random:16", "random", {"schedule": [3, 4]}, deals=30)
    assert result.margin > 2 * result.margin_ci95


def test_a_searched_move_is_legal_and_the_same_alone_as_in_a_batch():
    views, bot = some_views(1, 2, 3), load_bot("search:heuristic:8")
    moves = bot.act(ViewBatch.of(views)).tolist()
    assert moves == [view.move_number(bot.move(view).value) for view in views]


def test_search_keeps_within_a_front_ends_legal_moves():
    view = scripted("AS KS", "2D 3C").view().to_dict()
    bot = load_bot("search:random")
    assert bot.move(view).bid == 2
    assert bot.move(view | {"legal": [0, 1]}).bid in (0, 1)


def test_search_still_moves_after_a_revoke_that_no_deal_explains():
    hearts = [rank + "H" for rank in [*map(str, range(3, 11)), *"JQKA"]]
    position = {"rules": {"players": 2}, "seat": 0, "dealer": 1, "hand_size": 15, "trump": None}
    plays = ["AS", "2D", "AD", "2C", "AC", "2H"]
    view = View.from_dict(position | {"hand": hearts, "bids": [0, 0], "plays": plays})
    assert load_bot("search:heuristic:2").move(view).card in hearts


def test_the_last_number_of_a_name_is_the_searchs_own():
    bot = load_bot("search:montecarlo:5:7")
    assert (bot.name, bot.deals, bot.bot.samples) == ("search:montecarlo:5:7", 7, 5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("search:", "needs a bot"),
        ("search", "search:BOT"),
        ("search:search:random", "isn't itself a search"),
        ("search:random:0", "search's deals must be a whole number from 1 to 1"),
        ("search:random:-3", "search's deals"),
        ("search:champoin", 'did you mean "champion"'),
        ("search:champion:point", 'did you mean "points"'),
    ],
)
def test_a_search_that_is_misnamed_is_refused(name, message):
    with refused(message):
        load_bot(name)
