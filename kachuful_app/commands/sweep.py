"""`kachuful sweep` and `kachuful judge`."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kachuful_app.commands.options import Overrides
from kachuful_app.terminal import console
from kachuful_env import KachufulError
from kachuful_env.support import expand, locate, parse_yaml, quoted, write_atomically

if TYPE_CHECKING:
    from kachuful_train import Variant

_KINDS = ("md", "csv", "png", "svg")


def sweep(
    config: Annotated[
        list[str], typer.Option(help="A YAML file or a shipped config. May be repeated.")
    ],
    out: Annotated[Path, typer.Option(help="A folder for the runs and the report.")],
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
    choices = _read_choices(vary or [])
    for path in [*_report_files(folder, "sweep"), folder / "sweep.json"]:
        if locate(path) and not any(folder.glob("*/seed-*/run.json")):
            raise KachufulError(f"{path}: already exists; choose another --out")
    import kachuful_train

    try:
        variants = kachuful_train.sweep(
            config,
            folder,
            choices,
            overrides=overrides or [],
            seeds=seeds,
            alone=alone,
            reference=reference,
        )
    except KeyboardInterrupt:
        console(stderr=True).print("the same command goes on with the whole sweep")
        raise
    _report(variants, folder, "sweep")


def judge(
    folder: Annotated[Path, typer.Argument(help="The sweep's folder.", show_default=False)],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(metavar="[rules.KEY=VALUE]...", help="Changes to the rules it trained on."),
    ] = None,
    reference: Annotated[str | None, typer.Option(help="The bot to measure against.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="margin|win|exploitability", help="What to rank by.")
    ] = None,
    mixed: Annotated[
        bool | None,
        typer.Option("--mixed/--greedy", help="Exploit its probabilities, or its likeliest move."),
    ] = None,
    deals: Annotated[int | None, typer.Option(help="Matches to deal to each bot.")] = None,
) -> None:
    """Judge a finished sweep in another way, with no training. Its earlier reports are kept."""
    import kachuful_train

    folder = expand(folder)
    variants = kachuful_train.judge(
        folder, reference=reference, by=by, mixed=mixed, deals=deals, overrides=overrides or []
    )
    names = map("judged-{}".format, itertools.count(1))
    unused = (name for name in names if not any(map(locate, _report_files(folder, name))))
    _report(variants, folder, next(unused))


def _report_files(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}.{kind}" for kind in _KINDS]


def _report(variants: list["Variant"], folder: Path, name: str) -> None:
    from kachuful_app.reports import sweep_csv, sweep_plot, sweep_table

    table = sweep_table(variants)
    print(table, end="")
    pictures = (sweep_plot(variants, kind) for kind in ("png", "svg"))
    contents = table.encode(), sweep_csv(variants).encode(), *pictures
    paths = _report_files(folder, name)
    for path, content in zip(paths, contents, strict=True):
        write_atomically(path, content)
    console(stderr=True).print(f"wrote {', '.join(path.name for path in paths)} in {folder}")


def _read_choices(options: list[str]) -> dict[str, list[Any]]:
    """The values are read as a YAML list, so that one may hold commas within brackets."""
    choices = {}
    for option in options:
        key, equals, text = (part.strip() for part in option.partition("="))
        if not key or not equals:
            raise KachufulError(f"--vary {quoted(option)}: is written section.key=A,B")
        if key in choices:
            raise KachufulError(f"--vary: {quoted(key)} is given twice")
        choices[key] = parse_yaml(f"[{text}]", f"--vary {key}")
    return choices
