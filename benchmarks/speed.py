"""Measure each kind of speed beside its peer, in one run, and print the manual's table.

All rows are for 4 players and 7 cards on one core, but for training's, which use `quick`, and a
GPU's, which are shown where there is one.
Both sides deal inside the timing, and count only bids and cards as moves. OpenSpiel deals card by
card, which in its Python loop means from Python, and returns its tensor as a list.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pyspiel
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.flop_counter import FlopCounterMode

import kachuful_env
from kachuful_agents import evaluate, load_bot
from kachuful_env.engine import (
    Ints,
    Records,
    apply_move,
    is_played_out,
    kernel,
    legal_moves,
    mix,
    random_bit,
    score_hand,
    start_match,
)
from kachuful_env.rules import new_tables
from kachuful_train import load_config, train
from kachuful_train.distributed import World, uses_cuda
from kachuful_train.features import as_tensor
from kachuful_train.learner import PpoLearner

RULES = kachuful_env.load_rules(players=4, schedule=[7])
MOVES_A_HAND = 4 + 4 * 7
PEER = pyspiel.load_game("oh_hell", {"players": 4, "num_tricks_fixed": 7})
ROUNDS = 5

Work = Callable[[], int]
"""Does some work, dealing included, and returns the moves that it made."""


@kernel
def _random_hands(tables: Records, payoffs: Ints, hands: int) -> int:
    table = tables[0]
    moves = 0
    for number in range(hands):
        start_match(table, payoffs, 0, number, False)
        while not is_played_out(table):
            moves += 1
            legal = legal_moves(table, table.hands[table.turn])
            apply_move(table, random_bit(mix(table.key, moves), legal))
        score_hand(table)
    return moves


@kernel
def _random_actions(masks: Ints, key: int) -> Ints:
    actions = np.zeros(len(masks), np.int64)
    for row, mask in enumerate(masks):
        legal = np.flatnonzero(mask)
        actions[row] = legal[mix(key, row) % len(legal)]
    return actions


def engine() -> Work:
    table, payoffs = new_tables([RULES])
    return lambda: _random_hands(table, payoffs, 10_000)


def batch(tables: int = 1024) -> Work:
    env = kachuful_env.BatchEnv(RULES, tables, seed=0)
    keys = itertools.count()

    def work() -> int:
        env.reset()
        for _ in range(MOVES_A_HAND):
            env.step(_random_actions(env.observe()[1], next(keys)))
        return len(env) * MOVES_A_HAND

    return work


def batch_in_torch(device: str, tables: int) -> Work:
    env = kachuful_env.BatchEnv(RULES, tables, seed=0, device=device)

    def work() -> int:
        env.reset()
        for _ in range(MOVES_A_HAND):
            masks = as_tensor(env.observe()[1])
            step = env.step((torch.rand(masks.shape, device=device) + 2 * masks).argmax(1))
        return int(np.asarray(step.done).sum()) * MOVES_A_HAND  # waits for the device

    return work


def aec() -> Work:
    env = kachuful_env.env(RULES)
    picks = itertools.count()

    def work() -> int:
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            legal = observation["action_mask"].nonzero()[0]
            env.step(None if terminated else legal[next(picks) % len(legal)])
        return MOVES_A_HAND

    return work


def peer_in_cpp() -> Work:
    bots = [pyspiel.make_uniform_random_bot(s, s) for s in range(4)]
    seeds = itertools.count()

    def work() -> int:
        pyspiel.evaluate_bots(PEER.new_initial_state(), bots, next(seeds))
        return MOVES_A_HAND

    return work


def peer_from_python() -> Work:
    picks = itertools.count()

    def work() -> int:
        state = PEER.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_tensor()
                state.legal_actions_mask()
            legal = state.legal_actions()
            state.apply_action(legal[next(picks) % len(legal)])
        return MOVES_A_HAND

    return work


def champion() -> Work:
    bot = load_bot("champion")
    match = kachuful_env.Match(RULES, seed=0)
    views = []
    while not match.over:
        views.append(match.view().to_dict())
        match.move(bot.move(views[-1]).value)
    return lambda: len([bot.move(view).to_dict() for view in views])


def evaluation(deals: int) -> Work:
    return lambda: evaluate("heuristic", "random", RULES, deals=deals).matches * MOVES_A_HAND


def sgemm() -> Work:
    matrix = torch.randn(1024, 1024)
    return lambda: 2 * 1024 * (matrix @ matrix).numel()


def rates(seconds: float, *works: Work) -> list[float]:
    """The median rate of each, taking turns so that all meet the same noise."""

    def rate(work: Work) -> float:
        start = time.perf_counter()
        done = 0
        while (elapsed := time.perf_counter() - start) < seconds / ROUNDS:
            done += work()
        return done / elapsed

    for work in works:
        work()  # compiles
    rounds = [[rate(work) for work in works] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def training(workers: int, decisions: float) -> tuple[float, float]:
    """The median decisions a second of `quick`, and the share of that time spent playing."""
    small = ["evaluation.baselines=[]", f"workers={workers}", f"decisions={decisions * workers}"]
    with tempfile.TemporaryDirectory() as scratch:
        train(load_config("quick", [*small, "device=cpu"]), Path(scratch), quiet=True)
        events = EventAccumulator(scratch).Reload()
    speed, playing = (
        statistics.median(event.value for event in events.Scalars(f"train/{tag}"))
        for tag in ("decisions_per_second", "playing_share")
    )
    return speed, playing


def updates(*overrides: str) -> Work:
    """Of `gpu`, by one worker."""
    config = load_config("gpu", overrides)
    learner = PpoLearner(config, World(device=torch.device(config.device)))

    def work() -> int:
        before = learner.progress.decisions
        learner.update()
        return learner.progress.decisions - before

    return work


def flops_per_decision() -> float:
    """Of the matrix products in one update of `quick`, after a few to leave random play behind."""
    # The hands of one worker in two, since the optimizer's products are shared among them.
    hands = load_config("quick").ppo.hands // 2
    learner = PpoLearner(load_config("quick", [f"ppo.hands={hands}"]), World())
    for _ in range(8):
        learner.update()
    before = learner.progress.decisions
    with FlopCounterMode(display=False) as counter:
        learner.update()
    return float(counter.get_total_flops()) / (learner.progress.decisions - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each measurement")
    parser.add_argument("--decisions", type=float, default=3e5, help="for each training worker")
    parser.add_argument("--baseline", metavar="COMMIT", help="end with baseline.py against it")
    options = parser.parse_args()

    print("| per second | ours | peer | ratio |\n|---|--:|--:|--:|")
    rows: dict[str, tuple[Callable[[], Work], ...]] = {
        "engine moves in random playouts, against OpenSpiel in C++": (engine, peer_in_cpp),
        "batch moves with observations and masks, against OpenSpiel from Python": (
            batch,
            peer_from_python,
        ),
        "AEC `last()` and `step()`, against OpenSpiel from Python": (aec, peer_from_python),
    }
    if uses_cuda(load_config("quick")):
        gpu = torch.cuda.get_device_name()
        rows[f"batch moves from torch on {gpu}, against one core"] = (
            lambda: batch_in_torch("cuda", 65_536),
            lambda: batch_in_torch("cpu", 1024),
        )
        rows[f"decisions of `gpu` learned from on {gpu}, against one core"] = (
            updates,
            lambda: updates("device=cpu", "ppo.hands=2048", "ppo.minibatches=8"),
        )
    for label, makers in rows.items():
        ours, peer = rates(options.seconds, *(make() for make in makers))
        print(f"| {label} | {ours:,.0f} | {peer:,.0f} | {ours / peer:.1f}x |", flush=True)
    (one, _), (two, playing) = (training(workers, options.decisions) for workers in (1, 2))
    print(f"| decisions learned from on two cores, against one | {two:,.0f} | {one:,.0f} ", end="")
    print(f"| {two / one:.2f}x |\n")

    for label, make, size in (("tables", batch, 1024), ("deals", evaluation, 200)):
        few, many = rates(options.seconds, make(size), make(10 * size))
        print(f"Ten times {size:,} {label} take {10 * few / many:.1f} times as long.")
    moves, peak = rates(options.seconds, champion(), sgemm())
    used = flops_per_decision() * two / 2
    print(f"One move of the champion, from a JSON view: {1000 / moves:.2f} ms.")
    print(f"Training spends {playing:.0%} of its time playing, and the rest learning.")
    print(
        f"It does {used / 1e9:.0f} GFLOP/s a core: {used / peak:.0%} of sgemm's {peak / 1e9:.0f}."
    )
    if options.baseline:
        print(flush=True)
        script = Path(__file__).with_name("baseline.py")
        sys.exit(subprocess.call([sys.executable, script, "--", options.baseline]))


if __name__ == "__main__":
    main()
