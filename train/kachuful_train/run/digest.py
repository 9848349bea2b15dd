"""What the parts that a config only names were when its run began, to tell if one is replaced.

A part may be a file, a program or a function, so it is known by what it does and not by its name.
A new kind of part needs only a `Probe`.
"""

import functools
import hashlib
import random
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kachuful_agents import Bot, StatefulBot, evaluate, load_bot
from kachuful_env import BatchEnv, KachufulError, Rules, ViewBatch
from kachuful_env.engine import Ints
from kachuful_env.envs import RewardFunction
from kachuful_env.support import (
    check_version,
    dump_json,
    locate,
    parse_json,
    read_text,
    write_atomically,
)
from kachuful_env.views import view_records
from kachuful_train.features import draw_standings

DIGEST_NAME = "digest.json"
DIGEST_VERSION = 1
_MAX_BYTES = 16 * 1024**2
TABLES = 32
_TURNS = 24
_TOLERANCE = 1e-3
"""Above what another processor's rounding changes."""

Answers = str | list[float]
"""A hash, which must be equal, or numbers of about 1, which must be close."""
Probe = Callable[[], Answers]
"""Puts fixed questions to one part."""


class Digest:
    """The answers of a run's parts as they are now, by each one's name in the run."""

    def __init__(self, probes: Mapping[str, Probe]) -> None:
        self._probes = probes
        self._answers = {part: seeded(probe) for part, probe in probes.items()}

    def require_same(self, path: Path) -> None:
        """Refuse a part that answers otherwise in the file `path`, if there is one."""
        stored = _read(path)
        for part, now in self._answers.items():
            then = stored.get(part, now)
            is_same = not self._repeats(part) if then is None else _same(then, now)
            if not is_same:
                raise KachufulError(
                    f"{path.parent}: its {part} is not what it was when the run began, so its "
                    "results would be wrong; restore it, or choose another --out"
                )

    def save(self, path: Path, keep: bool) -> None:
        """With `keep`, parts that are no longer named stay, as the curve still has their points."""
        answers = _read(path) if keep else {}
        for part, now in self._answers.items():
            if part not in answers:
                answers[part] = now if self._repeats(part) else None
        write_atomically(path, dump_json({"version": DIGEST_VERSION, "answers": answers}).encode())

    def _repeats(self, part: str) -> bool:
        """A part with a source of chance of its own differs even from itself."""
        return _same(seeded(self._probes[part]), self._answers[part])


def seeded(probe: Probe) -> Answers:
    """Its answers with the shared generators of Python, NumPy and torch seeded, then restored."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            random.seed(0)
            np.random.seed(0)
            torch.default_generator.manual_seed(0)
            return probe()
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def bot_probes(role: str, names: Iterable[str], rules: Rules) -> dict[str, Probe]:
    def probe(name: str) -> Answers:
        with load_bot(name) as bot:
            return bot_answers(bot, rules)

    return {f"{role} `{name}`": functools.partial(probe, name) for name in names}


def bot_answers(bot: Bot, rules: Rules, standings: bool = True) -> Answers:
    """The number of its move in each of some fixed positions, by probability if it has them."""
    if isinstance(bot, StatefulBot):
        margins: list[float] = evaluate(bot, Mover(), rules, deals=TABLES).deal_margins.tolist()
        return margins
    env = BatchEnv(rules, TABLES, seed=0, episode="hand")
    mover = Mover()
    answers: list[float] = []
    for _ in range(_TURNS):
        shown = env.clone()
        if standings:
            draw_standings(shown)
        moves, chances = bot.act_with_probabilities(_apart_from_deals(shown.views()))
        means = moves if chances is None else chances @ np.arange(chances.shape[1])
        answers += np.round(means, 4).tolist()
        env.reset(env.play(mover.act(env.views())).done)
    return answers


def plays_alike(first: Bot, second: Bot, rules: Rules) -> bool:
    return _same(bot_answers(first, rules), bot_answers(second, rules))


def reward_answers(reward: RewardFunction, rule_sets: list[Rules]) -> Answers:
    """A hash of what it pays in some fixed matches."""
    env = BatchEnv(spread(rule_sets), seed=0, reward=reward, skip_forced=True)
    mover = Mover()
    paid = hashlib.sha256()
    while len(rows := np.flatnonzero(~env.done)):
        step = env.play(mover.act(env.views(rows)), rows)
        paid.update(step.rewards.astype("<f4").tobytes())
    return paid.hexdigest()


def weight_answers(tensors: Mapping[str, Tensor]) -> Answers:
    weights = hashlib.sha256()
    for name in sorted(tensors):
        weights.update(name.encode() + tensors[name].numpy().tobytes())
    return weights.hexdigest()


def spread(rule_sets: list[Rules]) -> list[Rules]:
    """The rules of each fixed table."""
    return [rule_sets[table * len(rule_sets) // TABLES] for table in range(TABLES)]


class Mover(Bot):
    """Leads to the fixed positions. Stored answers rest on its moves, so those may never change."""

    def __init__(self) -> None:
        self._random = load_bot("builtin:random")

    def act(self, views: ViewBatch) -> Ints:
        return self._random.act(_apart_from_deals(views))


def _apart_from_deals(views: ViewBatch) -> ViewBatch:
    """Copies for which a bot's draws depend on the view alone."""
    copies = views.take(np.arange(len(views)))
    view_records(copies)["nonce"] = 0
    return copies


def _read(path: Path) -> dict[str, Answers | None]:
    """None stands for a part whose answers did not repeat."""
    if not locate(path):
        return {}
    text = read_text(path, _MAX_BYTES)
    try:
        stored = parse_json(text)
        check_version(stored["version"], DIGEST_VERSION)
        return {
            part: each if isinstance(each, str | None) else list(map(float, each))
            for part, each in stored["answers"].items()
        }
    except KachufulError as error:
        raise KachufulError(f"{path}: {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise KachufulError(f"{path}: is damaged") from None


def _same(first: Answers, second: Answers) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    return len(first) == len(second) and np.allclose(first, second, rtol=0, atol=_TOLERANCE)
