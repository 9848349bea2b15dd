"""Training variants of a config over several seeds, and measuring each against one reference."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kachuful_agents.arena import half_width
from kachuful_env import KachufulError
from kachuful_env.support import as_name, expand, whole_between
from kachuful_train.config import Config, load_config
from kachuful_train.distributed import torchrun_rank
from kachuful_train.run import CONFIG_NAME, holds_run, progress_console, read_result
from kachuful_train.trainer import DivergedError, train, tried

MAX_RUNS = 1000
_FREE_TO_CHANGE = {"workers", "device", "checkpoint_every", "keep_every"}

_Source = str | Path


@dataclass(frozen=True)
class Variant:
    """One config of a sweep. What is by seed is in the order of `seeds`."""

    name: str
    reference: str
    seeds: tuple[int, ...]
    runs: tuple[Path, ...]
    margins: tuple[float, ...]
    """Of each bot against the reference, in points per match; NaN if its training diverged."""
    curves: tuple[tuple[tuple[int, float], ...], ...]
    """Of each run: decisions, and the margin after them."""

    @property
    def margin(self) -> float:
        return float(np.mean(self.margins))

    @property
    def margin_ci95(self) -> float:
        """The half-width of its 95% interval, over the seeds."""
        return half_width(self.margins)

    def gain_over(self, other: "Variant") -> tuple[float, float]:
        """The mean difference in margin, seed by seed, and the half-width of its interval."""
        gains = np.subtract(self.margins, other.margins)
        return float(gains.mean()), half_width(gains)


def sweep(
    configs: _Source | Sequence[_Source],
    out: str | Path,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    overrides: Iterable[str] = (),
    seeds: int = 3,
    alone: bool = False,
    reference: str | None = None,
    quiet: bool = False,
) -> list[Variant]:
    """Train every combination of `configs` and `vary`. Called again, it goes on from `out`.

    Args:
        configs: Files or shipped configs. The first one's `evaluation` holds for all.
        out: A folder for the runs, which are `NAME/seed-N` in it.
        vary: The values to try for each `section.key`.
        overrides: Changes to every config.
        seeds: How many, counted up from the first config's own.
        alone: In place of the combinations: each config as it is, and the first with each value.
        reference: The bot to measure against; by default the first config's first baseline.
        quiet: Show no progress.
    """
    if torchrun_rank() is not None:
        raise KachufulError("a sweep starts its own workers, so run it without torchrun")
    sources = [configs] if isinstance(configs, str | Path) else list(configs)
    count, overrides = whole_between("seeds", seeds, 2, MAX_RUNS), list(overrides)
    plans = list(itertools.islice(_plans(sources, vary or {}, alone), MAX_RUNS + 1))
    if not sources or len(plans) * count > MAX_RUNS:
        raise KachufulError(f"a sweep needs a config, and holds at most {MAX_RUNS:,} runs")
    # With its own values, as the overrides may be sound only beside those.
    first = load_config(sources[0], [*overrides, *plans[0][2]])
    if not (reference := reference or next(iter(first.evaluation.baselines), None)):
        raise KachufulError("the config has no evaluation.baselines, so name a reference")
    evaluation = first.evaluation.model_copy(update={"baselines": (reference,)})

    variants: dict[str, Config] = {}
    for name, source, changes in plans:
        config = load_config(source, [*overrides, *changes])
        config = config.model_copy(update={"seed": first.seed, "evaluation": evaluation})
        if config not in variants.values() and variants.setdefault(name, config) is not config:
            raise KachufulError(f"two different configs are named {name}; rename one")
    numbers = tuple(range(first.seed, first.seed + count))
    # Seed by seed, so that a sweep that is stopped early has tried every variant.
    runs = {
        _folder(out, name, seed): config.model_copy(update={"seed": seed})
        for seed in numbers
        for name, config in variants.items()
    }
    _try_all(variants, out, numbers[-1])
    _train_all(runs, quiet)
    return [_measured(name, reference, numbers, out) for name in variants]


def _plans(
    sources: list[_Source], vary: Mapping[str, Sequence[Any]], alone: bool
) -> Iterator[tuple[str, _Source, Sequence[str]]]:
    """Each variant's name, its config and its own overrides."""
    axes = [_axis(key, values) for key, values in vary.items()]
    if alone:
        plain: list[tuple[_Source, Sequence[str]]] = [(source, ()) for source in sources]
        changed = [(sources[0], (change,)) for axis in axes for change in axis if sources]
        pairs: Iterable[tuple[_Source, Sequence[str]]] = [*plain[:1], *changed, *plain[1:]]
    else:
        pairs = ((source, each) for source in sources for each in itertools.product(*axes))
    for source, changes in pairs:
        named = not changes or (len(sources) > 1 and not alone)
        yield " ".join([Path(source).stem] * named + list(changes)), source, changes


def _axis(key: str, values: Sequence[Any]) -> list[str]:
    if (section := as_name(key.partition(".")[0])) in ("seed", "evaluation"):
        raise KachufulError(f"{key}: can't be varied, since all variants share their `{section}`")
    if isinstance(values, str) or not isinstance(values, Sequence) or not values:
        raise KachufulError(f"{key}: needs a list of values to try")
    return [f"{key}={each if isinstance(each, str) else json.dumps(each)}" for each in values]


def _folder(out: str | Path, name: str, seed: int) -> Path:
    """A name that some file system might refuse or confuse is respelled, and given a hash."""
    plain = re.sub(r"[^a-z0-9_.=+,-]|^\.", "_", name.replace(" ", ","))[:100]
    if plain != name.replace(" ", ",") or "," in name:
        plain += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return expand(out) / plain / f"seed-{seed}"


def _try_all(variants: dict[str, Config], out: str | Path, last_seed: int) -> None:
    seen: list[tuple[str, Config]] = []
    for name, config in variants.items():
        used = tried(config, _folder(out, name, last_seed))
        if twin := next((other for other, same in seen if same == used), None):
            raise KachufulError(f"{name}: would only repeat {twin}, since `init` sets `network`")
        seen.append((name, used))


def _train_all(runs: dict[Path, Config], quiet: bool) -> None:
    for folder in filter(holds_run, runs):
        before, now = load_config(folder / CONFIG_NAME), runs[folder]
        if now.init is not None:
            now = now.with_network(before.network)
        for name, value in before:
            if name not in _FREE_TO_CHANGE and value != getattr(now, name):
                raise KachufulError(
                    f"{folder}: began with another `{name}`, and so can't be compared; "
                    "choose another --out"
                )
    console = progress_console(quiet)
    for number, (folder, config) in enumerate(runs.items(), 1):
        if read_result(folder) is None:
            console.print(f"run {number} of {len(runs)}: {folder}", highlight=False)
            try:
                train(config, folder, resume_or_start=True, quiet=quiet)
            except DivergedError as error:
                console.print(str(error), highlight=False)


def _measured(name: str, reference: str, seeds: tuple[int, ...], out: str | Path) -> Variant:
    runs = tuple(_folder(out, name, seed) for seed in seeds)
    results = [read_result(folder) or (math.nan, ()) for folder in runs]
    margins, curves = zip(*results, strict=True)
    return Variant(name, reference, seeds, runs, margins, curves)
