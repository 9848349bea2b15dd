"""Duplicate evaluation and its intervals."""

import json
import statistics

import numpy as np
import pytest

from commanding import kachuful
from kachuful_agents import Bot, BotError, evaluate, load_bot
from kachuful_agents.arena import duplicate as arena
from kachuful_agents.arena import half_width
from kachuful_agents.arena.hand_numbers import HandSums
from kachuful_agents.arena.intervals import share_interval
from kachuful_app.terminal.display import verdict
from kachuful_env import Match, load_records, load_rules
from playing import Always, refused


def test_margin_and_shares_match_hand_worked_numbers():
    """One card each for three seats, so the bot takes the trick in one replay of three.

    With it the scores are 11 against 10 and 10; without it 0 against 0 and 10.
    """
    rules = {"players": 3, "schedule": [1], "hook": False}
    result = evaluate(Always(1), Always(0), rules, deals=4)
    assert (result.deals, result.matches) == (4, 12)
    # All four deals agree, and a rarer one could give a margin of 11.
    assert result.margin_ci95 == pytest.approx((11 + 3) * (1 - 0.025**0.25))
    assert result.margin == result.margin_per_hand == pytest.approx((1 - 5 - 5) / 3)
    assert (result.win_share, result.bids_made) == pytest.approx((1 / 3, 1 / 3))
    assert result.opponent_bids_made == pytest.approx(4 / 6)
    (by_size,) = json.loads(json.dumps(result.to_dict()))["by_hand_size"]
    assert list(by_size.values()) == pytest.approx([1, -3, 1 / 3, 4 / 6])


@pytest.mark.parametrize("extra", [{}, {"target_score": 30}])
def test_evaluation_equals_replaying_each_deal_in_every_seat(extra):
    rules = {"players": 3, "max_hand": 3} | extra
    bot, opponent = load_bot("heuristic"), load_bot("random")
    margins, wins, hands = np.zeros((5, 3)), np.zeros((5, 3)), 0
    for number, seat in np.ndindex(5, 3):
        match = Match(rules, seed=7, number=number)
        while not match.over:
            match.move((bot if match.turn == seat else opponent).move(match.view()).value)
        own, hands = match.scores[seat], hands + len(match.sheet)
        margins[number, seat] = own - (sum(match.scores) - own) / 2
        wins[number, seat] = (seat in match.winners) / len(match.winners)
    result = evaluate(bot, opponent, rules, deals=5, seed=7)
    assert result.margin == pytest.approx(margins.mean())
    assert result.margin_ci95 == pytest.approx(
        2.776445 * statistics.stdev(margins.mean(1)) / 5**0.5
    )
    assert result.margin_per_hand == pytest.approx(margins.sum() / hands)
    assert result.win_share == pytest.approx(wins.mean())


@pytest.mark.parametrize("extra", [{}, {"target_score": 45}])
def test_the_margins_by_hand_number_are_those_of_the_score_sheets(extra, tmp_path, monkeypatch):
    monkeypatch.setattr(arena, "_TABLES", 6)  # so that batches differ in their longest match
    rules = {"players": 3, "schedule": [2, 1, 2]} | extra
    result = evaluate("heuristic", "random", rules, deals=8, record=tmp_path / "games.jsonl")
    margins = np.ma.masked_all((8, 3, len(result.by_hand_number)))
    for index, record in enumerate(load_records(tmp_path / "games.jsonl")):
        deal, seat = divmod(index, 3)
        for hand in record.match.sheet:
            own = hand.points[seat]
            margins[deal, seat, hand.number] = own - (sum(hand.points) - own) / 2
    assert margins.mask.any() == bool(extra)
    np.testing.assert_allclose(result.deal_hand_margins, margins.mean(axis=1).filled(np.nan))
    for number, found in enumerate(json.loads(json.dumps(result.to_dict()))["by_hand_number"]):
        played = margins[:, :, number]
        assert found["hand_number"] == number + 1
        assert found["hand_size"] == [2, 1, 2][number % 3]
        assert found["matches"] == played.count()
        assert found["margin"] == pytest.approx(played.mean())
        if played.count() == 24:
            assert found["margin_ci95"] == pytest.approx(half_width(played.mean(axis=1)))


def test_a_hand_that_few_replays_reach_has_the_interval_of_a_ratio():
    """Totals of 6 in two replays and 0 in one: a mean of 2, and residuals of 2 and -2."""
    sums = HandSums(margins=np.array([[6.0], [0], [0]]), matches=np.array([[2], [1], [0]]))
    (found,) = sums.results(load_rules(players=2, schedule=[3]), itself=False)
    assert (found.matches, found.margin) == (3, 2)
    assert found.margin_ci95 == pytest.approx(12.706205 * 2 / 1.5)


