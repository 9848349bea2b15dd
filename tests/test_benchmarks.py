"""The benchmarks of strength, calibration and speed measure what they say."""

import runpy
import sys

import numpy as np

from kachuful_agents import Bot, ValueArrays, evaluate, load_bot
from kachuful_env import load_rules
from training import ROOT


class Timid(Bot):
    """Bids 0, and expects 7 points, a chance of 65% of making that, and of 45% of winning."""

    def act(self, views):
        return views.legal().argmax(axis=1)

    def act_with_values(self, views):
        ones = np.ones((len(views), 27))
        return self.act(views), None, ValueArrays(7 * ones, 0.65 * ones, 0.45 * ones[:, 0])


def test_calibration_sets_each_value_beside_what_happened(monkeypatch, capsys):
    # Of two seats that bid 0 on one card, exactly one makes its 10 points.
    rules = "{players: 2, schedule: [1, 1, 1], hook: false}"
    monkeypatch.setattr(sys, "argv", ["calibration.py", "--matches", "50", "--rules", rules])
    monkeypatch.setattr("kachuful_agents.load_bot", lambda _: Timid())
    runpy.run_path(str(ROOT / "benchmarks/calibration.py"), run_name="__main__")
    points, makes, win, _, other_makes = capsys.readouterr().out.split("\n\n")
    assert "| all | 300 | 7.0 | 5.0 | +2.0 ± 0.0 |" in points
    assert "| 60 to 70 | 300 | 65.0 | 50.0 | +15.0 ± 0.0 |" in makes
    assert "| 40 to 50 | 300 | 45.0 | 50.0 | -5.0 ± 0.0 |" in win
    assert 20 < int(other_makes.split("| all | ")[1].split()[0]) < 70


def test_the_reference_makes_hopeless_last_bids_and_the_champion_does_not():
    count = runpy.run_path(str(ROOT / "benchmarks/successor.py"))["hopeless_last_bids"]
    rules = load_rules(schedule=[5, 7, 7])
    assert count("reference", rules).mean() > 0.02
    assert count("champion", rules).mean() <= 0.01


def test_pricing_finds_a_loss_in_worse_moves_and_none_in_the_same():
    price = runpy.run_path(str(ROOT / "benchmarks/search.py"))["price_match"]
    heuristic, random = load_bot("heuristic"), load_bot("random")
    assert price([heuristic, heuristic], heuristic, 1) == 0
    assert price([random, heuristic], heuristic, 1) < -10


def test_the_baseline_pools_its_runs():
    script = runpy.run_path(str(ROOT / "benchmarks/baseline.py"))
    ours, theirs = (
        [script["Run"](bot, 600, 2), script["Run"](bot, 600, 10)] for bot in ("heuristic", "random")
    )
    assert script["rate"](ours) == 100
    first, second = (evaluate("heuristic", "random", deals=20, seed=seed) for seed in (7, 8))
    interval = (first.margin_ci95**2 + second.margin_ci95**2) ** 0.5 / 2
    pooled = f"{(first.margin + second.margin) / 2:+.2f} ± {interval:.2f}"
    assert pooled in script["head_to_head"](ours, theirs, 20)
