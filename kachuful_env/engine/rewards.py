"""The three rewards, paid as a hand ends."""

from kachuful_env.engine.jit import subkernel
from kachuful_env.engine.layout import Floats, TableRecord
from kachuful_env.support import choice

REWARDS = ("points", "margin", "win")
POINTS, MARGIN, WIN = range(len(REWARDS))


def read_reward(name: object) -> int:
    """The kernels' number for a reward's name."""
    return REWARDS.index(choice(name, REWARDS))


@subkernel
def add_rewards(table: TableRecord, kind: int, rewards: Floats) -> None:
    """Add each seat's reward for the hand that was just scored."""
    players = table.players
    total = 0
    top = table.scores[0]
    winners = 0
    for seat in range(players):
        total += table.points[seat]
        top = max(top, table.scores[seat])
    for seat in range(players):
        winners += table.scores[seat] == top
    for seat in range(players):
        own = table.points[seat]
        if kind == POINTS:
            rewards[seat] += own
        elif kind == MARGIN:
            rewards[seat] += own - (total - own) / (players - 1)
        elif table.over and not table.truncated and table.scores[seat] == top:
            rewards[seat] += 1 / winners