def test_the_report_gives_each_hand_number_with_its_interval():
    words = "evaluate", "heuristic", "random", "--schedule", "2,2", "--deals", 3
    rows = json.loads(kachuful(*words, "--json"))["by_hand_number"]
    lines = [" ".join(line.split()) for line in kachuful(*words).strip().splitlines()[-2:]]
    assert lines == [
        f"{number} 2 12 {row['margin']:+.2f} ± {row['margin_ci95']:.2f}"
        for number, row in enumerate(rows, 1)
    ]


def test_the_result_does_not_depend_on_how_many_tables_play_at_once(monkeypatch):
    whole, fractions = evaluate("heuristic", "random", deals=7), []
    monkeypatch.setattr(arena, "_TABLES", 12)
    assert evaluate("heuristic", "random", deals=7, progress=fractions.append) == whole
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_a_truncated_match_has_no_winner():
    rules = {"players": 2, "schedule": [1], "target_score": 10**6}
    assert evaluate("heuristic", "random", rules, deals=2).win_share == 0


def test_the_interval_of_two_samples_is_12_point_7_standard_errors():
    assert half_width([1, 3]) == pytest.approx(12.706205)


@pytest.mark.parametrize(("count", "t"), [(6, 2.571), (7, 2.447), (11, 2.228), (101, 1.984)])
def test_the_interval_follows_students_table(count, t):
    error = statistics.stdev(range(count)) / count**0.5
    assert half_width(range(count)) == pytest.approx(t * error, rel=1e-3)


def test_one_deal_gives_no_interval_and_is_refused():
    with refused("deals must be a whole number from 2"):
        evaluate("random", "random", deals=1)


class Mute(Bot):
    def act(self, views):
        return None


@pytest.mark.parametrize(("bot", "name"), [(Always(9), "Always"), (Mute(), "Mute")])
def test_a_bot_that_plays_illegally_is_named(bot, name):
    with refused(f"{name}: played illegally", BotError):
        evaluate("random", bot, deals=2)


def test_matches_that_are_cut_off_are_counted_and_put_nobody_behind():
    rules = {
        "players": 3,
        "max_hand": 2,
        "target_score": 100,
        "scoring": {"made": 1, "per_miss": 10},
    }
    result = evaluate("heuristic", "heuristic", rules, deals=4)
    assert (result.truncated, result.lead("win")) == (12, (0, 0))
    assert verdict(result, "win").endswith(": no match had a winner")
    assert result.truncation_text.startswith("12 of 12 matches were cut off")


@pytest.mark.parametrize("by", ["margin", "win"])
def test_only_a_bot_against_itself_is_exactly_level(by):
    itself = evaluate("heuristic", "heuristic", {"schedule": [1]}, deals=5)
    assert verdict(itself, by).endswith("(level)")
    assert itself.by_hand_number[0].margin_ci95 == 0
    other = evaluate("champion", "heuristic", {"schedule": [1]}, deals=5)
    assert verdict(other, by).endswith("(no deal told them apart)")
    assert min(other.lead(by)[1], other.win_share_ci95, other.by_hand_number[0].margin_ci95) > 0.3


def test_no_win_in_five_deals_leaves_room_for_a_share_of_a_half():
    result = evaluate("random", "heuristic", deals=5, seed=1)
    assert result.win_share_text == "0.0% (0.0% to 52.2%)"
    assert verdict(result, "win").endswith("(too close to call)")


def test_the_interval_of_a_share_stays_within_0_and_1_and_becomes_students():
    low, high = share_interval([0.25] + [0] * 19)
    assert 0 < low < 0.0125 < 0.0125 + half_width([0.25] + [0] * 19) < high < 1
    many = np.random.default_rng(0).binomial(4, 0.27, 10_000) / 4
    ends = many.mean() - half_width(many), many.mean() + half_width(many)
    assert share_interval(many) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize("share", [0.02, 0.25, 0.9])
@pytest.mark.parametrize("deals", [5, 20])
def test_the_interval_of_a_share_covers_the_truth_with_few_deals(share, deals):
    samples = np.random.default_rng(0).binomial(4, share, (400, deals)) / 4
    assert np.mean([low <= share <= high for low, high in map(share_interval, samples)]) >= 0.95
