"""The end of a run: its exported bot is measured, and the results are written."""

from dataclasses import asdict, dataclass
from pathlib import Path

from kachuful_agents import Evaluation, evaluate
from kachuful_env.support import write_atomically
from kachuful_train.config import RunConfig
from kachuful_train.run.checkpoint import Progress
from kachuful_train.run.curve import curve_png
from kachuful_train.run.folder import BOT_NAME, write_json

RESULT_SEED = 2_000_003
"""Apart from the learning curve's deals."""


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
    write_json(folder / "result.json", asdict(progress) | {"evaluations": listed})
    return Result(bot, progress.decisions, progress.seconds, evaluations)
