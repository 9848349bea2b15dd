"""Everything that a run can be told, each field documented where it is declared."""

import itertools
import math
from pathlib import Path
from typing import Annotated, Any, Protocol, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from kachuful_env import KachufulError, Rules, load_rules
from kachuful_env.support import Settings, Whole, as_list, as_name, check_version, one_of, tidy_keys

CONFIG_VERSION = 1
MAX_RULE_SETS = 4096

Share = Annotated[float, Field(ge=0, le=1)]
_Amount = Annotated[float, Field(ge=0, le=1000)]
_Weight = Annotated[float, Field(gt=0, le=1e9)]
Reward = Annotated[str, one_of("margin", "points", "win", "function")]
Width = Annotated[Whole, Field(ge=4, le=2048)]
_Fields = Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})]

GENTLE = {
    "learning_rate": {"start": 5e-5, "end": 0},
    "entropy": {"start": 0.006, "end": 0.006},
}
"""The defaults of `ppo` under `init`. Those for starting from nothing would undo a trained bot."""


def as_text(source: Any) -> Any:
    """A `Path` as text that can't be taken for a built-in name. Anything else is left as it is."""
    if not isinstance(source, Path):
        return source
    return f"./{source}" if str(source) == source.name else str(source)


_Source = Annotated[str, BeforeValidator(as_text)]
_Names = Annotated[tuple[_Source, ...], BeforeValidator(as_list)]


class Schedule(Settings):
    """A value that follows the share of the budget spent. A plain number is a constant."""

    start: _Amount
    end: _Amount
    hold: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of the budget spent at `start`, before moving in a line to `end`."""

    def at(self, progress: float) -> float:
        moved = min(max(progress - self.hold, 0.0) / (1 - self.hold), 1.0)
        return self.start + (self.end - self.start) * moved


def _constant(value: object) -> object:
    return {"start": value, "end": value} if isinstance(value, str | int | float) else value


def _by_name(value: object) -> object:
    return tidy_keys(value) if isinstance(value, dict) else value or {}


Scheduled = Annotated[Schedule, BeforeValidator(_constant)]


class MixEntry(Settings):
    """One kind of table in a mix."""

    weight: _Weight = 1.0
    """Its share of the hands, relative to the other entries'."""
    rules: _Fields = Field(default_factory=dict)
    """Fields that override the config's `rules`."""
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    """A list of values for each of some fields; every combination gets an equal share."""
    random_scoring: bool = False
    """Whether each update draws a new scoring for each of these rule sets."""


_PARSED: dict[str, list[Rules]] = {}
"""The rule sets of each entry, by its text. A run asks often, and a large mix has thousands."""


def _rule_sets_of(entry: MixEntry, base: dict[str, Any], source: str) -> list[Rules]:
    shared = base | tidy_keys(entry.rules)
    key = repr((shared, entry.vary))
    if key not in _PARSED:
        rows = itertools.product(*entry.vary.values())
        varied = (tidy_keys(dict(zip(entry.vary, row, strict=True))) for row in rows)
        _PARSED[key] = [Rules.parse(shared | fields, source) for fields in varied]
    return _PARSED[key]


class NetworkConfig(Settings):
    """The network and the critic."""

    play_width: Width = 12
    """Of each card played so far."""
    token_width: Width = 48
    """Of each card held, seat and move."""
    trunk_width: Width = 96
    """Of the summary of the position."""
    blocks: Annotated[Whole, Field(ge=0, le=32)] = 1
    """Residual blocks in the trunk."""
    card_layers: Annotated[Whole, Field(ge=0, le=8)] = 1
    """Further layers for each card held."""
    critic_width: Width = 48
    """Of each seat in the critic."""
    stakes: bool = False
    """Whether it predicts each move's outcome, and weighs that by the payoffs and standings."""
    least_chance: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    """It shuns a bid to which it gives less than this chance of being made. This needs `stakes`."""
    critic: Annotated[str, one_of("deal", "view")] = "deal"
    """What the critic sees: the hidden cards too, or only the mover's view."""
    centred: bool = True
    """Whether each linear layer takes a running mean off its input."""

    @model_validator(mode="after")
    def _predict_outcomes_from_the_deal(self) -> Self:
        if self.stakes and self.critic != "deal":
            raise KachufulError('stakes, and so "reward: win", need "network.critic: deal"')
        return self


