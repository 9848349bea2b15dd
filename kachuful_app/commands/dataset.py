"""`kachuful dataset`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import kachuful_agents
from kachuful_agents.bots import DEFAULT_TIMEOUT
from kachuful_agents.data import DEFAULT_MATCHES
from kachuful_app.commands.options import BOT_HELP, Json, Timeout, with_rule_options
from kachuful_app.terminal import console, progress_bar
from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.support import counted


@with_rule_options
def dataset(
    sources: Annotated[
        list[str],
        typer.Argument(
            help=f"The bots that fill the seats in turn: {BOT_HELP}", show_default=False
        ),
    ],
    rules: Rules,
    out: Annotated[Path, typer.Option(help="A new folder for the arrays.")],
    records: Annotated[
        bool, typer.Option("--records", help="The sources are files of records, and not bots.")
    ] = False,
    matches: Annotated[
        int | None, typer.Option(help=f"Matches to play; {DEFAULT_MATCHES:,} by default.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the deals; 0 by default.")] = None,
    temperature: Annotated[
        float | None, typer.Option(help="Above 0, trained bots draw their moves.")
    ] = None,
    reward: Annotated[
        str, typer.Option(metavar="points|margin|win", help="What each seat is paid.")
    ] = "points",
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Turn bots' play, or saved records, into arrays for behaviour cloning and offline RL."""
    for source in sources:
        if not records and source.endswith(".jsonl") and Path(source).is_file():
            raise KachufulError(f"{source}: is not a bot; to read it as records, add --records")
    with progress_bar("replaying" if records else "playing") as progress:
        made = kachuful_agents.make_dataset(
            out,
            () if records else sources,
            None if rules == load_rules() else rules,
            records=sources if records else (),
            matches=matches,
            seed=seed,
            temperature=temperature,
            reward=reward,
            timeout=timeout,
            progress=progress,
        )
    manifest = made.manifest
    if as_json:
        print(json.dumps(manifest.to_dict()))
        return
    noun = "match" if manifest.matches == 1 else "matches"
    console().print(
        f"wrote {len(made):,} moves of {manifest.matches:,} {noun} to {out}, "
        f"in {counted(made.shards, 'shard')}"
    )
    if manifest.repeats:
        console().print(f"left out {counted(manifest.repeats, 'repeat')} of those matches")
