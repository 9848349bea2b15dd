"""Training every variant from every seed, going on from whatever runs are there already."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import expand, locate, warning_once, whole_between
from kachuful_train.config import (
    Config,
    EvaluationConfig,
    as_text,
    load_config,
    read_config,
    without_idle,
)
from kachuful_train.distributed import torchrun_rank
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import Loss, Parts, Target
from kachuful_train.run import (
    CHECKPOINT_NAME,
    CONFIG_NAME,
    DIGEST_NAME,
    OnMetrics,
    Start,
    holds_run,
    progress_console,
    read_result,
    start_of,
)
from kachuful_train.sweeping.folder import Listing, listing_of, require_none_dropped, write_listing
from kachuful_train.sweeping.judging import own_results
from kachuful_train.sweeping.planning import Source, checked_starts, plans_of
from kachuful_train.sweeping.variant import Variant
from kachuful_train.trainer import DivergedError, train

MAX_RUNS = 1000
_FREE_TO_CHANGE = {"workers", "device", "checkpoint_every", "keep_every"}


def sweep(
    configs: Source | Sequence[Source],
    out: str | Path,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    overrides: Iterable[str] = (),
    seeds: int = 3,
    alone: bool = False,
    reference: str | None = None,
    network: NetworkFactory | None = None,
    reward: RewardFunction | None = None,
    losses: Mapping[str, Loss] | None = None,
    targets: Mapping[str, Target] | None = None,
    on_metrics: OnMetrics | None = None,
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
        network: As for `train`, in every run. So are `losses`, `targets` and `on_metrics`.
        reward: As for `train`. If only some variants say `reward: function`, only those get it.
        quiet: Show no progress.
    """
    if torchrun_rank() is not None:
        raise KachufulError("a sweep starts its own workers, so run it without torchrun")
    sources = [configs] if isinstance(configs, str | Path) else list(configs)
    count = whole_between("seeds", seeds, 2, MAX_RUNS)
    overrides = list(overrides)
    parts = Parts(network, reward, losses or {}, targets or {})
    plans = list(itertools.islice(plans_of(sources, vary or {}, alone), MAX_RUNS + 1))
    if not sources or len(plans) * count > MAX_RUNS:
        raise KachufulError(f"a sweep needs a config, and holds at most {MAX_RUNS:,} runs")
    # With its own values, as the overrides may be sound only beside those.
    first_overrides = [*overrides, *plans[0][2]]
    first = load_config(sources[0], first_overrides)
    if not (reference := reference or next(iter(first.evaluation.baselines), None)):
        raise KachufulError("the config has no evaluation.baselines, so name a reference")
    folder = expand(out)
    evaluation = first.evaluation.model_copy(update={"baselines": (as_text(reference),)})
    deals = load_config(
        read_config(sources[0], first_overrides, for_sweep=True)
    ).evaluation.final_deals

    shared = {"seed": first.seed, "evaluation": _as_begun(folder, evaluation, deals)}
    loaded = [
        (name, load_config(source, [*overrides, *changes]).model_copy(update=shared))
        for name, source, changes in plans
    ]
    variants = checked_starts(loaded, parts)

    listing = listing_of(folder, variants, range(first.seed, first.seed + count))
    with warning_once():
        _require_same(variants, listing)
        require_none_dropped(folder, listing)
        _train_all(variants, listing, on_metrics, quiet)
        _require_same(variants, listing)  # a part may have been replaced meanwhile
    write_listing(folder, listing)
    return own_results(listing, {name: each.config for name, each in variants.items()})


def _as_begun(out: Path, asked: EvaluationConfig, new_deals: int) -> EvaluationConfig:
    """A sweep goes on with the points and the deals that it began with, so that runs compare."""
    run = next(filter(holds_run, sorted(out.glob("*/seed-*"))), None)
    if run is None:
        return asked.model_copy(update={"final_deals": new_deals})
    begun = load_config(run / CONFIG_NAME).evaluation
    differs = {
        "another reference": begun.baselines != asked.baselines,
        "another `evaluation.exploitability`": begun.exploitability != asked.exploitability,
        "fewer `evaluation.final_deals`": begun.final_deals < asked.final_deals,
    }
    if what := next(filter(differs.get, differs), None):
        raise KachufulError(
            f"{out}: began with {what}; `kachuful judge` measures its runs again in another way"
        )
    return begun


def _require_same(variants: dict[str, Start], listing: Listing) -> None:
    """Try all that the variants name, and refuse a run that began under anything else."""
    for name, variant in variants.items():
        digest = start_of(variant.config, None, variant.parts).digest()
        for seed in listing.seeds:
            folder = listing.run(name, seed)
            if not holds_run(folder):
                continue
            now = variant.config.model_copy(update={"seed": seed})
            for field, value in without_idle(load_config(folder / CONFIG_NAME)):
                if field not in _FREE_TO_CHANGE and value != getattr(now, field):
                    raise KachufulError(
                        f"{folder}: began with another `{field}`, and so can't be compared; "
                        "choose another --out"
                    )
            digest.require_same(folder / DIGEST_NAME)


def _train_all(
    variants: dict[str, Start], listing: Listing, on_metrics: OnMetrics | None, quiet: bool
) -> None:
    """Seed by seed, so that a sweep that is stopped early has tried every variant."""
    console = progress_console(quiet)
    runs = list(itertools.product(listing.seeds, variants))
    for number, (seed, name) in enumerate(runs, 1):
        folder = listing.run(name, seed)
        if read_result(folder) is not None:
            continue
        console.print(f"run {number} of {len(runs)}: {folder}", highlight=False)
        config = _to_resume(folder, variants[name].config.model_copy(update={"seed": seed}))
        parts = vars(variants[name].parts)
        try:
            train(config, folder, resume_or_start=True, on_metrics=on_metrics, quiet=quiet, **parts)
        except DivergedError as error:
            console.print(str(error), highlight=False)


def _to_resume(folder: Path, config: Config) -> Config:
    """A run of an earlier release goes on with the settings that it never used."""
    if not locate(folder / CHECKPOINT_NAME):
        return config
    changes = {name: getattr(config, name) for name in _FREE_TO_CHANGE}
    return load_config(folder / CONFIG_NAME).model_copy(update=changes)
