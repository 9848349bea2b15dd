"""Our own learner: each update plays a batch of hands, and takes PPO steps on them."""

import copy
import time
from pathlib import Path

import numpy as np
import torch

from kachuful_agents import Bot
from kachuful_agents.bots import League
from kachuful_env import BatchEnv, Rules, load_rules
from kachuful_train.config import Config, random_scoring
from kachuful_train.distributed import World
from kachuful_train.features import draw_standings
from kachuful_train.models import Model, ModelBot, freeze_centres
from kachuful_train.ppo import OPTIMIZERS, Parts, play_hands, update_model
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint, Learner, kept_name


class PpoLearner(Learner):
    """Plays hands and learns from them, in step with the other ranks."""

    config: Config

    def __init__(self, config: Config, world: World, parts: Parts | None = None) -> None:
        super().__init__(world)
        self.config = config
        self._parts = parts or Parts()
        model = Model.seeded(config.seed, config.network, self._parts.network, config.plays_to_win)
        self.model = model.to(world.device)
        self.optimizer = OPTIMIZERS[config.ppo.optimizer](self.model.parameters(), lr=0)
        others = config.opponents
        self.league = League(others.bots, others.bot_share, others.snapshot_share, others.snapshots)
        self._begin_stage(0)

    def update(self) -> dict[str, float]:
        started = time.perf_counter()
        world = self.world
        index, spent = self.config.stage_at(self.progress.decisions)
        if index != self._stage_index:
            self._begin_stage(index)
        stage = self._stage
        rng = np.random.default_rng([stage.seed, self.progress.updates, world.rank])
        torch.manual_seed(int(rng.integers(2**62)))

        env = self._deal(rng)
        opponent_at = torch.from_numpy(self.league.draw(rng, len(env))).to(world.device)
        experience = play_hands(env, self.model, self.league, opponent_at, stage, self._parts)
        played = time.perf_counter()

        metrics = update_model(
            self.model,
            self.optimizer,
            experience,
            stage.ppo,
            spent,
            self._parts.losses,
            world.average_gradients,
        )
        world.average_buffers(self.model)
        metrics["bids_made"] = experience.bids_made
        metrics["playing_share"] = (played - started) / (time.perf_counter() - started)

        decisions, *sums = world.sum([len(experience.moves), *metrics.values()])
        self.count(int(decisions))
        if self.progress.stages[-1:] != [index]:
            self.progress.stages.append(index)
        if self.league.snapshot_share and self.has_passed(stage.opponents.snapshot_every):
            self.league.snapshots.append(ModelBot(copy.deepcopy(self.model)))
        return {name: total / world.size for name, total in zip(metrics, sums, strict=True)} | {
            "learning_rate": stage.ppo.learning_rate.at(spent),
            "entropy_weight": stage.ppo.entropy.at(spent),
        }

    def bot(self) -> Bot:
        return ModelBot(self.model)

    def save(self, folder: Path, last: bool) -> None:
        keep = self.config.keep_every and self.has_passed(self.config.keep_every)
        if last or keep or self.has_passed(self.config.checkpoint_every):
            if not all(weight.isfinite().all() for weight in self.model.state_dict().values()):
                raise FloatingPointError("a weight")
            past = [each.model for each in self.league.snapshots if isinstance(each, ModelBot)]
            checkpoint = Checkpoint.of(self.config, self.progress, self.model, self.optimizer, past)
            if keep:  # first, since a resumed run never comes back to this update
                checkpoint.save(folder / kept_name(self.progress.decisions))
            checkpoint.save(folder / CHECKPOINT_NAME)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take up a run where `checkpoint` left it, or if it is of weights alone, start on them."""
        checkpoint.load_into(self.model)
        self.progress = copy.deepcopy(checkpoint.progress)
        self.progress.workers = self.world.size
        if self.progress.updates:
            self.progress.stages = list(checkpoint.stage_numbers)
        self._begin_stage(self.config.stage_at(self.progress.decisions)[0])
        checkpoint.load_optimizer(self.optimizer, self.model)
        for prefix in checkpoint.snapshots:
            snapshot = copy.deepcopy(self.model)
            checkpoint.load_into(snapshot, prefix)
            self.league.snapshots.append(ModelBot(snapshot))

    def _deal(self, rng: np.random.Generator) -> BatchEnv:
        """This rank's tables for one update, each at the start of a hand."""
        counts = rng.multinomial(self.world.share_of(self._stage.ppo.hands), self._shares)
        tables: list[Rules] = []
        for rules, count, is_random in zip(self._rule_sets, counts, self._random, strict=True):
            if count and is_random:
                tables += [load_rules(rules, scoring=random_scoring(rng))] * count
            else:
                tables += [rules] * count
        seed = int(rng.integers(2**62))
        device = str(self.world.device)
        env = BatchEnv(tables, seed=seed, episode="hand", skip_forced=True, device=device)
        if self.model.to_win:
            draw_standings(env)
        return env

    def _begin_stage(self, index: int) -> None:
        self._stage_index = index
        self._stage = self.config.staged()[index]
        self._rule_sets, self._shares = self._stage.rule_sets()
        self._random = self._stage.random_scorings()
        self.model.to_win = self._stage.reward == "win"

        if index > 0 or self.config.init is not None or not self.config.network.centred:
            freeze_centres(self.model)
