"""What a run begins from: its config with all that `init` decides, the weights, and the digest."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import locate, quoted
from kachuful_train.config import Config, NetworkConfig, Schedule, load_config
from kachuful_train.models import Model
from kachuful_train.ppo import Parts
from kachuful_train.run.checkpoint import CHECKPOINT_NAME, Checkpoint, Progress
from kachuful_train.run.digest import Digest, bot_probes, reward_answers, seeded, weight_answers
from kachuful_train.run.memory import require_memory
from kachuful_train.run.probing import part_probes


@dataclass(frozen=True)
class Start:
    """A run as it will be trained."""

    config: Config
    source: Checkpoint | None
    """The weights of `init`. A run that has its own checkpoint can do without them."""
    parts: Parts

    def digest(self) -> Digest:
        """Try every part that the config names, or that the user has given."""
        config = self.config
        rule_sets = [rules for stage in config.staged() for rules in stage.rule_sets()[0]]
        probes = bot_probes("opponent", config.opponents.bots, rule_sets[0])
        probes |= bot_probes("baseline", config.evaluation.baselines, config.base_rules)
        if source := self.source:
            probes["`init`"] = lambda: weight_answers(source.tensors)
        if reward := self.parts.reward:
            probes["reward function"] = lambda: reward_answers(reward, rule_sets)
        return Digest(probes | part_probes(config, self.parts, rule_sets))

    def first_checkpoint(self) -> Checkpoint:
        """What a new run begins with. Without `init` it has no weights: the seed gives them."""
        config = self.config
        if self.source is None:
            return Checkpoint(config, Progress(), {})
        model = Model.seeded(config.seed, config.network, self.parts.network, config.plays_to_win)
        model.start_from(self.source.part("model"))
        return Checkpoint.of(config, Progress(inherited=self.source.progress.total), model)

    def first_bot(self, first: Checkpoint) -> Checkpoint | None:
        """The bot that a run begins as: that of `init`, or a user's network on its weights."""
        source = self.source
        if source is None or self.parts.network is None:
            return source
        # Under the new run's rules, since the network need not be able to play the old one's.
        goal = {"reward": source.stages[-1].reward, "stages": ()}
        return replace(first, config=self.config.model_copy(update=goal))

    def require_memory(self) -> None:
        """The sizes in the config need not be those of a network of the user's own."""
        sizes = NetworkConfig() if self.parts.network else self.config.network
        require_memory(self.config.model_copy(update={"network": sizes}))

    def require_reward_of_one_hand(self) -> None:
        """Training hands are played alone, so there are no totals to give a function."""
        reward = self.parts.reward
        if reward is None:
            return

        def answers(function: RewardFunction) -> object:
            return seeded(lambda: reward_answers(function, self.config.staged()[0].rule_sets()[0]))

        real = answers(reward)
        alone = answers(lambda bids, tricks, points, _: reward(bids, tricks, points, points.copy()))
        if real != alone and real == answers(reward):
            raise KachufulError(
                "reward: the function heeds `totals`, but the trainer plays each hand alone; use "
                "`points` for the hand's, or reward: win to play for the standings"
            )


def start_of(config: Config, resumed: Path | None, parts: Parts) -> Start:
    """For a new run, or for the one in the folder `resumed`."""
    source = None
    if config.init is not None and resumed and locate(resumed / CHECKPOINT_NAME):
        own = Checkpoint.load(resumed).config
        with contextlib.suppress(KachufulError):
            source = Checkpoint.load(config.init).weights_only()
        config = _inherit(config, own)
    elif config.init is not None:
        source = Checkpoint.load(config.init).weights_only()
        source.require_network(parts.network)
        _require_same_network(config, source.config)
        config = _inherit(config, source.stages[-1])
    config = _with_reward(config, parts.reward)
    return Start(_with_losses(config, parts), source, parts)


def _inherit(config: Config, parent: Config) -> Config:
    """Take the network and the reward from `parent`, where `config` leaves them out."""
    if "reward" not in config.model_fields_set:
        config = config.model_copy(update={"reward": parent.reward})
    return config.with_network(parent.network)


def _require_same_network(config: Config, source: Config) -> None:
    for name, asked in config.network.model_dump(exclude_unset=True).items():
        found = getattr(source.network, name)
        can_be_added = name in ("stakes", "least_chance") and not found
        if asked != found and not can_be_added:
            raise KachufulError(
                f"network.{name}: can't be {quoted(asked)}, since the weights of "
                f"init={config.init} have {quoted(found)}; leave out the one or the other"
            )


def _with_reward(config: Config, reward: RewardFunction | None) -> Config:
    """The config says that there is a function, so that the run is never resumed without it."""
    if reward is not None:
        return load_config(config.to_dict(), ["reward=function"])
    if any(stage.reward == "function" for stage in config.staged()):
        raise KachufulError("reward: function needs that function; pass it as `reward=` in Python")
    return config


def _with_losses(config: Config, parts: Parts) -> Config:
    """The config has a weight for each loss, so that the run is never resumed with others."""
    for stage in config.staged():
        for name in stage.ppo.loss_weights.keys() - parts.losses.keys():
            raise KachufulError(
                f"ppo.loss_weights.{name}: there is no such loss; pass it in `losses=` in Python"
            )
    weights = dict.fromkeys(parts.losses, Schedule(start=1, end=1)) | config.ppo.loss_weights
    return config.model_copy(
        update={"ppo": config.ppo.model_copy(update={"loss_weights": weights})}
    )
