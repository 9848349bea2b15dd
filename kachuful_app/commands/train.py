"""`kachuful train`, which is also `python train/ppo.py`."""

from pathlib import Path
from typing import Annotated

import typer

from kachuful_app.commands.options import Overrides
from kachuful_app.terminal import console, show_gains, verdict
from kachuful_env import KachufulError


def train(
    overrides: Overrides = None,
    config: Annotated[
        str | None, typer.Option(help="A YAML file, or a shipped one: quick, champion, gpu.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; by default a new one under runs/.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint; --config is optional.")
    ] = False,
    resume_or_start: Annotated[
        bool,
        typer.Option(
            "--resume-or-start", help="Resume if --out holds a run, else start: for requeued jobs."
        ),
    ] = False,
) -> None:
    """Train a bot by PPO self-play. The run's folder ends up holding bot.onnx."""
    if resume_or_start and (resume or config is None or out is None):
        raise KachufulError("--resume-or-start needs --config and --out, and replaces --resume")
    if config is None and not (resume and out):
        raise KachufulError("give --config FILE_OR_NAME (try quick), or --resume with --out")
    import kachuful_train
    from kachuful_train.run import config_to_resume, default_folder

    folder = out or default_folder(Path(str(config)).stem, resume)
    if resume:
        settings = config_to_resume(folder, config, overrides or [])
    else:
        settings = kachuful_train.load_config(str(config), overrides or [])
    if result := kachuful_train.train(
        settings, folder, resume=resume, resume_or_start=resume_or_start
    ):
        out_console = console()
        out_console.print(f"{result.decisions:,} decisions in {result.seconds:.0f} seconds")
        for evaluation, by in zip(result.evaluations, result.measures, strict=True):
            out_console.print(verdict(evaluation, by))
        if result.against_start:
            out_console.print(verdict(result.against_start, result.by))
        if exact := result.exploitability:
            show_gains(
                f"{exact.bot}, {settings.evaluation.exploitability}", exact.margins, exact.gains
            )
        out_console.print(f"the bot is {result.bot}, and its learning curve {folder / 'curve.png'}")
