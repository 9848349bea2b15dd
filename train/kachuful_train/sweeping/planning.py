"""The variants that a sweep is asked for, each checked before any work."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kachuful_env import KachufulError
from kachuful_env.support import BUILT_IN, as_name
from kachuful_train.config import Config, as_text, idle_settings, require_effect, without_idle
from kachuful_train.distributed import uses_cuda
from kachuful_train.ppo import Parts
from kachuful_train.run import Start, require_small_game, start_of

Source = str | Path


def plans_of(
    sources: list[Source], vary: Mapping[str, Sequence[Any]], alone: bool
) -> Iterator[tuple[str, Source, Sequence[str]]]:
    """Each variant's name, its config and its own overrides."""
    axes = [_axis(key, choices) for key, choices in vary.items()]
    if alone:
        plain: list[tuple[Source, Sequence[str]]] = [(source, ()) for source in sources]
        changed = [(sources[0], (change,)) for axis in axes for change in axis if sources]
        pairs: Iterable[tuple[Source, Sequence[str]]] = [*plain[:1], *changed, *plain[1:]]
    else:
        pairs = ((source, each) for source in sources for each in itertools.product(*axes))
    for source, changes in pairs:
        words = list(changes)
        if not changes or (len(sources) > 1 and not alone):
            words.insert(0, Path(source).stem.removeprefix(BUILT_IN))
        yield " ".join(words), source, changes


def _axis(key: str, choices: Sequence[Any]) -> list[str]:
    if (section := as_name(key.partition(".")[0])) in ("seed", "evaluation"):
        raise KachufulError(f"{key}: can't be varied, since all variants share their `{section}`")
    if isinstance(choices, str) or not isinstance(choices, Sequence) or not choices:
        raise KachufulError(f"{key}: needs a list of values to try")
    return [
        f"{key}={each if isinstance(each, str) else json.dumps(each)}"
        for each in map(as_text, choices)
    ]


def checked_starts(configs: list[tuple[str, Config]], parts: Parts) -> dict[str, Start]:
    """How each variant will begin, by its name."""
    return _obeyed(_distinct(configs, parts))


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
            choices = {getattr(getattr(each, section), field) for each in used.values()}
            if len(choices) == 1:
                config = start.config  # no variant heeds it, so it is refused as in any run
        require_effect(config)
        uses_cuda(config)
        start.require_memory()
        require_small_game(config)
    return {name: replace(start, config=used[name]) for name, start in asked.items()}
