"""Everything that an SB3 run can be told, each field documented where it is declared."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.support import Settings, Whole, as_list, as_name, check_version, one_of, unknown
from kachuful_train.config import EvaluationConfig, Schedule, Scheduled, Share, Width, read_config

SB3_CONFIG_VERSION = 1
MAX_ROLLOUT = 1_000_000
"""Decisions between updates. SB3 keeps a whole observation for each."""

_POLICIES = ("CardPolicy", "MlpPolicy")


def _read_policy(value: object) -> str:
    """Spelt as SB3 spells it, however it was typed."""
    for name in _POLICIES:
        if isinstance(value, str) and as_name(value).replace("_", "") == name.lower():
            return name
    raise KachufulError(unknown(value, _POLICIES))


class Sb3NetworkConfig(Settings):
    """The sizes of the network."""

    card_width: Width = 48
    """Of each card held."""
    trunk_width: Width = 96
    """Of the summary of the position."""


class Sb3PpoConfig(Settings):
    """MaskablePPO's arguments, by its own names."""

    n_envs: Annotated[Whole, Field(ge=2, le=100_000)] = 2048
    """Tables."""
    n_steps: Annotated[Whole, Field(ge=1)] = 8
    """Decisions at each table between updates."""
    batch_size: Annotated[Whole, Field(ge=2)] = 1024
    n_epochs: Annotated[Whole, Field(ge=1, le=100)] = 2
    learning_rate: Scheduled = Schedule(start=3e-3, end=0)
    ent_coef: Scheduled = Schedule(start=0.1, end=0.01)
    """High at first, so that high bids live until play can make them."""
    gae_lambda: Share = 0.7
    clip_range: Annotated[float, Field(gt=0, le=10)] = 0.2
    vf_coef: Annotated[float, Field(ge=0, le=1000)] = 0.5
    max_grad_norm: Annotated[float, Field(gt=0, le=1e9)] = 1.0

    @model_validator(mode="after")
    def _fit_in_memory(self) -> Self:
        if self.n_envs * self.n_steps > MAX_ROLLOUT:
            raise KachufulError(f"n_envs times n_steps must be at most {MAX_ROLLOUT:,}")
        if self.n_envs * self.n_steps % self.batch_size == 1:
            raise KachufulError("batch_size leaves a last batch of one decision; change it")
        return self


class Sb3OpponentsConfig(Settings):
    """Who holds the other seats: fixed bots at first, then past versions of the learner too."""

    bots: Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)] = ("heuristic",)
    """Named as on the command line."""
    snapshots_from: Share = 0.5
    """The share of the budget spent before the first snapshot."""
    snapshot_share: Share = 0.5
    """The share of the other seats that snapshots hold from then on."""
    snapshot_every: Annotated[Whole, Field(ge=1)] = 500_000
    """Decisions between snapshots."""
    snapshots: Annotated[Whole, Field(ge=1, le=64)] = 2
    """How many of the latest are kept."""


class Sb3Config(Settings):
    """A run of MaskablePPO."""

    version: Annotated[int, BeforeValidator(lambda v: check_version(v, SB3_CONFIG_VERSION))] = 1
    """Of this format."""
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0
    decisions: Annotated[Whole, Field(ge=1, le=10**15)] = 4_000_000
    """The budget: unforced decisions that the learner makes and learns from."""
    reward: Annotated[str, one_of("margin", "points")] = "margin"
    """What the learner earns from a hand."""
    rules: Rules = Rules()
    """The one rule set that is trained on."""
    checkpoint_every: Annotated[Whole, Field(ge=1)] = 250_000
    """Decisions between checkpoints."""
    policy: Annotated[str, BeforeValidator(_read_policy)] = "CardPolicy"
    """Ours, or SB3's stock `MlpPolicy`, to which `network` does not apply."""
    network: Sb3NetworkConfig = Sb3NetworkConfig()
    ppo: Sb3PpoConfig = Sb3PpoConfig()
    opponents: Sb3OpponentsConfig = Sb3OpponentsConfig()
    evaluation: EvaluationConfig = EvaluationConfig()

    @property
    def base_rules(self) -> Rules:
        return self.rules

    @field_validator("rules", mode="before")
    @classmethod
    def _read_rules(cls, value: Any) -> Rules:
        return load_rules(value)


def load_sb3_config(
    source: str | Path | Mapping[str, Any], overrides: Iterable[str] = ()
) -> Sb3Config:
    """Read and validate a config: a file, the shipped one by name (`sb3`), or a mapping."""
    label = "config" if isinstance(source, Mapping) else Path(source).name
    return Sb3Config.parse(read_config(source, overrides), label)
