"""The learning curves of the bots that are run folders, read without loading the trainer."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kachuful_agents.bots import BUILT_IN_BOTS
from kachuful_env import KachufulError
from kachuful_env.support import check_version, expand, parse_json, read_text, shipped_name

_RESULT_VERSION = 1
_MAX_RESULT_BYTES = 64 * 1024 * 1024


class Point(NamedTuple):
    """One evaluation during a run."""

    decisions: float
    margin: float
    margin_ci95: float


Curves = dict[str, dict[str, list[Point]]]
"""By the opponent that they were measured against, and then by run."""


def read_curves(bots: Iterable[str]) -> Curves:
    """A run whose `result.json` can't be used is left out, with a warning."""
    curves: Curves = {}
    for bot in bots:
        try:
            path = expand(bot) / "result.json"
            if not path.is_file() or shipped_name(bot, BUILT_IN_BOTS, lambda _: False):
                continue
        except OSError:  # a name or a command that is no path
            continue
        try:
            for opponent, point in _points(path):
                curves.setdefault(opponent, {}).setdefault(bot, []).append(point)
        except KachufulError as error:
            logging.getLogger("kachuful").warning("no learning curve for %s: %s", bot, error)
    return curves


def _points(path: Path) -> list[tuple[str, Point]]:
    result = parse_json(read_text(path, _MAX_RESULT_BYTES))
    try:
        check_version(result["version"], _RESULT_VERSION)
        return [
            (str(each["opponent"]), Point(*(float(each[name]) for name in Point._fields)))
            for each in result["curve"]
        ]
    except KachufulError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError):
        raise KachufulError(f"{path}: is not a run's result") from None
