"""Each rule of a hand and a match, by scripted moves."""

from collections import Counter

import numpy as np
import pytest

from kachuful_env import IllegalMoveError, Match
from playing import deal, finish, refused, scripted

THREE = ("AS 2D", "KD 3C", "4H 5H")


def test_bidding_starts_after_the_dealer_and_ends_with_the_dealer():
    match = Match(players=3, deals=[deal("AS", "KS", "QS", dealer=1)])
    order = []
    for _ in range(3):
        order.append(match.turn)
        match.move(0)
    assert order == [2, 0, 1]
    assert match.turn == 2


def test_a_bid_is_zero_up_to_the_hand_size():
    assert scripted(*THREE).legal_moves == [0, 1, 2]


@pytest.mark.parametrize(("bids", "legal"), [("0 0", [0, 1]), ("1 0", [0, 2]), ("1 1", [1, 2])])
def test_hook_bars_the_dealer_from_making_the_bids_add_up(bids, legal):
    assert scripted(*THREE, moves=bids).legal_moves == legal


def test_hook_bars_nothing_when_the_others_are_over():
    assert scripted(*THREE, moves="2 1").legal_moves == [0, 1, 2]


def test_hook_binds_only_the_dealer():
    assert scripted(*THREE, moves="1").legal_moves == [0, 1, 2]


def test_without_the_hook_the_dealer_bids_freely():
    assert scripted(*THREE, moves="1 0", hook=False).legal_moves == [0, 1, 2]


def test_any_card_may_be_led_trumps_too():
    assert scripted(*THREE, moves="0 0 0").legal_moves == ["AS", "2D"]


def test_the_led_suit_must_be_followed():
    assert scripted(*THREE, moves="0 0 0 2D").legal_moves == ["KD"]


def test_a_seat_that_cannot_follow_plays_anything():
    assert scripted("2D 3D", "2S 3C", moves="0 0 2D").legal_moves == ["2S", "3C"]


@pytest.mark.parametrize(
    ("hand", "legal"),
    [("2S 4D 3C", ["4D"]), ("2S 9S 3C", ["2S", "9S"]), ("2C 3C 4H", ["2C", "3C", "4H"])],
)
def test_under_must_trump_a_seat_follows_or_else_trumps_or_else_plays_anything(hand, legal):
    assert scripted("2D 3D 5D", hand, moves="0 0 2D", must_trump=True).legal_moves == legal


def test_must_trump_binds_no_lead_and_no_hand_without_trumps():
    assert scripted(*THREE, moves="0 0 0", must_trump=True).legal_moves == ["AS", "2D"]
    match = scripted("2D 3D", "2S 3C", moves="0 0 2D", must_trump=True, trumps=["none"])
    assert match.legal_moves == ["2S", "3C"]


def test_must_trump_does_not_ask_for_a_higher_trump():
    match = scripted("2D 3D 4D", "9S 2C 3C", "2S AS 4C", moves="0 0 0 2D 9S", must_trump=True)
    assert match.legal_moves == ["2S", "AS"]
    with refused("it must play a trump; the legal cards are 2S, AS", IllegalMoveError):
        match.move("4C")


@pytest.mark.parametrize(
    ("bids", "leader"), [("0 1 0", 1), ("0 1 2", 2), ("0 2 2", 1), ("0 0 0", 0)]
)
def test_the_highest_bidder_may_lead_and_of_equal_bids_the_earliest(bids, leader):
    assert scripted(*THREE, moves=bids, first_lead="highest_bid").turn == leader


def test_the_dealers_changed_bid_moves_the_lead():
    match = scripted(*THREE, moves="0 1 0", first_lead="highest_bid")
    assert [match.can_change_bid(seat) for seat in range(3)] == [False, False, True]
    match.change_bid(2, 2)
    assert match.turn == 2
    match.change_bid(2, 0)
    assert (match.hand.bids, match.turn) == ((0, 1, 0), 1)


def winner(cards, **fields):
    hands = cards.split()
    return scripted(*hands, moves="0 " * len(hands) + cards, hook=False, **fields).hand.taken.index(
        1
    )


def test_highest_card_of_the_led_suit_wins():
    assert winner("5D JD AH 10D") == 1


def test_highest_trump_wins():
    assert winner("AD 2S 3S KD") == 2


def test_without_trumps_only_the_led_suit_can_win():
    assert winner("2D AS AH", trumps=["none"]) == 0


def test_first_of_two_identical_cards_wins():
    assert winner("2D AD AD", decks=2) == 1
    assert winner("2D 5S 5S", decks=2) == 1


