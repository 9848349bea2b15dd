"""What an illegal action costs a learner, and the hint for one that keeps paying it."""

import functools
import itertools
import logging

from kachuful_env import KachufulError, Rules
from kachuful_env.engine import MAX_HANDS
from kachuful_env.envs import RewardFunction
from kachuful_env.rules import payoffs
from kachuful_env.support import as_name, choice

_WARN_AFTER = 3
"""Episodes in a row; fewer than one evaluation of Stable-Baselines3 plays."""


class ForfeitStreak:
    """Notices a learner that plays without the mask, whose returns are then only forfeits."""

    def __init__(self) -> None:
        self._length = 0

    def count(self, ended: int, forfeited: int) -> None:
        """Take in the episodes that a step ended."""
        self._length = self._length + forfeited if forfeited == ended else 0
        if self._length >= _WARN_AFTER:
            warn_of_unmasked_play()


@functools.cache
def warn_of_unmasked_play() -> None:
    """Once in a process, however many environments it has."""
    logging.getLogger("kachuful").warning(
        "illegal actions keep ending episodes, so their returns are forfeits and not scores; "
        "choose among action_masks(). In Stable-Baselines3, use sb3_contrib's MaskablePPO, "
        "MaskableEvalCallback and evaluate_policy, not the plain ones. "
        "From check_env, this is expected"
    )


def raises(illegal_action: object) -> bool:
    """Read the `illegal_action` argument."""
    try:
        return choice(illegal_action, ("terminate", "raise")) == "raise"
    except KachufulError as error:
        raise KachufulError(f"illegal_action: {error}") from None


def hands_to_come(rules: Rules, finished: int) -> list[int]:
    """The size of every hand that a match may still hold, the current one first."""
    hands = MAX_HANDS if rules.target_score else len(rules.hand_sizes)
    return list(itertools.islice(itertools.cycle(rules.hand_sizes), finished, hands))


def forfeit(rules: Rules, reward: str | RewardFunction, hand_sizes: list[int]) -> float:
    """A reward below any that these hands could add up to, so that quitting never pays."""
    if callable(reward):
        return -1.0  # its worst is unknown
    worst = {size: _worst_reward(rules, as_name(reward), size) for size in set(hand_sizes)}
    return sum(min(worst[size], 0) for size in hand_sizes) - 1.0


def _worst_reward(rules: Rules, reward: str, hand_size: int) -> int:
    points = payoffs(rules, hand_size)
    return int({"points": points.min(), "margin": points.min() - points.max(), "win": 0}[reward])
