"""Settings that can't take effect, and so would pass for a finding that they make no difference."""

import json
import math
from typing import Any

from kachuful_env import KachufulError
from kachuful_train.config.fields import Config
from kachuful_train.config.reading import load_config


def require_effect(config: Config) -> None:
    """Refuse a new run that could not obey all of its config."""
    for name, reason in idle_settings(config).items():
        raise KachufulError(
            f"{name}: can't take effect, since {reason}; "
            f"change that, or leave it at {_value(Config(), name)}"
        )
    _require_room_for_stages(config)


def idle_settings(config: Config) -> dict[str, str]:
    """Why each setting that differs from its default can't take effect, by its name."""
    defaults = Config()
    idle = {}
    by_stage = [(stage, _unused(stage)) for stage in config.staged()]
    for name, reason in (each for _, unused in by_stage for each in unused.items()):
        changed = [u for stage, u in by_stage if _value(stage, name) != _value(defaults, name)]
        if changed and all(name in unused for unused in changed):
            idle[name] = reason
    return idle


def without_idle(config: Config) -> Config:
    """The same run, with the default for each setting that can't take effect."""
    resets = [f"{name}={json.dumps(_value(Config(), name))}" for name in idle_settings(config)]
    return load_config(config.to_dict(), resets)


def _unused(stage: Config) -> dict[str, str]:
    """The fields that one stage never reads, and why."""
    ppo = stage.ppo
    opponents = stage.opponents
    unused = {}
    if stage.network.critic == "view":
        unused["ppo.playouts"] = "network.critic: view is shown no playouts"
    if stage.network.critic == "view" and stage.init is None:
        unused["network.critic_width"] = "network.critic: view has the widths of the policy"
    if not stage.network.stakes:
        unused["network.least_chance"] = "without network.stakes no chance is predicted"
    if ppo.advantage != "all_moves":
        unused["ppo.outcome_weight"] = f"ppo.advantage: {ppo.advantage} takes the whole return"
    if ppo.epochs == ppo.minibatches == 1:
        unused["ppo.clip"] = "with one epoch of one minibatch every ratio is 1"
    if ppo.entropy.start == ppo.entropy.end == 0:
        unused["ppo.bid_entropy"] = "ppo.entropy is 0"

    # A snapshot is taken when an update ends, which may be that much later than it was due.
    first = opponents.snapshot_every + _update_size(stage)
    if not opponents.snapshot_share:
        reason = "opponents.snapshot_share is 0"
        unused |= dict.fromkeys(["opponents.snapshot_every", "opponents.snapshots"], reason)
    elif first >= stage.decisions:
        reason = (
            f"the run ends at {stage.decisions:,} decisions, and opponents.snapshot_every "
            f"and one update put its first snapshot as late as {first:,}"
        )
        names = ["opponents.snapshot_share", "opponents.snapshot_every", "opponents.snapshots"]
        unused |= dict.fromkeys(names, reason)
    return unused


def _require_room_for_stages(config: Config) -> None:
    """An update that begins in one stage must not reach past the whole of the next."""
    total = sum(stage.weight for stage in config.stages)
    for index, before in enumerate(config.staged()[:-1], 1):
        share = config.stages[index].weight / total
        if share * config.decisions < (size := _update_size(before)):
            raise KachufulError(
                f"stages.{index}: has {int(share * config.decisions):,} decisions, so an update of "
                f"up to {size:,} could skip it; raise its weight, lower ppo.hands, "
                f"or raise decisions to {math.ceil(size / share):,}"
            )


def _update_size(stage: Config) -> int:
    """The decisions of an update in which no move is forced but each seat's last card."""
    per_hand = 0.0
    for rules, share in zip(*stage.rule_sets(), strict=True):
        learners = rules.players - stage.opponents.bot_share * (rules.players - 1)
        per_hand += share * learners * sum(rules.hand_sizes) / len(rules.hand_sizes)
    return math.ceil(stage.ppo.hands * per_hand)


def _value(config: Config, name: str) -> Any:
    section, field = name.split(".")
    return getattr(getattr(config, section), field)
