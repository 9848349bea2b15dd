"""The end of a run: its exported bot is measured, and the results are written."""

import hashlib
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from kachuful_agents import Bot, Evaluation, Exploitability, StatefulBot, evaluate, load_bot
from kachuful_agents.bots import PointsBot
from kachuful_env import BatchEnv, KachufulError, Rules
from kachuful_env.support import check_version, locate, parse_json, read_text, write_atomically
from kachuful_train.config import RunConfig
from kachuful_train.run.checkpoint import Progress
from kachuful_train.run.digest import plays_alike
from kachuful_train.run.folder import BOT_NAME, RUN_VERSION, START_NAME, holds_run, write_json
from kachuful_train.run.measuring import exact_result

RESULT_SEED = 2_000_003
"""Apart from the learning curve's deals."""
_RESULT_NAME = "result.json"
_MAX_RESULT_BYTES = 64 * 1024**2

Curve = tuple[tuple[int, float], ...]
"""Decisions, and a figure after them."""


@dataclass(frozen=True)
class Result:
    """A finished run."""

    bot: Path
    """The exported file."""
    decisions: int
    seconds: float
    """Spent in training, over all resumes."""
    evaluations: tuple[Evaluation, ...]
    """Of that file against each baseline."""
    by: str = "margin"
    """What the bot plays for: `margin` or `win`."""
    measures: tuple[str, ...] = ()
    """What to judge each of `evaluations` by: `win` if either side gives up points to win."""
    against_start: Evaluation | None = None
    """Under `init`: against the bot that it began as, which plays for points if this one does."""
    exploitability: Exploitability | None = None
    """Of that file, if `evaluation.exploitability` asks for it."""


class StoredResult(NamedTuple):
    """Of a finished run, against its first baseline."""

    margin: float
    win_share: float
    finished: float
    """The share of the matches that had a winner."""
    decisions: int
    curve: Curve
    nash_conv: float = math.nan
    exploitability_curve: Curve = ()

    def against(self, evaluation: Evaluation) -> "StoredResult":
        """With another evaluation in place of the run's own."""
        return self._replace(**_figures(evaluation.to_dict()))


def write_result(folder: Path, config: RunConfig, progress: Progress, by: str = "margin") -> Result:
    """Measure the folder's bot, which plays for `by`."""
    from kachuful_train.run.curve import curve_png  # slow to import, and no worker needs it

    bot = folder / BOT_NAME
    rules = config.base_rules
    deals = config.evaluation.final_deals
    write_atomically(folder / "curve.png", curve_png(progress))
    stored = asdict(progress) | {"by": by, "bot_sha256": _hash(bot)}
    del stored["inherited"], stored["stages"]

    evaluations = []
    measures = []
    for name in config.evaluation.baselines:
        with load_bot(name) as baseline:
            evaluations.append(evaluate(bot, baseline, rules, deals=deals, seed=RESULT_SEED))
            measures.append("win" if _plays_to_win(baseline, rules) else by)
    stored["evaluations"] = [each.to_dict() for each in evaluations]

    against_start = None
    if locate(folder / START_NAME):
        start = starting_bot(folder / START_NAME, by)
        against_start = evaluate(bot, start, rules, deals=deals, seed=RESULT_SEED)
        if not against_start.deal_margins.any() and plays_alike(load_bot(bot), start, rules):
            # It has learned nothing, and so is that very bot.
            exact = evaluate(bot, bot, rules, deals=deals, seed=RESULT_SEED)
            against_start = replace(exact, opponent=start.name)
        stored["against_start"] = against_start.to_dict()
    if exploitability := exact_result(bot, config):
        stored["exploitability"] = exploitability.to_dict()
    write_json(folder / _RESULT_NAME, stored)
    return Result(
        bot,
        progress.decisions,
        progress.seconds,
        tuple(evaluations),
        by,
        tuple(measures),
        against_start,
        exploitability,
    )


def starting_bot(path: Path, by: str) -> Bot:
    """For a run that plays for points it does too, or forgetting the standings would be a gain."""
    bot = load_bot(path) if by == "win" else PointsBot(load_bot(path))
    bot.name = "the bot it began as"
    return bot


def withdraw_result(path: Path, content: bytes) -> None:
    """Call it before `path` takes on `content`: a run's result goes with the bot it describes."""
    is_a_runs_bot = path.name == BOT_NAME and holds_run(path.parent)
    if is_a_runs_bot and not (path.is_file() and path.read_bytes() == content):
        (path.parent / _RESULT_NAME).unlink(missing_ok=True)


def read_result(folder: Path) -> StoredResult | None:
    """None until the run has finished, and when its bot has been replaced since."""
    if not (path := locate(folder / _RESULT_NAME)):
        return None
    try:
        result = parse_json(read_text(path, _MAX_RESULT_BYTES))
        check_version(result["version"], RUN_VERSION)
        bot = locate(folder / BOT_NAME)
        if bot and "bot_sha256" in result and result["bot_sha256"] != _hash(bot):
            return None
        return StoredResult(
            **_figures(result["evaluations"][0]),
            decisions=int(result["decisions"]),
            curve=_curve(result["curve"], "margin", alike="opponent"),
            nash_conv=float(result.get("exploitability", {"nash_conv": math.nan})["nash_conv"]),
            exploitability_curve=_curve(
                result.get("exploitability_curve", []), "nash_conv", alike="mixed"
            ),
        )
    except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError) as error:
        raise KachufulError(
            f"{path}: can't be used ({error}); remove it to measure again"
        ) from None


def _figures(evaluation: dict[str, Any]) -> dict[str, Any]:
    return {
        "margin": float(evaluation["margin"]),
        "win_share": float(evaluation["win_share"]),
        "finished": 1 - evaluation.get("truncated", 0) / evaluation["matches"],
    }


def _curve(points: list[dict[str, Any]], figure: str, alike: str) -> Curve:
    """Of the points that are like the first in the field `alike`."""
    kept = (each for each in points if each.get(alike) == points[0].get(alike))
    return tuple((int(each["decisions"]), float(each[figure])) for each in kept)


def _hash(bot: Path) -> str:
    return hashlib.sha256(bot.read_bytes()).hexdigest()


def _plays_to_win(bot: Bot, rules: Rules) -> bool:
    """Only such a bot gives its chance of winning."""
    if isinstance(bot, StatefulBot):
        return False
    *_, values = bot.act_with_values(BatchEnv(rules, 1, seed=0).views())
    return values is not None and bool(values.win[0] >= 0)
