"""Hints and reviews: their figures, their sentences, and which moves count as mistakes."""

import pytest

from kachuful_agents import load_bot
from kachuful_agents.arena import adviser_of, costliest, judge, percent, review_match
from kachuful_agents.arena.review import Decision, Mistake
from kachuful_agents.bots import MatchSeating
from kachuful_env import Match, View
from playing import deal
from tutoring import tutor

NAMES = ["Asha", "Bo", "Cy", "Di"]
LAST_BID = {
    "rules": {"players": 3},
    "seat": 1,
    "dealer": 0,
    "hand_size": 2,
    "trump": "spades",
    "hand": ["2C", "3D"],
    "bids": [None, None, None],
    "plays": [],
    "hands_left": 0,
}
EARLY_BID = LAST_BID | {"hands_left": 3}
# Asha bid 0 and is winning the trick, which Cy can take or leave her.
LAST_CARD = LAST_BID | {
    "seat": 2,
    "dealer": 2,
    "hand": ["2C", "AC"],
    "bids": [0, 0, 1],
    "plays": ["KC", "5C"],
    "hands_left": 2,
}
WORTHLESS_LAST_HAND = {
    "rules": {},
    "seat": 0,
    "dealer": 1,
    "hand_size": 7,
    "trump": "clubs",
    "hand": ["3S", "8S", "9S", "4D", "5D", "6D", "6H"],
    "bids": [None, None, 3, 2],
    "plays": [],
    "scores": [0, 117, 116, 150],
    "hands_left": 0,
}


@pytest.fixture(scope="module")
def master():
    return load_bot("master:32")


def advise(bot, view):
    return adviser_of(bot).advise(View.from_dict(view), NAMES)


def why(view, **script):
    return tutor(**script).advise(View.from_dict(view), NAMES).why


def verdict(view, made, adviser):
    return judge(Decision(0, 0, View.from_dict(view), made), adviser)


@pytest.mark.parametrize(
    ("chance", "text"),
    [(0, "0%"), (0.004, "<1%"), (0.01, "1%"), (0.99, "99%"), (0.996, ">99%"), (1, "100%")],
)
def test_only_a_certainty_shows_as_none_or_all(chance, text):
    assert percent(chance) == text


def test_top_trumps_are_certain_and_a_long_shot_is_only_unlikely(master):
    top = {"hand_size": 3, "hand": ["AS", "KS", "QS"]}
    advice = advise(master, EARLY_BID | top)
    assert [percent(each.makes) for each in advice.figures.values()] == ["0%"] * 3 + ["100%"]
    assert (advice.move, advice.why) == (3, "That bid is certain.")

    long_shot = advise(master, WORTHLESS_LAST_HAND).figures[7]
    assert (long_shot.points, percent(long_shot.makes), percent(long_shot.win)) == (0, "<1%", "0%")


@pytest.mark.parametrize(
    ("makes", "proved", "shown", "sentence"),
    [
        ([0, 0], [0, 1], ["0%", "0%"], "No card can make your bid now."),
        ([0, 0], [0], ["0%", "<1%"], None),
        ([1, 0], [0], ["100%", "<1%"], "With it, your bid is certain."),
        ([1, 0], [], [">99%", "<1%"], None),
    ],
)
def test_a_sample_proves_nothing(makes, proved, shown, sentence):
    advice = tutor(makes=makes, proved=proved).advise(View.from_dict(LAST_CARD), NAMES)
    assert [percent(each.makes) for each in advice.figures.values()] == shown
    assert advice.why == sentence


@pytest.mark.parametrize(
    ("scores", "bid", "sentence"),
    [
        ([22, 0, 0], 2, "No other bid can still win."),
        ([11, 0, 0], 1, "No bid below 1 can still win."),
        ([10, 0, 0], 1, None),
        ([23, 0, 0], 2, None),
        ([22, 0, 0], 0, None),
    ],
)
def test_a_last_bid_is_explained_only_if_the_others_cannot_win(scores, bid, sentence):
    view, level = LAST_BID | {"scores": scores}, {"move": bid, "points": [5], "makes": [0.4]}
    assert why(view, win=[0.1], **level) == sentence
    assert why(view, **level) is None
    assert why(view | {"hands_left": 1}, win=[0.1], **level) is None


def test_a_long_shot_is_set_against_a_bid_that_cannot_win_at_all():
    sentence = why(LAST_BID | {"scores": [22, 0, 0]}, move=2, points=[8, 2, 0], win=[0])
    assert sentence.endswith("It gives up 8.0 points for the match: <1% to win, against 0%.")


@pytest.mark.parametrize(
    ("script", "sentence"),
    [
        ({"win": [0.31, 0.2]}, "It gives up 6.0 points for the match: 31% to win, against 20%."),
        ({"win": [0.004, 0]}, "It gives up 6.0 points for the match: 0.4% to win, against <0.1%."),
        ({"margin": [2, 1]}, "It gives up 6.0 points, but costs the others more."),
        ({"win": [0], "margin": [2, 1]}, "It gives up 6.0 points, but costs the others more."),
        (
            {"win": [0.23, 0.2], "margin": [2, 1], "error": 4},
            "Another card shows 6.0 points more, but overall the two are too close to call.",
        ),
        (
            {"win": [0.2]},
            "It gives up 6.0 points, but for the match the two are too close to call: "
            "20% to win, against 20%.",
        ),
        ({"move": 1}, None),
    ],
)
def test_a_move_without_the_most_points_is_accounted_for(script, sentence):
    assert why(LAST_CARD, points=[3, 9], makes=[0.3, 0.8], **script) == sentence


