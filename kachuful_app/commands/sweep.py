"""`kachuful sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kachuful_app.commands.options import Overrides
from kachuful_app.terminal import console
from kachuful_env import KachufulError
from kachuful_env.support import expand, locate, parse_yaml, quoted, write_atomically

_FILES = ("sweep.md", "sweep.csv", "sweep.png")


def sweep(
    config: Annotated[
        list[str], typer.Option(help="A YAML file or a shipped config. May be repeated.")
    ],
    out: Annotated[Path, typer.Option(help=f"A folder for the runs and {', '.join(_FILES)}.")],
    overrides: Overrides = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="SECTION.KEY=A,B", help="Values to try. May be repeated."),
    ] = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Try each value by itself, not in every combination.")
    ] = False,
    seeds: Annotated[int, typer.Option(help="Runs of each variant.")] = 3,
    reference: Annotated[
        str | None, typer.Option(help="The bot to measure against; by default the first baseline.")
    ] = None,
) -> None:
    """Train variants of a config over several seeds, and compare them. Run it again to go on."""
    folder = expand(out)
    values = _read_values(vary or [])
    for name in _FILES:
        if locate(folder / name) and not any(folder.glob("*/seed-*/run.json")):
            raise KachufulError(f"{folder / name}: already exists; choose another --out")
    import kachuful_train
    from kachuful_app.reports import sweep_csv, sweep_png, sweep_table

    try:
        variants = kachuful_train.sweep(
            config,
            folder,
            values,
            overrides=overrides or [],
            seeds=seeds,
            alone=alone,
            reference=reference,
        )
    except KeyboardInterrupt:
        console(stderr=True).print("the same command goes on with the whole sweep")
        raise
    table = sweep_table(variants)
    contents = table.encode(), sweep_csv(variants).encode(), sweep_png(variants)
    for name, content in zip(_FILES, contents, strict=True):
        write_atomically(folder / name, content)
    print(table, end="")
    console(stderr=True).print(f"wrote {', '.join(_FILES)} in {folder}")


def _read_values(options: list[str]) -> dict[str, list[Any]]:
    """The values are read as a YAML list, so that one may hold commas within brackets."""
    values = {}
    for option in options:
        key, equals, text = (part.strip() for part in option.partition("="))
        if not key or not equals:
            raise KachufulError(f"--vary {quoted(option)}: is written section.key=A,B")
        if key in values:
            raise KachufulError(f"--vary: {quoted(key)} is given twice")
        values[key] = parse_yaml(f"[{text}]", f"--vary {key}")
    return values
