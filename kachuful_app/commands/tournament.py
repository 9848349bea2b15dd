"""`kachuful tournament`."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.bots import DEFAULT_TIMEOUT
from kachuful_app.commands.options import (
    BOT_HELP,
    By,
    Deals,
    Json,
    Seed,
    Timeout,
    with_rule_options,
)
from kachuful_app.terminal import console, progress_bar, show_tournament
from kachuful_env import KachufulError, Rules
from kachuful_env.support import cores, dump_json, expand, locate, new_file, sole_writer

_FILES = ("tournament.json", "ranking.csv", "cross_table.csv", "report.html")


@with_rule_options
def tournament(
    bots: Annotated[list[str], typer.Argument(help=f"Two or more of: {BOT_HELP}")],
    rule_sets: list[Rules],
    deals: Deals = 1000,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help=f"A folder in which to write {', '.join(_FILES)}.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Processes; by default one a core.")] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    by: By = "margin",
    as_json: Json = False,
) -> None:
    """Rank bots by playing each against each, on duplicate deals."""
    with contextlib.nullcontext() if out is None else _claimed(expand(out)) as folder:
        with progress_bar("playing") as progress:
            result = kachuful_agents.tournament(
                bots,
                rule_sets,
                deals=deals,
                seed=seed,
                workers=cores() if workers is None else workers,
                timeout=timeout,
                progress=progress,
                by=by,
            )
        # The files come first, since whoever reads the output may have gone.
        try:
            if folder is not None:
                _write(folder, result)
                console(stderr=True).print(f"wrote {', '.join(_FILES)} in {folder}")
        finally:
            if as_json:
                print(json.dumps(result.to_dict()))
            else:
                show_tournament(console(), result)


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[Path]:
    """Find out before any play that the results will have somewhere to go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KachufulError(f"{folder}: can't be used as a folder: {error.strerror}") from None
    with sole_writer(folder):
        for name in _FILES:
            if locate(folder / name):
                raise KachufulError(f"{folder / name}: already exists; choose another --out")
        yield folder


def _write(folder: Path, result: kachuful_agents.Tournament) -> None:
    from kachuful_app.reports import cross_table_csv, html_report, ranking_csv, read_curves

    texts = (
        dump_json(result.to_dict(), indent=2) + "\n",
        ranking_csv(result),
        cross_table_csv(result),
        html_report(result, read_curves(result.bots)),
    )
    for name, text in zip(_FILES, texts, strict=True):
        with new_file(folder / name) as file:
            file.write(text.encode())
