"""How the bots of an `exploit` run played when it began, so that a resume can tell if they changed.

A bot is known by its answers, as it may be a file, a program or built in.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from kachuful_agents import Bot, StatefulBot, evaluate, load_bot
from kachuful_env import BatchEnv, KachufulError, Rules
from kachuful_env.support import MAX_SETTINGS_BYTES, check_version, locate, parse_json, read_text
from kachuful_train.run.folder import RUN_VERSION, write_json

_NAME = "exploit.json"
_TABLES, _TURNS = 32, 24
_TOLERANCE = 1e-3
"""Above what another processor's rounding changes."""


class Fingerprints:
    """Of `bots`, by their part in the run. Raises if `folder` has others and is to be resumed."""

    def __init__(self, folder: Path, bots: Mapping[str, Bot], rules: Rules, resume: bool) -> None:
        self._path, self._saved = folder / _NAME, False
        self._answers = {part: _answers(bot, rules) for part, bot in bots.items()}
        if resume and locate(self._path):
            stored = self._read()
            for part, bot in bots.items():
                now = self._answers[part]
                # A program that moves by chance differs even from itself.
                if not _same(stored.get(part, now), now) and _same(_answers(bot, rules), now):
                    raise KachufulError(
                        f"{folder}: its `{part}` does not play as it did when the run began (or "
                        "the rules differ), so the gain would be wrong; restore it, or start anew"
                    )

    def save(self) -> None:
        """Call it only while the run holds its folder. Only the first call writes."""
        if not self._saved:
            write_json(self._path, {"answers": self._answers})
            self._saved = True

    def _read(self) -> dict[str, list[float]]:
        text = read_text(self._path, MAX_SETTINGS_BYTES)
        try:
            stored = parse_json(text)
            check_version(stored["version"], RUN_VERSION)
            return {part: list(map(float, each)) for part, each in stored["answers"].items()}
        except KachufulError as error:
            raise KachufulError(f"{self._path}: {error}") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise KachufulError(f"{self._path}: is damaged") from None


def _answers(bot: Bot, rules: Rules) -> list[float]:
    """The number of its move in each of some fixed positions, by probability if it has them."""
    if isinstance(bot, StatefulBot):
        margins: list[float] = evaluate(bot, "random", rules, deals=_TABLES).deal_margins.tolist()
        return margins
    env, mover = BatchEnv(rules, _TABLES, seed=0, episode="hand"), load_bot("random")
    answers: list[float] = []
    for _ in range(_TURNS):
        moves, chances = bot.act_with_probabilities(env.views())
        means = moves if chances is None else chances @ np.arange(chances.shape[1])
        answers += np.round(means, 4).tolist()
        env.reset(env.play(mover.act(env.views())).done)
    return answers


def _same(first: list[float], second: list[float]) -> bool:
    return len(first) == len(second) and np.allclose(first, second, rtol=0, atol=_TOLERANCE)
