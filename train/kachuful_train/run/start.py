"""What a run begins from: its config with all that `init` decides, the weights, and the digest."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import locate, quoted
from kachuful_train.config import Config, load_config
from kachuful_train.run.checkpoint import CHECKPOINT_NAME, Checkpoint
from kachuful_train.run.digest import Digest, bot_probes, reward_answers, weight_answers


@dataclass(frozen=True)
class Start:
    """A run as it will be trained."""

    config: Config
    source: Checkpoint | None
    """The weights of `init`. A run that has its own checkpoint can do without them."""
    reward: RewardFunction | None

    def digest(self) -> Digest:
        """Try every part that the config names. Any other part that a user supplies joins here."""
        config, source, reward = self.config, self.source, self.reward
        rule_sets = [rules for stage in config.staged() for rules in stage.rule_sets()[0]]
        probes = bot_probes("opponent", config.opponents.bots, rule_sets[0])
        probes |= bot_probes("baseline", config.evaluation.baselines, config.base_rules)
        if source:
            probes["`init`"] = lambda: weight_answers(source.tensors)
        if reward:
            probes["reward function"] = lambda: reward_answers(reward, rule_sets)
        return Digest(probes)

    def require_reward_of_one_hand(self) -> None:
        """Training hands are played alone, so there are no totals to give a function."""
        if (reward := self.reward) is None:
            return

        def answers(function: RewardFunction) -> object:
            return reward_answers(function, self.config.staged()[0].rule_sets()[0])

        real = answers(reward)
        alone = answers(lambda bids, tricks, points, _: reward(bids, tricks, points, points.copy()))
        if real != alone and real == answers(reward):
            raise KachufulError(
                "reward: the function heeds `totals`, but the trainer plays each hand alone; use "
                "`points` for the hand's, or reward: win to play for the standings"
            )


def start_of(config: Config, resumed: Path | None, reward: RewardFunction | None = None) -> Start:
    """For a new run, or for the one in the folder `resumed`."""
    source = None
    if config.init is not None and resumed and locate(resumed / CHECKPOINT_NAME):
        own = Checkpoint.load(resumed).config
        with contextlib.suppress(KachufulError):
            source = Checkpoint.load(config.init).weights_only()
        config = _inherit(config, own)
    elif config.init is not None:
        source = Checkpoint.load(config.init).weights_only()
        _require_same_network(config, source.config)
        config = _inherit(config, source.stages[-1])
    return Start(_with_reward(config, reward), source, reward)


def _inherit(config: Config, parent: Config) -> Config:
    """Take the network and the reward from `parent`, where `config` leaves them out."""
    if "reward" not in config.model_fields_set:
        config = config.model_copy(update={"reward": parent.reward})
    return config.with_network(parent.network)


def _require_same_network(config: Config, source: Config) -> None:
    for name, asked in config.network.model_dump(exclude_unset=True).items():
        found = getattr(source.network, name)
        can_be_added = name == "stakes" and asked
        if asked != found and not can_be_added:
            raise KachufulError(
                f"network.{name}: can't be {quoted(asked)}, since the weights of "
                f"init={config.init} have {quoted(found)}; leave out the one or the other"
            )


def _with_reward(config: Config, reward: RewardFunction | None) -> Config:
    """The config says that there is a function, so that the run is never resumed without it."""
    if callable(reward):
        return load_config(config.to_dict(), ["reward=function"])
    if reward is not None:
        raise KachufulError(f"reward= takes a function; {quoted(reward)} goes in the config")
    if any(stage.reward == "function" for stage in config.staged()):
        raise KachufulError("reward: function needs that function; pass it as `reward=` in Python")
    return config
