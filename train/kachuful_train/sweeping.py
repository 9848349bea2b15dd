"""Training variants of a config over several seeds, and measuring each against one reference."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from kachuful_agents.arena import half_width, share_interval
from kachuful_env import KachufulError, Rules
from kachuful_env.envs import RewardFunction
from kachuful_env.support import BUILT_IN, as_name, expand, locate, warning_once, whole_between
from kachuful_train.config import (
    Config,
    as_text,
    idle_settings,
    load_config,
    require_effect,
    without_idle,
)
from kachuful_train.distributed import torchrun_rank, uses_cuda
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import Loss, Parts, Target
from kachuful_train.run import (
    CHECKPOINT_NAME,
    CONFIG_NAME,
    DIGEST_NAME,
    Checkpoint,
    OnMetrics,
    Start,
    StoredResult,
    holds_run,
    progress_console,
    read_result,
    start_of,
    weight_answers,
)
from kachuful_train.trainer import DivergedError, train

MAX_RUNS = 1000
_FREE_TO_CHANGE = {"workers", "device", "checkpoint_every", "keep_every"}

_DIVERGED = StoredResult(math.nan, math.nan, math.nan, 0, ())
_BUDGET_TOLERANCE = 0.1
"""How far two runs of one budget may differ in the decisions that they really made."""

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
    wins: tuple[float, ...]
    """Of each bot, per 100 matches and above an even share."""
    decisions: tuple[int, ...]
    """That each run made, which pass the `budget` by up to an update; 0 if it diverged."""
    budget: int
    rules: Rules
    """Those that it was measured under."""
    by: str
    """What the sweep is judged by: `win` if any variant plays to win, and otherwise `margin`."""

    @property
    def leads(self) -> tuple[float, ...]:
        """`margins` or `wins`, whichever the sweep is judged by."""
        return self.wins if self.by == "win" else self.margins

    @property
    def lead(self) -> float:
        return float(np.mean(self.leads))

    @property
    def lead_ci95(self) -> float:
        return half_width(self.leads)

    @property
    def lead_interval(self) -> tuple[float, float]:
        """The ends of the 95% interval of `lead`, which in wins stay within what a share can be."""
        even = 100 / self.rules.players
        share = even + self.lead
        if self.by == "win" and self.lead_ci95 > min(share, 100 - share):
            low, high = share_interval(np.add(self.wins, even) / 100)
            return 100 * low - even, 100 * high - even
        return self.lead - self.lead_ci95, self.lead + self.lead_ci95

    @property
    def mean_decisions(self) -> int:
        """Of the runs that finished."""
        return round(np.mean([each for each in self.decisions if each] or [0]))

    @property
    def margin(self) -> float:
        return float(np.mean(self.margins))

    @property
    def margin_ci95(self) -> float:
        """The half-width of its 95% interval, over the seeds."""
        return half_width(self.margins)

    def unlike(self, other: "Variant") -> str | None:
        """Why a gain over `other` would mean nothing, if it would."""
        if self.rules != other.rules:
            return "other rules"
        fewer, more = sorted([self.mean_decisions, other.mean_decisions])
        if self.budget == other.budget and 0 < fewer < more * (1 - _BUDGET_TOLERANCE):
            return "unequal decisions"
        return "the setting had no effect" if self.repeats(other) else None

    def repeats(self, other: "Variant") -> bool:
        """Whether it is another variant that ended with the same weights on every seed."""
        if self.name == other.name or self.margins != other.margins:
            return False
        weights = list(map(_weights, self.runs))
        return None not in weights and weights == list(map(_weights, other.runs))

    def gain_over(self, other: "Variant") -> tuple[float, float]:
        """The mean difference in `leads`, seed by seed, and the half-width of its interval."""
        if reason := self.unlike(other):
            raise KachufulError(f"{self.name} can't be compared with {other.name}: {reason}")
        gains = np.subtract(self.leads, other.leads)
        return float(gains.mean()), half_width(gains)


def _weights(run: Path) -> object:
    """Their hash; None if the checkpoint has been deleted."""
    path = locate(run / CHECKPOINT_NAME)
    return path and weight_answers(Checkpoint.load(path).part("model"))


def sweep(
    configs: _Source | Sequence[_Source],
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
    plans = list(itertools.islice(_plans(sources, vary or {}, alone), MAX_RUNS + 1))
    if not sources or len(plans) * count > MAX_RUNS:
        raise KachufulError(f"a sweep needs a config, and holds at most {MAX_RUNS:,} runs")
    # With its own values, as the overrides may be sound only beside those.
    first = load_config(sources[0], [*overrides, *plans[0][2]])
    if not (reference := reference or next(iter(first.evaluation.baselines), None)):
        raise KachufulError("the config has no evaluation.baselines, so name a reference")
    evaluation = first.evaluation.model_copy(update={"baselines": (as_text(reference),)})

    shared = {"seed": first.seed, "evaluation": evaluation}
    loaded = [
        (name, load_config(source, [*overrides, *changes]).model_copy(update=shared))
        for name, source, changes in plans
    ]
    variants = _obeyed(_distinct(loaded, parts))

    numbers = tuple(range(first.seed, first.seed + count))
    with warning_once():
        _require_same(variants, out, numbers)
        _train_all(variants, out, numbers, on_metrics, quiet)
        _require_same(variants, out, numbers)  # a part may have been replaced meanwhile
    by = "win" if any(each.config.plays_to_win for each in variants.values()) else "margin"
    return [_measured(name, each.config, by, numbers, out) for name, each in variants.items()]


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
        words = list(changes)
        if not changes or (len(sources) > 1 and not alone):
            words.insert(0, Path(source).stem.removeprefix(BUILT_IN))
        yield " ".join(words), source, changes


def _axis(key: str, values: Sequence[Any]) -> list[str]:
    if (section := as_name(key.partition(".")[0])) in ("seed", "evaluation"):
        raise KachufulError(f"{key}: can't be varied, since all variants share their `{section}`")
    if isinstance(values, str) or not isinstance(values, Sequence) or not values:
        raise KachufulError(f"{key}: needs a list of values to try")
    return [
        f"{key}={each if isinstance(each, str) else json.dumps(each)}"
        for each in map(as_text, values)
    ]


def _folder(out: str | Path, name: str, seed: int) -> Path:
    """A name that some file system might refuse or confuse is respelled, and given a hash."""
    plain = re.sub(r"[^a-z0-9_.=+,-]|^\.", "_", name.replace(" ", ","))[:100]
    if plain != name.replace(" ", ",") or "," in name:
        plain += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return expand(out) / plain / f"seed-{seed}"


def _distinct(configs: list[tuple[str, Config]], parts: Parts) -> dict[str, Start]:
    """How each variant begins, by its name. One that is the same as an earlier one is left out."""
    rewards = {config.reward for _, config in configs}
    if parts.reward and len(rewards) > 1 and "function" not in rewards:
        raise KachufulError(
            "reward= would replace the rewards that the variants differ in; "
            "give the one that is to have it `reward: function`"
        )
    starts: dict[str, Start] = {}
    for name, config in configs:
        gets_reward = config.reward == "function" or "function" not in rewards
        start = start_of(config, None, parts if gets_reward else replace(parts, reward=None))
        if any(start.config == earlier.config for earlier in starts.values()):
            continue
        if name in starts:
            raise KachufulError(f"two different configs are named {name}; rename one")
        starts[name] = replace(start, source=None)  # or the weights of all would be held
    return starts


def _obeyed(asked: dict[str, Start]) -> dict[str, Start]:
    """Each variant as it will be trained. A setting need take effect only in some of them."""
    used: dict[str, Config] = {}
    for name, start in asked.items():
        config = without_idle(start.config)
        if same := next((other for other in used if used[other] == config), None):
            reasons = idle_settings(start.config) | idle_settings(asked[same].config)
            idle, reason = next(iter(reasons.items()))
            raise KachufulError(
                f"{name}: would only repeat {same}; {idle} can't take effect, since {reason}"
            )
        used[name] = config

    for name, start in asked.items():
        config = used[name]
        for idle in idle_settings(start.config):
            section, field = idle.split(".")
            values = {getattr(getattr(each, section), field) for each in used.values()}
            if len(values) == 1:
                config = start.config  # no variant heeds it, so it is refused as in any run
        require_effect(config)
        uses_cuda(config)
        start.require_memory()
    return {name: replace(start, config=used[name]) for name, start in asked.items()}


def _require_same(variants: dict[str, Start], out: str | Path, seeds: tuple[int, ...]) -> None:
    """Try all that the variants name, and refuse a run that began under anything else."""
    for name, variant in variants.items():
        digest = start_of(variant.config, None, variant.parts).digest()
        for seed in seeds:
            folder = _folder(out, name, seed)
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
    variants: dict[str, Start],
    out: str | Path,
    seeds: tuple[int, ...],
    on_metrics: OnMetrics | None,
    quiet: bool,
) -> None:
    """Seed by seed, so that a sweep that is stopped early has tried every variant."""
    console = progress_console(quiet)
    runs = list(itertools.product(seeds, variants))
    for number, (seed, name) in enumerate(runs, 1):
        folder = _folder(out, name, seed)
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


def _measured(
    name: str, config: Config, by: str, seeds: tuple[int, ...], out: str | Path
) -> Variant:
    runs = tuple(_folder(out, name, seed) for seed in seeds)
    results = [read_result(folder) or _DIVERGED for folder in runs]
    rules = config.base_rules
    return Variant(
        name=name,
        reference=config.evaluation.baselines[0],
        seeds=seeds,
        runs=runs,
        margins=tuple(each.margin for each in results),
        curves=tuple(each.curve for each in results),
        wins=tuple(100 * (each.win_share - each.finished / rules.players) for each in results),
        decisions=tuple(each.decisions for each in results),
        budget=config.decisions,
        rules=rules,
        by=by,
    )
