"""The deals that fit a view, as arrays, and the tables that are made from them."""

import itertools
from collections import Counter

import numpy as np
import pytest

from kachuful_agents import load_bot, sample_deals
from kachuful_agents.search.deals import all_deals
from kachuful_env import BatchEnv, Match, View, ViewBatch, ViewError
from playing import FORMULAS, random_play, refused, scripted
from searching import NO_DEAL_FITS, ONLY_A_RING_TRADES, lacking, some_views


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


def enumerated(view):
    """Each rival's hand in every deal that fits, from the view's plain fields alone."""
    deck = view.rules.deck
    cards = Counter({deck.name(card): deck.copies for card in set(deck_cards(deck))})
    unseen = list((cards - Counter([*view.hand, *view.plays, view.turned_up])).elements())
    deals = [((), range(len(unseen)))]
    for seat in range(view.rules.players):
        held = 0 if seat == view.seat else view.hand_size - view.play_seats.count(seat)
        allowed = [deck.split(card)[1] not in lacking(view, seat) for card in unseen]
        deals = [
            ((*hands, [unseen[at] for at in hand]), [at for at in left if at not in hand])
            for hands, left in deals
            for hand in itertools.combinations([at for at in left if allowed[at]], held)
        ]
    return [hands for hands, _ in deals]


def deck_cards(deck):
    return [suit << 5 | rank for suit in range(len(deck.suits)) for rank in range(len(deck.ranks))]


def places(deals):
    """The share of the deals in which each seat holds each card, and each pair of cards."""
    counts = Counter(
        (seat, *cards)
        for hands in deals
        for seat, hand in enumerate(hands)
        for size in (1, 2)
        for cards in set(itertools.combinations(sorted(hand), size))
    )
    return Counter({place: count / len(deals) for place, count in counts.items()})


def endings(fields, cards_left):
    """Views with so many cards left in all, in which at least two rivals lack a suit."""
    for seed in itertools.count():
        *_, view = itertools.islice(
            random_play(Match(fields, seed=seed), seed),
            fields["players"] * (fields["schedule"][0] + 1) - cards_left + 1,
        )
        rivals = set(range(fields["players"])) - {view.seat}
        if sum(bool(lacking(view, seat)) for seat in rivals) > 1:
            yield view


@pytest.mark.parametrize(
    ("fields", "cards_left"),
    [
        ({"players": 4, "schedule": [13]}, 11),
        ({"players": 3, "schedule": [5], "ranks": 5}, 6),
        ({"players": 4, "schedule": [6], "ranks": 3, "decks": 2}, 11),
        ({"players": 3, "schedule": [5], "ranks": 5, "must_trump": True, "trumps": "turn_up"}, 7),
    ],
)
def test_sampled_and_listed_deals_agree_with_an_enumeration(fields, cards_left):
    for view in itertools.islice(endings(fields, cards_left), 3):
        assert_uniform(view)


def test_seats_that_can_trade_cards_only_in_a_ring_are_dealt_uniformly():
    assert_uniform(View.from_dict(ONLY_A_RING_TRADES))


def assert_uniform(view):
    batch, truth, name = ViewBatch.of([view]), enumerated(view), view.rules.deck.name
    sampled = [
        [[] if seat == view.seat else named(view, hand) for seat, hand in enumerate(hands)]
        for hands in sample_deals(batch, 2500, seed=0)[0]
    ]
    listed = [
        [[name(card) for card in hand if card >= 0 and seat != view.seat] for seat, hand in hands]
        for hands in map(enumerate, all_deals(batch, 10_000).tolist())
    ]
    expected, found = places(truth), places(sampled)
    assert places(listed) == expected
    assert set(found) <= set(expected)
    assert max(abs(found[place] - share) for place, share in expected.items()) < 0.04  # 4 errors


def test_a_view_that_no_deal_fits_is_refused():
    with refused("no deal fits the view", ViewError):
        sample_deals(ViewBatch.of([View.from_dict(NO_DEAL_FITS)]), 1)
