"""What an illegal action costs a learner."""

import itertools

from kachuful_env import KachufulError, Rules
from kachuful_env.engine import MAX_HANDS
from kachuful_env.rules import payoffs
from kachuful_env.support import as_name, choice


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


def forfeit(rules: Rules, reward: str, hand_sizes: list[int]) -> float:
    """A reward below any that these hands could add up to, so that quitting never pays."""
    worst = {size: _worst_reward(rules, as_name(reward), size) for size in set(hand_sizes)}
    return sum(min(worst[size], 0) for size in hand_sizes) - 1.0


def _worst_reward(rules: Rules, reward: str, hand_size: int) -> int:
    points = payoffs(rules, hand_size)
    return int({"points": points.min(), "margin": points.min() - points.max(), "win": 0}[reward])
