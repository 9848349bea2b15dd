"""`kachuful sb3`, which is also `python train/sb3.py`."""

from pathlib import Path
from typing import Annotated

import typer

from kachuful_app.commands.options import Overrides
from kachuful_app.terminal import console, verdict


def sb3(
    overrides: Overrides = None,
    config: Annotated[str, typer.Option(help="A YAML file, or the shipped config.")] = "sb3",
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; by default a new one under runs/.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint; --config is optional.")
    ] = False,
) -> None:
    """Train a bot with Stable-Baselines3's MaskablePPO. The run's folder gets bot.onnx."""
    from kachuful_train.run import default_folder
    from kachuful_train.sb3 import load_sb3_config, sb3_config_to_resume, train_sb3

    folder = out or default_folder(Path(config).stem, resume)
    if resume and config == "sb3":
        settings = sb3_config_to_resume(folder, overrides or [])
    else:
        settings = load_sb3_config(config, overrides or [])
    result = train_sb3(settings, folder, resume=resume)
    screen = console()
    screen.print(f"{result.decisions:,} decisions in {result.seconds:.0f} seconds")
    for evaluation in result.evaluations:
        screen.print(verdict(evaluation))
    screen.print(f"the bot is {result.bot}, and its learning curve {folder / 'curve.png'}")
