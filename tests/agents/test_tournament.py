"""Round robins: their cross table, their ranking, and what they leave undecided."""

from collections import Counter, defaultdict

import numpy as np
import pytest

from kachuful_agents import BotError, evaluate, load_bot, tournament
from kachuful_agents.arena import half_width
from kachuful_env import Match, load_records
from playing import Always, refused

SHORT = {"players": 3, "max_hand": 3}


def named(bot, name, seed=0):
    loaded = load_bot(bot, seed=seed)
    loaded.name = name
    return loaded


def test_each_cell_is_what_evaluate_gives_and_an_edge_averages_both_seatings():
    (robin,) = tournament(["random", "heuristic"], SHORT, deals=150, seed=4).rounds
    ahead = evaluate("heuristic", "random", SHORT, deals=150, seed=4)
    behind = evaluate("random", "heuristic", SHORT, deals=150, seed=4)
    assert robin.cross_table == {("heuristic", "random"): ahead, ("random", "heuristic"): behind}
    (pair,) = robin.pairings
    assert (pair.bot, pair.told_apart) == ("heuristic", True)
    assert pair.edge == pytest.approx((ahead.margin - behind.margin) / 2)
    assert pair.edge_ci95 == pytest.approx(half_width(ahead.deal_margins - behind.deal_margins) / 2)


def test_by_win_an_edge_is_in_wins_per_hundred_matches():
    result = tournament(["random", "heuristic"], [SHORT, {"max_hand": 2}], deals=50, by="Win")
    for robin in result.rounds:
        ahead, behind = (robin.cross_table[pair] for pair in sorted(robin.cross_table))
        assert robin.pairings[0].edge == pytest.approx(50 * (ahead.win_share - behind.win_share))
        expected = 100 * (ahead.win_share - 1 / robin.rules.players), 100 * ahead.win_share_ci95
        assert ahead.lead("win") == pytest.approx(expected)
    edges = [robin.pairings[0].edge for robin in result.rounds]
    assert result.ranking[0].score == pytest.approx(np.mean(edges))
    assert evaluate("heuristic", "heuristic", SHORT, deals=50).lead("win") == (0, 0)
    with refused('by: "wins" is unknown; did you mean "win"?'):
        tournament(["random", "heuristic"], by="wins")


def test_bots_that_cannot_be_told_apart_share_a_place():
    bots = [
        named("random", "a", 1),
        named("random", "b", 2),
        "heuristic",
        named("heuristic", "twin"),
    ]
    (robin,) = tournament(bots, SHORT, deals=100).rounds
    assert {each.bot: each.rank for each in robin.ranking} == {
        "heuristic": 1,
        "twin": 1,
        "a": 3,
        "b": 3,
    }
    undecided = [{pair.bot, pair.opponent} for pair in robin.pairings if not pair.told_apart]
    assert undecided == [{"heuristic", "twin"}, {"a", "b"}]


def test_the_overall_ranking_does_not_follow_the_scoring_with_the_largest_numbers():
    def overall(made):
        scaled = {"schedule": [5], "scoring": {"made": made}}
        return tournament(["random", "heuristic"], [SHORT, scaled], deals=30).ranking[0].score

    assert overall(1) == pytest.approx(overall(1000))


def test_an_overall_score_is_the_edge_per_hand_as_a_percentage_of_a_hands_spread():
    """With one card at two seats and 1 for a made bid, a margin's square is its size."""
    rules = {"players": 2, "schedule": [1], "hook": False, "scoring": {"made": 1}}
    result = tournament([Always(0), named("heuristic", "counter")], rules, deals=200)
    sizes = []
    for number, seat in np.ndindex(200, 2):
        match = Match(rules, seed=0, number=number)
        while not match.over:
            match.move(
                (Always(0) if match.turn == seat else load_bot("heuristic"))
                .move(match.view())
                .value
            )
        sizes.append(abs(match.scores[0] - match.scores[1]))
    edge = result.rounds[0].ranking[0].score
    assert result.ranking[0].score == pytest.approx(100 * edge / np.mean(sizes) ** 0.5)


