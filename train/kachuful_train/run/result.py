"""The end of a run: its exported bot is measured, and the results are written."""

from dataclasses import asdict, dataclass
from pathlib import Path

from kachuful_agents import Evaluation, evaluate
from kachuful_env import KachufulError
from kachuful_env.support import check_version, locate, parse_json, read_text, write_atomically
from kachuful_train.config import RunConfig
from kachuful_train.run.checkpoint import Progress
from kachuful_train.run.curve import curve_png
from kachuful_train.run.folder import BOT_NAME, RUN_VERSION, write_json

RESULT_SEED = 2_000_003
"""Apart from the learning curve's deals."""
_RESULT_NAME, _MAX_RESULT_BYTES = "result.json", 64 * 1024**2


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


def write_result(folder: Path, config: RunConfig, progress: Progress) -> Result:
    bot, deals = folder / BOT_NAME, config.evaluation.final_deals
    write_atomically(folder / "curve.png", curve_png(progress.curve))
    evaluations = tuple(
        evaluate(bot, opponent, config.base_rules, deals=deals, seed=RESULT_SEED)
        for opponent in config.evaluation.baselines
    )
    listed = [each.to_dict() for each in evaluations]
    own = {name: value for name, value in asdict(progress).items() if name != "inherited"}
    write_json(folder / _RESULT_NAME, own | {"evaluations": listed})
    return Result(bot, progress.decisions, progress.seconds, evaluations)


def read_result(folder: Path) -> tuple[float, tuple[tuple[int, float], ...]] | None:
    """Of a run with one baseline: its final margin and its curve, or None until it has finished."""
    if not (path := locate(folder / _RESULT_NAME)):
        return None
    try:
        result = parse_json(read_text(path, _MAX_RESULT_BYTES))
        check_version(result["version"], RUN_VERSION)
        curve = tuple((int(each["decisions"]), float(each["margin"])) for each in result["curve"])
        return float(result["evaluations"][0]["margin"]), curve
    except (LookupError, TypeError, ValueError) as error:
        raise KachufulError(
            f"{path}: can't be used ({error}); remove it to measure again"
        ) from None