def test_added_numbers_rank_between_the_ten_and_the_jack():
    assert winner("10D 12D 11D", highest_number=12) == 1
    assert winner("20D JD", highest_number=20) == 1


def test_rank_order_holds_for_all_suits():
    aces_low = "A 2 3 4 5 6 7 8 9 10 J Q K"
    assert winner("AD 2D", rank_order=aces_low) == winner("KD 2S AS", rank_order=aces_low) == 1


def test_an_extra_suit_can_be_trump():
    assert winner("AS 2Mo", extra_suits=["moons"], trumps=["moons"]) == 1


def test_the_turned_up_card_names_the_trump():
    assert winner("AS 2H", trumps="turn_up", turned_up="9H") == 1


def test_the_winner_of_a_trick_leads_next():
    assert scripted(*THREE, moves="0 0 0 2D KD 4H").turn == 1


def test_identical_cards_are_one_move():
    assert scripted("AS AS", "2D 3D", moves="0 0", decks=2).legal_moves == ["AS"]


@pytest.mark.parametrize("text", ["10D", "10d", "TD", "td", "10♦", "T♦\ufe0f", " 10D "])
def test_cards_are_read_in_any_spelling(text):
    match = scripted("10D", "2C", moves="0 0")
    match.move(text)
    assert match.view().plays == ["10D"]


def points(scoring, bid, taken):
    """What seat 0 scores when it takes `taken` of three tricks."""
    own = ["AD", "KD", "QD"][:taken] + ["2D", "3D", "4D"][taken:]
    match = scripted(" ".join(own), "7D 8D 9D", moves=f"{bid} 0", scoring=scoring, hook=False)
    assert finish(match).hand.taken[0] == taken
    return match.scores[0]


@pytest.mark.parametrize(
    ("scoring", "made", "bid_two_took_three"),
    [
        ("eleven_times_bid", [10, 11, 22, 33], 0),
        ("ten_plus_bid", [10, 11, 12, 13], 0),
        ("tricks_plus_ten", [10, 11, 12, 13], 3),
        ("ten_times_bid", [10, 10, 20, 30], 0),
        ({"per_trick": 1, "made": 5, "per_bid": 2, "per_miss": 4}, [5, 8, 11, 14], -1),
        ({"made": 5, "zero_bid": 0}, [0, 5, 5, 5], 0),
    ],
)
def test_a_hand_scores_by_bid_and_tricks(scoring, made, bid_two_took_three):
    assert [points(scoring, bid, bid) for bid in range(4)] == made
    assert points(scoring, 2, 3) == bid_two_took_three


def test_a_miss_costs_the_same_over_and_under():
    assert points({"per_miss": 5}, 3, 1) == points({"per_miss": 5}, 0, 2) == -10


def test_the_deal_passes_one_seat_on():
    dealers = [hand.deal.dealer for hand in finish(Match(seed=1)).sheet]
    assert dealers == [(dealers[0] + number) % 4 for number in range(7)]


def test_trumps_are_the_suits_in_order_and_extra_suits_follow_hearts():
    sheet = finish(Match(seed=1, extra_suits=["towers", "stars"])).sheet
    assert " ".join(h.trump for h in sheet) == "spades diamonds clubs hearts stars towers spades"


def test_trumps_are_not_restarted_when_the_schedule_repeats():
    match = Match(seed=1, schedule=[1, 2], trumps=["hearts", "none", "clubs"], target_score=60)
    hands = [(hand.size, hand.trump) for hand in finish(match).sheet]
    assert hands[:4] == [(1, "hearts"), (2, None), (1, "clubs"), (2, "hearts")]


def test_a_tie_is_a_shared_win():
    match = scripted("AS", "2S", "3S", moves="0 0 0 AS 2S 3S")
    assert (match.scores, match.winners, match.turn) == ([0, 10, 10], [1, 2], None)


@pytest.mark.parametrize(("target", "over"), [(10, True), (11, True), (12, False)])
def test_a_match_ends_at_or_past_the_target_score(target, over):
    assert scripted("AS", "2S", moves="1 1 AS 2S", target_score=target).over == over


def test_a_match_short_of_its_target_is_cut_off_after_200_hands():
    match = finish(Match(players=2, schedule=[1], target_score=10**6, seed=0))
    assert (len(match.sheet), match.truncated, match.winners) == (200, True, [])


def test_a_target_reached_on_the_200th_hand_is_no_truncation():
    scoring = {"made": 1, "per_miss": -1}
    match = finish(Match(players=2, schedule=[1], scoring=scoring, target_score=200, seed=0))
    assert (len(match.sheet), match.truncated, match.winners) == (200, False, [0, 1])