class PpoConfig(Settings):
    """How the network learns."""

    hands: Annotated[Whole, Field(ge=2, le=200_000)] = 3072
    """Hands played for each update, by all workers together."""
    minibatches: Annotated[Whole, Field(ge=1, le=4096)] = 12
    """Optimizer steps in each pass over those hands."""
    epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
    """Passes."""
    sample_share: Annotated[float, Field(ge=0.1, le=1)] = 0.5
    """Of the decisions, drawn for each pass. Those with large gradients are likelier."""
    optimizer: Annotated[str, one_of("soap", "adam")] = "soap"
    advantage: Annotated[str, one_of("all_moves", "gae", "standardised_gae")] = "all_moves"
    """Of every candidate move, or by GAE of the move made."""
    learning_rate: Scheduled = Schedule(start=8e-3, end=0)
    entropy: Scheduled = Schedule(start=0.17, end=0.03)
    """The weight of the entropy bonus, against points in units of a small made bid."""
    bid_entropy: _Amount = 1.0
    """Its multiplier in bidding. With little entropy, raise this or high bids die out."""
    clip: Annotated[float, Field(gt=0, le=10)] = 0.3
    """How far a move's probability ratio may leave 1 and still be pushed on."""
    gae_lambda: Share = 0.6
    """The decay of the lambda-return over one round of the table."""
    outcome_weight: Share = 0.7
    """How much that return corrects the critic's value of the move made: 0 trusts the critic."""
    weight_decay: _Amount = 0.0
    max_gradient_norm: Annotated[float, Field(gt=0, le=1e9)] = 1.0
    playouts: Annotated[Whole, Field(ge=0, le=1000)] = 6
    """Quick playouts of the real deal that the critic is shown for each candidate move."""
    loss_weights: Annotated[dict[str, Scheduled], BeforeValidator(_by_name)] = Field(default={})
    """Of the losses given to `train`, by name. One that is left out weighs 1."""

    @classmethod
    def _expand(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return _over({name: cls.model_fields[name].default for name in fields}, fields)


def _over(base: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """`fields` over `base`. A schedule that is given in part keeps the rest of the base's."""
    merged = base | fields
    for name, given in fields.items():
        below = base.get(name)
        if isinstance(given, dict) and isinstance(below, Schedule):
            merged[name] = below.to_dict() | tidy_keys(given)
        elif isinstance(given, dict) and isinstance(below, dict):
            merged[name] = _over(below, tidy_keys(given))
    return merged


class OpponentsConfig(Settings):
    """Tables at which the learner holds one seat against copies of another player."""

    bots: _Names = ()
    """Bots, named as on the command line; one is drawn for each such table."""
    bot_share: Share = 0.0
    """The share of tables given to `bots`."""
    snapshot_share: Share = 0.0
    """The share given to past versions of the learner."""
    snapshot_every: Annotated[Whole, Field(ge=1)] = 1_000_000
    """Decisions between snapshots."""
    snapshots: Annotated[Whole, Field(ge=1, le=64)] = 4
    """How many of the latest are kept."""

    @model_validator(mode="after")
    def _fit_the_tables(self) -> Self:
        if self.bot_share + self.snapshot_share > 1 + 1e-9:
            raise KachufulError("bot_share and snapshot_share add up to more than 1")
        if bool(self.bots) != bool(self.bot_share):
            raise KachufulError("bots and a bot_share above 0 go together; give both or neither")
        return self


class EvaluationConfig(Settings):
    """How the learner is measured, under the config's `rules`."""

    baselines: _Names = ("heuristic",)
    every: Annotated[Whole, Field(ge=1)] = 1_000_000
    """Decisions between the points of the learning curve, which also has one at each end."""
    early_points: Annotated[Whole, Field(ge=0, le=30)] = 0
    """Further points before the first of those, each at a third of the decisions of the next."""
    deals: Annotated[Whole, Field(ge=2, le=1_000_000)] = 200
    """For each point."""
    final_deals: Annotated[Whole, Field(ge=2, le=1_000_000)] = 1000
    """For the result, which uses the exported file and other deals."""
    exploitability: Annotated[str, one_of("none", "greedy", "mixed")] = "none"
    """Whether to work it out exactly: of the likeliest move, or of the probabilities."""

    @property
    def early_decisions(self) -> list[int]:
        """Where the early points are due."""
        return [self.every // 3**steps for steps in range(1, self.early_points + 1)]


class _Opponents(Protocol):
    bots: tuple[str, ...]


class RunConfig(Protocol):
    """What the config of any trainer has."""

    seed: int
    decisions: int
    evaluation: EvaluationConfig

    @property
    def opponents(self) -> _Opponents: ...

    @property
    def base_rules(self) -> Rules: ...

    def to_dict(self) -> dict[str, Any]: ...


class Stage(Settings):
    """A stretch of a run, over which its schedules run from start to end."""

    weight: _Weight = 1.0
    """Its share of the decisions, relative to the other stages'."""
    reward: Reward | None = None
    mix: tuple[MixEntry, ...] | None = None
    ppo: _Fields = Field(default_factory=dict)
    """These three override the config's."""


class Config(Settings):
    """A training run."""

    version: Annotated[int, BeforeValidator(lambda v: check_version(v, CONFIG_VERSION))] = 1
    """Of this format."""
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] = 0
    decisions: Annotated[Whole, Field(ge=1, le=10**15)] = 10_000_000
    """The budget: unforced decisions that the learner makes and learns from."""
    workers: Annotated[Whole, Field(ge=0, le=1024)] = 0
    """Processes that each play their own tables; 0 or `auto` is one for each core or GPU."""
    device: Annotated[str, one_of("auto", "cpu", "cuda")] = "auto"
    init: _Source | None = None
    """Weights to start from: `champion`, `reference`, a run's folder or a checkpoint.

    They bring their `network` and `reward`, and the schedules of `ppo` are then gentle by default.
    """
    reward: Reward = "margin"
    """What a seat earns from a hand; `function` stands for the one given to `train`."""
    checkpoint_every: Annotated[Whole, Field(ge=1)] = 1_000_000
    """Decisions between checkpoints."""
    keep_every: Annotated[Whole, Field(ge=0)] = 0
    """Decisions between the checkpoints that are kept beside the latest; 0 keeps none."""
    rules: _Fields = Field(default_factory=dict)
    """The rules to train on, or with a `mix` the base of its entries."""
    mix: tuple[MixEntry, ...] = ()
    network: NetworkConfig = NetworkConfig()
    ppo: PpoConfig = PpoConfig()
    opponents: OpponentsConfig = OpponentsConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    stages: Annotated[tuple[Stage, ...], Field(max_length=64)] = ()

    @property
    def base_rules(self) -> Rules:
        return load_rules(self.rules)

    @property
    def plays_to_win(self) -> bool:
        """Whether the bot that the run ends with heeds the standings."""
        return self.staged()[-1].reward == "win"

    def with_network(self, network: NetworkConfig) -> Self:
        """With another network's fields for those that this config leaves out."""
        joined = network.to_dict() | self.network.model_dump(exclude_unset=True)
        return self.model_copy(update={"network": NetworkConfig.parse(joined)})

    def random_scorings(self) -> list[bool]:
        """For each of `rule_sets`, whether its scoring is drawn afresh."""
        entries = self.mix or [MixEntry()]
        return [e.random_scoring for e in entries for _ in itertools.product(*e.vary.values())]

    def staged(self) -> list[Self]:
        """The config as it holds in each stage."""
        configs = []
        for index, stage in enumerate(self.stages or [Stage()]):
            fields = _over(dict(self.ppo), tidy_keys(stage.ppo))
            ppo = PpoConfig.parse(fields, f"stages.{index}.ppo")
            own = {"reward": stage.reward or self.reward, "mix": stage.mix or self.mix, "ppo": ppo}
            configs.append(self.model_copy(update=own))
        return configs

    def stage_at(self, decisions: int) -> tuple[int, float]:
        """The stage that a run is in after so many decisions, and the share of it that is spent."""
        weights = [stage.weight for stage in self.stages] or [1.0]
        index = 0
        spent = sum(weights) * decisions / self.decisions
        while index + 1 < len(weights) and spent >= weights[index]:
            spent -= weights[index]
            index += 1
        return index, spent / weights[index]

    def rule_sets(self) -> tuple[list[Rules], list[float]]:
        """Every rule set of the mix, and its share of the hands."""
        rule_sets: list[Rules] = []
        weights: list[float] = []
        for index, entry in enumerate(self.mix or [MixEntry()]):
            count = math.prod(map(len, entry.vary.values()))
            if not 0 < count <= MAX_RULE_SETS - len(rule_sets):
                raise KachufulError(f"mix.{index}.vary: a mix holds 1 to {MAX_RULE_SETS} rule sets")
            rule_sets += _rule_sets_of(entry, self.rules, f"mix.{index}")
            weights += [entry.weight / count] * count
        total = sum(weights)
        return rule_sets, [weight / total for weight in weights]

    @classmethod
    def _expand(cls, fields: dict[str, Any]) -> dict[str, Any]:
        given = fields.get("ppo") or {}
        if isinstance(given, PpoConfig):
            given = given.model_dump(exclude_unset=True)
        if fields.get("init") is None or not isinstance(given, dict):
            return fields
        gentle = {name: Schedule.parse(schedule) for name, schedule in GENTLE.items()}
        return fields | {"ppo": _over(gentle, tidy_keys(given))}

    @model_validator(mode="before")
    @classmethod
    def _point_to_the_rules(cls, data: object) -> object:
        for name in tidy_keys(data) if isinstance(data, dict) else ():
            if name in Rules.model_fields and name not in cls.model_fields:
                raise KachufulError(f'"{name}" is a rule; did you mean "rules.{name}"?')
        return data

    @field_validator("workers", mode="before")
    @classmethod
    def _read_auto(cls, value: object) -> object:
        return 0 if isinstance(value, str) and value.strip().lower() == "auto" else value

    @field_validator("device", mode="before")
    @classmethod
    def _point_to_cuda(cls, value: object) -> object:
        if as_name(str(value)) == "gpu":  # the nearest name would be "cpu"
            raise KachufulError('"gpu" is unknown; a GPU is "cuda"')
        return value

    @field_validator("rules", mode="before")
    @classmethod
    def _read_rules(cls, value: Any) -> dict[str, Any]:
        """Keep the fields that were given, so that a mix's preset can still fill in the rest."""
        rules = load_rules(value)
        given = tidy_keys(value) if isinstance(value, dict) else rules.model_fields_set
        return {name: field for name, field in rules.to_dict().items() if name in given}

    @model_validator(mode="after")
    def _check_the_mix(self) -> Self:
        for stage in self.staged():
            stage.rule_sets()
            if stage.ppo.optimizer != self.ppo.optimizer:
                raise KachufulError("stages: no stage may change ppo.optimizer")
        if any(stage.reward == "win" for stage in self.staged()):
            given = self.network.model_dump(exclude_unset=True)
            network = NetworkConfig.parse(given | {"stakes": True})
            return self.model_copy(update={"network": network})
        return self