@pytest.mark.parametrize(
    ("scores", "opening"),
    [
        ([30, 0, 20], "This spoils Asha's 0, and Asha leads. "),
        ([30, 0, 40], "This spoils Asha's 0, and Asha is your nearest rival. "),
        ([0, 30, 20], ""),
    ],
)
def test_a_card_that_spoils_the_best_rivals_bid_says_so_with_both_chances(scores, opening):
    sentence = why(LAST_CARD | {"scores": scores}, points=[3, 9], win=[0.5, 0.4])
    assert sentence == f"{opening}It gives up 6.0 points for the match: 50% to win, against 40%."


@pytest.mark.parametrize(("points", "worth"), [(9, "more"), (4.8, "about as much")])
def test_a_bid_that_is_not_the_safest_is_explained(points, worth):
    sentence = why(EARLY_BID, move=2, points=[5, 4, points], makes=[0.5, 0.36, 0.41])
    assert sentence == f"A bid of 0 is safer, but 2 is worth {worth} on average."


@pytest.mark.parametrize(
    ("script", "sentence"),
    [
        ({"error": 0.6}, "That is worth 2.0 points more."),
        ({"error": 0.7}, None),
        ({"points": [5, 4.6]}, None),
        ({"again": {"points": [5, 5]}}, None),
        ({"again": {"points": [5, 4]}}, "That is worth 1.0 points more."),
        ({"points": [5, 5], "margin": [3, 1]}, "That gains 2.0 points on the others."),
        ({"margin": [3, 3]}, None),
        ({"win": [0]}, "That is worth 2.0 points more."),
        ({"win": [0, 0.02]}, None),
        ({"win": [0.3, 0.2]}, "That is worth 2.0 points more: 30% to win, against 20%."),
        (
            {"win": [0.3, 0.2], "points": [1, 5]},
            "That gives up 4.0 points for the match: 30% to win, against 20%.",
        ),
        ({"win": [0.3, 0.2], "points": [1, 5], "error": 4}, None),
    ],
)
def test_a_mistake_is_a_loss_that_a_second_sample_shows_clearly(script, sentence):
    mistake = verdict(EARLY_BID, 1, tutor(**script))
    assert (mistake and mistake.advice.why) == sentence


def test_the_worst_for_the_match_and_the_worst_in_points_come_by_turns():
    losses = [(9, 0), (8, 0.1), (7, 0), (0, 0.3)]
    mistakes = [Mistake(0, place, None, 0, None, *loss) for place, loss in enumerate(losses)]
    assert [each.place for each in costliest(mistakes)] == [3, 0, 1, 2]


@pytest.mark.parametrize("bot", ["master:32", "master:0.05s", "search:heuristic:32:points"])
def test_a_hopeless_last_bid_is_a_mistake_even_in_a_lost_match(bot):
    mistake = verdict(WORTHLESS_LAST_HAND, 7, adviser_of(load_bot(bot)))
    assert mistake.advice.move in (0, 1)
    assert (mistake.points > 3, mistake.chance) == (True, 0)


def test_a_search_with_the_standings_hidden_gives_no_chance_of_winning():
    assert advise(load_bot("master:8:points"), LAST_BID).figures[0].win is None


def test_equal_cards_get_equal_figures_and_no_blame(master):
    view = LAST_CARD | {"hand_size": 3, "hand": ["2C", "3C", "4C"]}
    assert len(set(advise(master, view).figures.values())) == 1
    assert [verdict(view, card, adviser_of(master)) for card in view["hand"]] == [None] * 3


def test_planted_blunders_are_found(master):
    """Seat 0 bids 0 on the top trumps, and later ducks the one trick that it can be sure of."""
    deals = [deal("AS KS", "2C 3D"), deal("2C AC", "KC 3D", dealer=0)]
    match = Match(players=2, schedule=[2, 2], trumps="spades", hook=False, deals=deals, seed=0)
    for move in [0, 0, "AS", "2C", "KS", "3D", 2, 1, "KC", "2C"]:
        match.move(move)
    found = review_match(match, master, seat=0).remarks
    assert {place: each.advice.move for place, each in found.items()} == {(0, 0): 2, (1, 3): "AC"}


def test_a_match_of_masters_own_moves_has_next_to_no_mistakes(master):
    match = Match(schedule=[3, 4], seed=0)
    seating = MatchSeating(dict.fromkeys(range(4), load_bot("master:32", seed=1)))
    while not match.over:
        match.move(seating.move(match.view()).value)
        seating.follow(match)
    review = review_match(match, master)
    assert review.choices > 15
    assert len(review.mistakes) <= 1
