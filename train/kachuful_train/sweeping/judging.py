"""Judging a sweep's finished runs: by their own results, or again in another way."""

import contextlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kachuful_agents import Bot, evaluate, exploitability, load_bot
from kachuful_agents.arena import MAX_DEALS
from kachuful_env import KachufulError, Rules
from kachuful_env.support import (
    as_name,
    choice,
    expand,
    locate,
    quoted,
    warning_once,
    whole_between,
)
from kachuful_train.config import Config, as_text, load_config
from kachuful_train.run import (
    BOT_NAME,
    CONFIG_NAME,
    RESULT_SEED,
    StoredResult,
    progress_console,
    read_result,
    tree_of,
)
from kachuful_train.sweeping.folder import Listing, read_listing
from kachuful_train.sweeping.variant import Variant

_MEASURES = ("margin", "win", "exploitability")
_DIVERGED = StoredResult(math.nan, math.nan, math.nan, 0, ())


@dataclass(frozen=True)
class _Terms:
    """How all variants are judged."""

    reference: str
    deals: int
    by: str
    mixed: bool


def judge(
    out: str | Path,
    *,
    reference: str | Path | None = None,
    by: str | None = None,
    mixed: bool | None = None,
    deals: int | None = None,
    overrides: Iterable[str] = (),
    quiet: bool = False,
) -> list[Variant]:
    """Judge a finished sweep again, with no training. What is left out stays as the sweep had it.

    Args:
        out: The sweep's folder, which is only read.
        reference: The bot to measure against.
        by: `margin`, `win`, or in a small game `exploitability`.
        mixed: Whether that is the exploitability of the probabilities, or of the likeliest move.
        deals: That each bot plays against the reference.
        overrides: Changes to each variant's rules, as `rules.key=value` or `rules=PRESET_OR_FILE`.
        quiet: Show no progress.
    """
    listing = read_listing(expand(out))
    configs = {name: load_config(listing.runs(name)[0] / CONFIG_NAME) for name in listing.folders}
    overrides = list(overrides)
    rules = {name: _changed_rules(config, overrides) for name, config in configs.items()}
    own = _own_terms(list(configs.values()))
    terms = _Terms(
        reference=as_text(reference) or own.reference,
        deals=own.deals if deals is None else whole_between("deals", deals, 2, MAX_DEALS),
        by=own.by if by is None else _read_measure(by),
        mixed=own.mixed if mixed is None else mixed,
    )
    if mixed is not None and terms.by != "exploitability":
        raise KachufulError("mixed and greedy are kinds of exploitability, so judge by that")
    if (reference or deals) and terms.by == "exploitability":
        raise KachufulError("exploitability takes no reference or deals, so judge by margin or win")

    plays_again = bool(reference or deals or overrides)
    is_same_exactly = (own.by, own.mixed) == (terms.by, terms.mixed) and not overrides
    solves_again = terms.by == "exploitability" and not is_same_exactly
    results = {run: read_result(run) for name in configs for run in listing.runs(name)}
    finished = {run: result for run, result in results.items() if result}
    _require_accounted_for(results, needs_bots=plays_again or solves_again)
    for each in rules.values() if solves_again else ():
        tree_of(each)  # so that a game which is too large is refused before any work

    console = progress_console(quiet or not (plays_again or solves_again))
    with contextlib.ExitStack() as stack, warning_once():
        opponent = stack.enter_context(load_bot(terms.reference)) if plays_again else None
        runs = [(name, run) for name in configs for run in listing.runs(name) if run in finished]
        for number, (name, run) in enumerate(runs, 1):
            console.print(f"judging {number} of {len(runs)}: {run}", highlight=False)
            finished[run] = _again(finished[run], run, rules[name], terms, opponent, solves_again)
    return [
        _variant(name, listing, configs[name], rules[name], terms, finished) for name in configs
    ]


def own_results(listing: Listing, configs: dict[str, Config]) -> list[Variant]:
    """The variants as their runs measured themselves. One with no result has diverged."""
    terms = _own_terms(list(configs.values()))
    runs = [run for name in configs for run in listing.runs(name)]
    finished = {run: result for run in runs if (result := read_result(run))}
    return [
        _variant(name, listing, config, config.base_rules, terms, finished)
        for name, config in configs.items()
    ]


def _own_terms(configs: list[Config]) -> _Terms:
    evaluation = configs[0].evaluation
    by = "win" if any(config.plays_to_win for config in configs) else "margin"
    if evaluation.exploitability != "none":
        by = "exploitability"
    mixed = evaluation.exploitability == "mixed"
    return _Terms(evaluation.baselines[0], evaluation.final_deals, by, mixed)


def _read_measure(by: str) -> str:
    try:
        return choice(by, _MEASURES)
    except KachufulError as error:
        raise KachufulError(f"by: {error}") from None


def _changed_rules(config: Config, overrides: list[str]) -> Rules:
    for override in overrides:
        if as_name(override.partition("=")[0].partition(".")[0]) != "rules":
            raise KachufulError(
                f"{quoted(override)}: only the rules can be changed here, as in rules.players=5"
            )
    return load_config({"rules": config.rules}, overrides).base_rules


def _require_accounted_for(results: dict[Path, StoredResult | None], needs_bots: bool) -> None:
    """A run that diverged has neither a result nor a bot. Any other must not pass for one."""
    for run, result in results.items():
        has_bot = locate(run / BOT_NAME)
        if has_bot and not result:
            raise KachufulError(
                f"{run}: has no result for its {BOT_NAME}; run the sweep's own command again"
            )
        if result and needs_bots and not has_bot:
            raise KachufulError(
                f"{run}: has lost its {BOT_NAME}; `kachuful export` writes it again"
            )


def _again(
    result: StoredResult, run: Path, rules: Rules, terms: _Terms, opponent: Bot | None, exact: bool
) -> StoredResult:
    """With new matches against any `opponent`, and if `exact` with a new exploitability."""
    bot = run / BOT_NAME
    if opponent:
        result = result.against(evaluate(bot, opponent, rules, deals=terms.deals, seed=RESULT_SEED))
    if exact:
        found = exploitability(bot, tree_of(rules), mixed=terms.mixed)
        result = result._replace(nash_conv=found.nash_conv, exploitability_curve=())
    return result


def _variant(
    name: str,
    listing: Listing,
    config: Config,
    rules: Rules,
    terms: _Terms,
    finished: dict[Path, StoredResult],
) -> Variant:
    results = [finished.get(run, _DIVERGED) for run in listing.runs(name)]
    is_exact = terms.by == "exploitability"
    return Variant(
        name=name,
        reference=terms.reference,
        seeds=listing.seeds,
        runs=listing.runs(name),
        margins=tuple(each.margin for each in results),
        curves=tuple(each.curve for each in results),
        curve_opponent=config.evaluation.baselines[0],
        wins=tuple(100 * (each.win_share - each.finished / rules.players) for each in results),
        decisions=tuple(each.decisions for each in results),
        budget=config.decisions,
        rules=rules,
        trained_rules=_trained_rules(config),
        deals=terms.deals,
        by=terms.by,
        nash_convs=tuple(each.nash_conv if is_exact else math.nan for each in results),
        exploitability_curves=tuple(
            each.exploitability_curve if is_exact else () for each in results
        ),
        mixed=terms.mixed,
    )


def _trained_rules(config: Config) -> Rules | None:
    stages = config.staged()
    rule_sets = {rules for stage in stages for rules in stage.rule_sets()[0]}
    if len(rule_sets) > 1 or any(any(stage.random_scorings()) for stage in stages):
        return None
    return rule_sets.pop()
