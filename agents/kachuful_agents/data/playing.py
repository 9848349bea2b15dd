"""The trajectories of bots' play."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from kachuful_agents.arena import MAX_DEALS, Seating
from kachuful_agents.bots import Bot, BotError, StatefulBot, within_legal
from kachuful_agents.data.actions import to_action_probabilities, to_actions
from kachuful_agents.data.layout import SHARD_BYTES, Arrays, row_type
from kachuful_agents.data.trajectories import table_facts, trajectories
from kachuful_env import BatchEnv, IllegalMoveError, Rules, ViewBatch
from kachuful_env.engine import MAX_HANDS, Floats, Ints
from kachuful_env.envs import table_records

FIRST_MATCH = MAX_DEALS
"""No evaluation reaches this number, so none measures a clone on deals that it learned from."""

_TABLES = 2048
_STATEFUL_TABLES = 128
"""Their seats hold copies of a bot, which may be large."""


def played(
    bots: Sequence[Bot], turns: Ints, rules: Rules, matches: int, seed: int, reward: str
) -> Iterator[Arrays]:
    """A few matches at a time. `turns` are positions in `bots`, which fill the seats in turn."""
    most_moves = rules.players * sum(size + 1 for size in _longest_match(rules))
    fitting = max(SHARD_BYTES // (most_moves * row_type(rules).itemsize), 1)
    has_memory = any(isinstance(bot, StatefulBot) for bot in bots)
    tables = min(fitting, _STATEFUL_TABLES if has_memory else _TABLES)
    for start in range(0, matches, tables):
        numbers = np.arange(start, min(start + tables, matches))
        env = BatchEnv(rules, len(numbers), seed=seed, reward=reward)
        env.reset(matches=FIRST_MATCH + numbers)
        places = turns[(numbers[:, None] + np.arange(rules.players)) % len(turns)]
        yield _play_out(env, bots, places)


def _longest_match(rules: Rules) -> Sequence[int]:
    """The size of each of its hands."""
    if rules.target_score is None:
        return rules.hand_sizes
    return list(itertools.islice(itertools.cycle(rules.hand_sizes), MAX_HANDS))


def _play_out(env: BatchEnv, bots: Sequence[Bot], places: Ints) -> Arrays:
    (rules,) = env.rule_sets
    seating = Seating(env)
    seating.seat(bots, places, np.arange(len(env)))
    paid = np.zeros((len(env), len(_longest_match(rules)), rules.players))
    moves = []
    while len(rows := np.flatnonzero(~env.done)):
        facts = table_facts(table_records(env), rows, env.encoding)
        observations, masks = env.observe(rows)
        movers = places[rows, facts["seats"]]
        has_choice = masks.sum(axis=1) > 1

        actions = masks.argmax(axis=1)
        probabilities = np.full(masks.shape, np.nan, np.float32)
        for place, bot in enumerate(bots):
            asked = has_choice & (movers == place)
            if asked.any():
                actions[asked], probabilities[asked] = _answers(bot, env, seating, rows[asked])

        paid[rows, facts["hand_numbers"]] += seating.step(actions, rows).rewards
        seen = {"matches": rows, "observations": observations, "masks": masks}
        done = {"movers": movers, "actions": actions, "probabilities": probabilities}
        moves.append(facts | seen | done)
    return trajectories(moves, paid, env.truncated)


def _answers(bot: Bot, env: BatchEnv, seating: Seating, rows: Ints) -> tuple[Ints, Floats | float]:
    """A bot's actions at some tables, and its probabilities or else NaN."""
    views = env.views(rows)
    try:
        if isinstance(bot, StatefulBot):
            return to_actions(views, seating.moves(bot, rows)), np.nan
        moves, chances = bot.act_with_probabilities(views)
        actions = to_actions(views, moves)
    except IllegalMoveError as error:
        raise BotError(f"{bot.name}: played illegally: {error}") from None
    return actions, np.nan if chances is None else _checked(bot, views, np.asarray(chances))


def _checked(bot: Bot, views: ViewBatch, chances: Floats) -> Floats:
    shape = views.legal().shape
    is_sound = chances.shape == shape and (chances >= 0).all()
    if not is_sound or not np.allclose(chances.sum(axis=1), 1, atol=0.01):
        raise BotError(
            f"{bot.name}: its probabilities must have the shape {shape}, be 0 or more, "
            "and add up to 1 in each view"
        )
    return to_action_probabilities(views, within_legal(chances, views))
