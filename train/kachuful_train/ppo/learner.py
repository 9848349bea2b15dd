"""One worker's copy of all that a run learns and remembers."""

import copy
import itertools
import math
import time

import numpy as np
import torch

from kachuful_agents import evaluate, load_bot
from kachuful_env import BatchEnv, KachufulError
from kachuful_train.config import Config
from kachuful_train.distributed import Team
from kachuful_train.models import Model, ModelBot, NetworkFactory, freeze_centres
from kachuful_train.ppo import update as ppo
from kachuful_train.ppo.league import League
from kachuful_train.ppo.optimizer import Soap
from kachuful_train.ppo.rollout import play_hands
from kachuful_train.run import Checkpoint, Standing, prefixed

CURVE_SEED = 1_000_003
"""The learning curve has deals of its own, apart from any seed that people would pick."""


class Learner:
    """Plays hands and learns from them, in step with the rest of its team."""

    def __init__(self, config: Config, team: Team, network: NetworkFactory | None = None) -> None:
        self.config, self.team = config, team
        self.standing = Standing(workers=team.size)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            self.model = Model(config.network, network).to(team.device)
        if config.init is not None:
            freeze_centres(self.model)
        self.optimizer = Soap(self.model.named_parameters(), config.ppo.weight_decay)
        self.league = League(config.opponents)
        self._rule_sets, self._shares = config.rule_sets()
        self._before = 0

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return self.standing.decisions / self.config.decisions

    def update(self) -> dict[str, float]:
        """Play one batch of hands and learn from it. Returns the team's metrics."""
        config, standing, started = self.config, self.standing, time.perf_counter()
        rng = np.random.default_rng([config.seed, standing.updates, self.team.rank])
        torch.manual_seed(int(rng.integers(2**62)))  # for a network with dropout or the like
        drawn = rng.choice(len(self._shares), self.team.share_of(config.ppo.hands), p=self._shares)
        rules = [self._rule_sets[index] for index in np.sort(drawn)]
        env = BatchEnv(rules, seed=int(rng.integers(2**62)), episode="hand", skip_forced=True)
        experience = play_hands(env, self.model, self.league, config, rng)
        played = time.perf_counter()
        metrics = ppo.update(
            self.model, self.optimizer, experience, config.ppo, self.progress, self.team, rng
        )
        metrics |= {
            "bids_made": experience.bids_made,
            "playing_share": (played - started) / (time.perf_counter() - started),
        }
        count, *sums = self.team.sum([len(experience.players), *metrics.values()])
        metrics = {name: total / self.team.size for name, total in zip(metrics, sums, strict=True)}
        metrics |= {
            "learning_rate": config.ppo.learning_rate.at(self.progress),
            "entropy_weight": config.ppo.entropy.at(self.progress),
            "decisions_per_second": count / (time.perf_counter() - started),
        }
        self._before, standing.decisions = standing.decisions, standing.decisions + int(count)
        standing.updates += 1
        if self.has_passed(config.opponents.snapshot_every):
            self.league.add_snapshot(self.model)
        return metrics

    def has_passed(self, every: int) -> bool:
        """Whether the latest update took the decisions past a multiple of `every`."""
        return self.standing.decisions // every > self._before // every

    def measure(self, opponent: str) -> tuple[float, float]:
        """The margin against a baseline and its interval, each worker playing part of the deals."""
        deals = max(self.team.share_of(self.config.evaluation.deals), 2)
        seed = CURVE_SEED + self.team.rank
        with load_bot(opponent) as bot:
            own = evaluate(
                ModelBot(self.model), bot, self.config.base_rules, deals=deals, seed=seed
            )
        margin, variance = self.team.sum([own.margin, own.margin_ci95**2])
        return margin / self.team.size, math.sqrt(variance) / self.team.size

    def checkpoint(self) -> Checkpoint:
        tensors = prefixed("model", self.model.state_dict())
        if not all(weight.isfinite().all() for weight in tensors.values()):
            raise FloatingPointError("a weight")
        tensors |= prefixed("optimizer", self.optimizer.state)
        for index, snapshot in enumerate(self.league.snapshots):
            tensors |= prefixed(f"snapshot{index}", snapshot.state_dict())
        return Checkpoint(self.config, self.standing, tensors)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take up a run where `checkpoint` left it, or if it is of weights alone, start on them."""
        checkpoint.load_into(self.model)
        if not (state := checkpoint.part("optimizer")):
            return
        if state.keys() != self.optimizer.state.keys():
            raise KachufulError("the checkpoint's optimizer state does not fit its network")
        for name, value in state.items():
            self.optimizer.state[name].copy_(value)
        self.standing = copy.deepcopy(checkpoint.standing)
        self.standing.workers = self.team.size
        for index in itertools.takewhile(
            lambda i: checkpoint.part(f"snapshot{i}"), itertools.count()
        ):
            self.league.snapshots.append(copy.deepcopy(self.model))
            checkpoint.load_into(self.league.snapshots[-1], f"snapshot{index}")
