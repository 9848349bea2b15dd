"""Making a dataset, from bots or from records."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kachuful_agents.arena import MAX_DEALS
from kachuful_agents.bots import DEFAULT_TIMEOUT, Bot, BotLike, OnnxBot, behind_search, open_bots
from kachuful_agents.data.layout import MANIFEST_NAME, Manifest
from kachuful_agents.data.playing import played
from kachuful_agents.data.reading import Dataset, load_dataset
from kachuful_agents.data.replaying import Replayer
from kachuful_agents.data.writing import ShardWriter, new_folder
from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.engine import read_reward
from kachuful_env.rules import RulesLike, read_seed
from kachuful_env.support import (
    as_name,
    dump_json,
    expand,
    quoted,
    warning_once,
    whole_between,
    write_atomically,
)

DEFAULT_MATCHES = 1000

Progress = Callable[[float], None]


def make_dataset(
    out: str | Path,
    bots: BotLike | Sequence[BotLike] = (),
    rules: RulesLike = None,
    *,
    records: str | Path | Sequence[str | Path] = (),
    matches: int | None = None,
    seed: int | None = None,
    temperature: float | None = None,
    reward: str = "points",
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Dataset:
    """Write every move of bots' play, or of saved matches, as arrays in a new folder.

    Args:
        out: The folder, which must not exist.
        bots: One or several. They fill the seats in turn, and move one seat along each match.
        rules: What the bots play.
        records: One file of records or several, in place of bots. They bring their own rules.
        matches: How many the bots play, each with deals of its own; 1,000 by default.
        seed: Decides the deals; 0 by default.
        temperature: Above 0, a trained bot that is given by name draws its moves; one must be.
        reward: `points`, `margin` or `win`.
        timeout: The seconds that an outside program may take over a reply.
        progress: Is told the fraction done as the work goes on.
    """
    bots = _listed(bots)
    records = _listed(records)
    read_reward(reward)
    reward = as_name(reward)
    progress = progress or (lambda done: None)
    if bool(bots) == bool(records):
        raise KachufulError("a dataset is made from bots or from records; give one of the two")
    for_bots = {"rules": rules, "matches": matches, "seed": seed, "temperature": temperature}
    for name, value in for_bots.items():
        if records and value is not None:
            raise KachufulError(f"{name}: is only for bots, since records are taken as they are")
    for path in [out, *records]:
        if not isinstance(path, str | Path):
            raise KachufulError(f"a file or a folder is given by its path, not {quoted(path)}")
    rules = load_rules(rules)
    seed = read_seed(0 if seed is None else seed)
    matches = whole_between(
        "matches", DEFAULT_MATCHES if matches is None else matches, 1, MAX_DEALS
    )

    with warning_once(), contextlib.ExitStack() as stack:
        # The sources are opened first, so that a wrong name leaves no folder behind.
        replayer = Replayer(records, reward) if records else None
        seated = open_bots(stack, bots, timeout, temperature or 0.0)
        if temperature and not any(map(_took_temperature, bots, seated)):
            raise KachufulError(
                "temperature: can't take effect, since it is only for a trained bot given by name"
            )
        with new_folder(expand(out)) as folder:
            if replayer:
                manifest = _write_records(folder, replayer, reward, progress)
            else:
                manifest = _write_play(folder, seated, rules, matches, seed, reward, progress)
            stack.close()  # an outside program may be found at fault as it closes
            text = dump_json(manifest.to_dict(), indent=2) + "\n"
            write_atomically(folder / MANIFEST_NAME, text.encode())
    return load_dataset(out)


def _listed(given: Any) -> list[Any]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if is_several else [given]


def _took_temperature(given: BotLike, opened: Bot) -> bool:
    inner = behind_search(opened)
    return opened is not given and isinstance(inner, OnnxBot) and inner.draws_moves


def _write_play(
    folder: Path,
    seated: Sequence[Bot],
    rules: Rules,
    matches: int,
    seed: int,
    reward: str,
    progress: Progress,
) -> Manifest:
    bots = list({id(bot): bot for bot in seated}.values())
    turns = np.array([bots.index(bot) for bot in seated])
    writer = ShardWriter(folder, rules)
    for block in played(bots, turns, rules, matches, seed, reward):
        writer.add(block)
        writer.require_room(matches)
        progress(writer.matches / matches)
    writer.flush()
    return Manifest(
        rules=rules,
        reward=reward,
        seed=seed,
        names=tuple(bot.name for bot in bots),
        draws_moves=tuple(bot.draws_moves for bot in bots),
        matches=writer.matches,
        repeats=0,
        shard_rows=tuple(writer.shard_rows),
    )


def _write_records(folder: Path, replayer: Replayer, reward: str, progress: Progress) -> Manifest:
    writer = ShardWriter(folder, replayer.rules)
    for block in replayer.replayed(progress):
        writer.add(block)
    writer.flush()
    return Manifest(
        rules=replayer.rules,
        reward=reward,
        seed=None,
        names=tuple(replayer.names),
        draws_moves=None,
        matches=writer.matches,
        repeats=replayer.repeats,
        shard_rows=tuple(writer.shard_rows),
    )