@pytest.mark.parametrize(
    ("moves", "move", "message"),
    [
        ("", 3, "seat 0 can't bid 3; the legal bids are 0, 1, 2"),
        ("", "AS", 'can\'t bid "AS"'),
        ("", True, "can't bid true"),
        ("", np.array([0, 1]), "the legal bids are 0, 1, 2"),
        ("1 0", np.int64(1), "can't bid 1: the dealer may not make the bids add up"),
        ("0 0 0", 1, "it is not a card of this deck; the legal cards are AS, 2D"),
        ("0 0 0", "KD", "it does not hold that"),
        ("0 0 0 2D", "3C", "it must follow suit; the legal cards are KD"),
        ("0 0 0 2D KD 4H 3C 5H AS", 0, "the match is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(moves, move, message):
    match = scripted(*THREE, moves=moves)
    before = match.hand
    with refused(message, IllegalMoveError):
        match.move(move)
    assert match.hand == before


def test_a_bid_may_be_changed_until_the_next_seat_bids():
    match = scripted(*THREE, moves="0")
    match.change_bid(0, 2)
    match.move(0)
    assert match.hand.bids == (2, 0, None)
    assert match.legal_moves == [1, 2]
    with refused("seat 0 can't change a bid now"):
        match.change_bid(0, 1)


def test_the_dealers_bid_may_be_changed_until_the_first_card():
    match = scripted(*THREE, moves="1 0 0")
    match.change_bid(2, 2)
    assert (match.hand.bids, match.turn) == ((1, 0, 2), 0)
    match.move("AS")
    assert not any(map(match.can_change_bid, range(3)))


def test_the_hook_applies_to_a_changed_bid():
    match = scripted(*THREE, moves="1 0 0")
    with refused("the dealer may not make the bids add up"):
        match.change_bid(2, 1)
    assert (match.hand.bids, match.turn) == ((1, 0, 0), 0)


def test_no_bid_can_be_changed_before_one_is_made():
    assert not any(map(scripted(*THREE).can_change_bid, range(3)))


def deals_of(match, seed=0):
    return [hand.deal for hand in finish(match, seed).sheet]


def test_deals_depend_on_seed_and_numbers_and_never_on_play():
    first = deals_of(Match(seed=5), seed=1)
    assert first == deals_of(Match(seed=5), seed=2)
    assert first != deals_of(Match(seed=6))
    assert first != deals_of(Match(seed=5, number=1))


def test_rules_of_play_and_a_whole_deck_leave_a_seeds_deals_as_they_are():
    fields = {"must_trump": True, "first_lead": "highest_bid", "suits": 4, "ranks": 13}
    assert deals_of(Match(fields, seed=5)) == deals_of(Match(seed=5))


def test_every_card_is_as_likely_in_every_seat_and_so_is_the_first_deal():
    deals = [
        Match(seed=0, number=n, schedule=[12], trumps="turn_up").hand.deal for n in range(2080)
    ]
    places = Counter((seat, c) for d in deals for seat, hand in enumerate(d.hands) for c in hand)
    for counts, cells, bound in [  # each bound is chi-squared's 99.9th percentile
        (places, 208, 276),
        (Counter(each.turned_up for each in deals), 52, 88),
        (Counter(each.dealer for each in deals), 4, 16.3),
    ]:
        expected = counts.total() / cells
        assert len(counts) == cells
        assert sum((count - expected) ** 2 / expected for count in counts.values()) < bound


def test_given_deals_replay_a_match_under_another_seed():
    original = finish(Match(seed=1, trumps="turn_up"))
    given = [hand.deal for hand in original.sheet]
    assert finish(Match(seed=2, trumps="turn_up", deals=given)).sheet == original.sheet


@pytest.mark.parametrize(
    ("deals", "message"),
    [
        ([deal("AS", "AS")], "deal 1: AS is dealt twice, but the deck has only 1"),
        ([deal("AS 2S", "KS 3S")], "this hand deals 1 card to each of 2 seats"),
        ([deal("AS", "1S")], '"1S" is not a card of this deck'),
        ([deal("AS", "KS", turned_up="2D")], "these rules turn up no card"),
        ([deal("AS", "KS", dealer=2)], "the dealer must be a whole number from 0 to 1"),
        ([deal("AS", "KS")] * 2, "deal 2: the deal passes to seat 0, not to seat 1"),
        ([deal("AS", "KS", dealer=n % 2) for n in range(3)], "deal 3: the match has ended"),
        ([["AS", "KS"]], "deal 1: must be a Deal"),
    ],
)
def test_an_impossible_deal_is_refused_before_play(deals, message):
    with refused(message):
        Match(players=2, schedule=[1, 1], deals=deals)
