"""`kachuful export`."""

from pathlib import Path
from typing import Annotated

import typer

from kachuful_agents.bots import SHIPPED_BOTS
from kachuful_app.commands.options import with_rule_options
from kachuful_env import KachufulError, Rules
from kachuful_env.support import locate, shipped_name


@with_rule_options
def export(
    checkpoint: Annotated[str, typer.Argument(help="A run's folder, a checkpoint, or champion.")],
    rules: Rules,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The file to write; by default bot.onnx in a run's folder, or else here."
        ),
    ] = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="medium|easy", help="Make it forget cards and misjudge bids."),
    ] = None,
    portable: Annotated[
        bool,
        typer.Option("--portable", help="Give it float inputs of fixed shapes, to fit the rules."),
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that exists.")] = False,
) -> None:
    """Write a checkpoint's policy as an ONNX bot file."""
    source = None if shipped_name(checkpoint, SHIPPED_BOTS) else locate(checkpoint)
    out = out or Path(source if source and source.is_dir() else "", "bot.onnx")
    if out.exists() and not force:
        raise KachufulError(f"{out}: exists; pass --force to replace it, or another --out")
    import kachuful_train

    kachuful_train.export(
        checkpoint, out, overwrite=force, level=level, portable=portable, rules=rules
    )
    print(f"wrote {out}")
