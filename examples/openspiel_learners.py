"""Run OpenSpiel's CFR and Deep CFR on a small game, and judge what they learn exactly."""

import argparse

import torch
from open_spiel.python.algorithms import cfr
from open_spiel.python.pytorch import deep_cfr

from kachuful_agents import exploitability
from kachuful_agents.openspiel import as_bot, make_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=2, help="in each hand, from a deck of six")
    parser.add_argument("--iterations", type=int, default=20)
    options = parser.parse_args()
    torch.set_num_threads(1)  # the networks are too small to share out
    game = make_game(players=2, schedule=[options.cards], suits=2, ranks=3)

    tabular = cfr.CFRSolver(game)
    for _ in range(options.iterations):
        tabular.evaluate_and_update_policy()

    deep = deep_cfr.DeepCFRSolver(
        game,
        num_iterations=options.iterations,
        num_traversals=40,
        learning_rate=1e-3,
        batch_size_advantage=64,
        batch_size_strategy=64,
        memory_capacity=100_000,
        policy_network_layers=(64, 64),
        advantage_network_layers=(64, 64),
        advantage_network_train_steps=50,
        policy_network_train_steps=20 * options.iterations,
    )
    deep.solve()

    learned = {"CFR": tabular.average_policy(), "Deep CFR": deep}
    bots = {"random": "random"} | {name: as_bot(each, game) for name, each in learned.items()}
    for name, bot in bots.items():
        print(f"{name}: NashConv {exploitability(bot, game.rules).nash_conv:.3f}")


if __name__ == "__main__":
    main()
