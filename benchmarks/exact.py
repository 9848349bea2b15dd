"""Time our exact best response beside OpenSpiel's in Python, on one game and one policy."""

import time

from open_spiel.python.algorithms.exploitability import nash_conv
from open_spiel.python.policy import UniformRandomPolicy

from kachuful_agents import exploitability
from kachuful_agents.openspiel import make_game

RULES = {"players": 2, "schedule": [2], "suits": 2, "ranks": 3}


def main() -> None:
    game = make_game(RULES)
    exploitability("random", RULES | {"ranks": 2})  # so that compiling is not timed

    start = time.process_time()
    ours = exploitability("random", RULES).nash_conv
    middle = time.process_time()
    theirs = nash_conv(game, UniformRandomPolicy(game))
    end = time.process_time()

    print(f"ours: NashConv {ours:.9f} in {middle - start:.3f} s")
    print(f"OpenSpiel's: NashConv {theirs:.9f} in {end - middle:.3f} s")
    print(f"a ratio of {(end - middle) / (middle - start):.0f}")


if __name__ == "__main__":
    main()