def test_two_deals_that_agree_on_the_winner_tell_no_bots_apart():
    (robin,) = tournament(["random", "heuristic"], {"players": 2}, deals=2, seed=5, by="win").rounds
    assert (robin.pairings[0].edge, robin.pairings[0].told_apart) == (50, False)


def test_an_evaluations_record_adds_up_to_its_margin_and_to_the_breakdown(tmp_path):
    result = evaluate("heuristic", "random", SHORT, deals=12, record=tmp_path / "all.jsonl")
    assert result == evaluate("heuristic", "random", SHORT, deals=12)
    by_size, by_position, outcomes = defaultdict(list), defaultdict(list), Counter()
    for record in load_records(tmp_path / "all.jsonl"):
        seat = record.names.index("heuristic")
        for hand in record.match.sheet:
            margin = hand.points[seat] - (sum(hand.points) - hand.points[seat]) / 2
            by_size[hand.size].append(margin)
            by_position[hand.bidding_order.index(seat)].append(margin)
            outcomes[hand.bids[seat], hand.taken[seat]] += 1
    assert sum(map(sum, by_size.values())) / 36 == pytest.approx(result.margin)

    found = tournament(["heuristic", "random"], SHORT, deals=12).rounds[0].breakdowns["heuristic"]
    assert found.by_hand_size == pytest.approx({n: np.mean(by_size[n]) for n in (1, 2, 3)})
    assert found.by_position == pytest.approx([np.mean(by_position[n]) for n in range(3)])
    assert found.tricks_by_bid == [[outcomes[bid, took] for took in range(4)] for bid in range(4)]


def test_workers_change_no_result():
    bots = ["random", "heuristic"]
    alone, shared = (tournament(bots, SHORT, deals=150, workers=count) for count in (1, 2))
    assert alone.to_dict() == shared.to_dict()


def test_a_bot_that_fails_in_a_worker_is_named():
    with refused("cmd:true: stopped with exit status 0", BotError):
        tournament(["random", "cmd:true"], SHORT, deals=2, workers=2)


@pytest.mark.parametrize(
    ("bots", "options", "message"),
    [
        (["random"], {}, "2 to 32 bots"),
        (["random", "random"], {}, '"random" is listed twice'),
        (["random", "heuristik"], {"workers": 2}, 'did you mean "heuristic"?'),
        (["random", "heuristic"], {"rules": ["standard", {}]}, "rule sets are the same"),
        (["random", "heuristic"], {"deals": 1}, "deals must be"),
        (["random", load_bot("heuristic")], {"workers": 2}, "needs workers=1"),
    ],
)
def test_a_tournament_that_cannot_be_played_is_refused(bots, options, message):
    with refused(message):
        tournament(bots, **options)


def test_intervals_of_edges_and_scores_are_corrected_for_the_number_of_pairs():
    bots = [named("random", name, seed) for seed, name in enumerate("abcd")]
    (robin,) = tournament(bots, SHORT, deals=31, seed=1).rounds
    t = 2.8247  # Student's, at 30 degrees of freedom and 1 - 0.025 / 6
    edges = {
        (a, b): (cell.deal_margins - robin.cross_table[b, a].deal_margins) / 2
        for (a, b), cell in robin.cross_table.items()
    }
    for pair in robin.pairings:
        error = edges[pair.bot, pair.opponent].std(ddof=1) / 31**0.5
        assert pair.edge_ci95 == pytest.approx(t * error, rel=1e-4)
    for each in robin.ranking:
        scores = np.mean([edge for pair, edge in edges.items() if pair[0] == each.bot], axis=0)
        assert each.score_ci95 == pytest.approx(t * scores.std(ddof=1) / 31**0.5, rel=1e-4)
    # By its own interval, one pair of these equal bots would be told apart.
    assert any(abs(edge.mean()) > half_width(edge) for edge in edges.values())
    assert not any(pair.told_apart for pair in robin.pairings)
    assert {each.rank for each in robin.ranking} == {1}
