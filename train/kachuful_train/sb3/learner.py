"""MaskablePPO on one hand an episode, against fixed bots and then its own snapshots."""

import math
from collections import deque
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from kachuful_agents.gym import SeatBatch
from kachuful_env import KachufulError
from kachuful_train.distributed import World
from kachuful_train.exporting import FlatBot, export_policy, logits_network
from kachuful_train.features import point_unit
from kachuful_train.run import BOT_NAME, Checkpoint, Learner
from kachuful_train.sb3.adapters import CardPolicy, KachufulVecEnv
from kachuful_train.sb3.checkpoint import Sb3Checkpoint
from kachuful_train.sb3.config import Sb3Config


class Sb3Learner(Learner):
    """The model, its tables and its opponents, advanced one update at a time."""

    config: Sb3Config

    def __init__(self, config: Sb3Config) -> None:
        super().__init__(World())
        self.config = config
        self._next_snapshot = math.ceil(config.opponents.snapshots_from * config.decisions)
        ppo = config.ppo
        network = config.network
        self._learning_rate = ppo.learning_rate.start
        self.seats = SeatBatch(
            ppo.n_envs,
            config.rules,
            opponents=config.opponents.bots,
            reward=config.reward,
            illegal_action="raise",
            episode="hand",
            skip_forced=True,
        )
        self.league = self.seats.opponents
        self.league.snapshots = deque(maxlen=config.opponents.snapshots)
        stock = config.policy == "MlpPolicy"
        own = {"rules": config.rules, "widths": (network.card_width, network.trunk_width)}
        self.model = MaskablePPO(
            "MlpPolicy" if stock else CardPolicy,
            KachufulVecEnv(self.seats, "hand", reward_scale=1 / point_unit(self.seats.env)),
            # SB3's own progress is that of a single call of learn().
            learning_rate=lambda _: self._learning_rate,
            gamma=1.0,
            policy_kwargs=None if stock else own,
            seed=config.seed,
            device="cpu",
            **ppo.model_dump(exclude={"n_envs", "learning_rate", "ent_coef"}),
        )
        self.model.set_logger(Logger(None, []))

    def update(self) -> dict[str, float]:
        model = self.model
        ppo = self.config.ppo
        if self.config.opponents.snapshot_share and model.num_timesteps >= self._next_snapshot:
            self._take_snapshot()
        progress = model.num_timesteps / self.config.decisions
        self._learning_rate = ppo.learning_rate.at(progress)
        model.ent_coef = ppo.ent_coef.at(progress)
        model.learn(ppo.n_envs * ppo.n_steps, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        if not all(weights.isfinite().all() for weights in model.policy.parameters()):
            raise KachufulError("the weights turned NaN or infinite; try a lower ppo.learning_rate")
        self.count(ppo.n_envs * ppo.n_steps)
        metrics = {
            k.removeprefix("train/"): float(v) for k, v in model.logger.name_to_value.items()
        }
        return metrics | {"ent_coef": model.ent_coef, "snapshots": len(self.league.snapshots)}

    def bot(self) -> FlatBot:
        return FlatBot(logits_network(self.model), self.config.rules, "hand")

    def save(self, folder: Path, last: bool) -> None:
        if last or self.has_passed(self.config.checkpoint_every):
            policy = self.model.policy
            past = [each.policy for each in self.league.snapshots if isinstance(each, FlatBot)]
            checkpoint = Sb3Checkpoint.of(
                self.config, self.progress, policy, policy.optimizer, past
            )
            checkpoint.tensors["next_snapshot"] = torch.tensor(self._next_snapshot)
            checkpoint.save(folder / checkpoint.file_name)

    def export(self, folder: Path) -> None:
        export_policy(self.model, self.config.rules, folder / BOT_NAME, overwrite=True)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take up a run where `checkpoint` left it. The hands then in play give way to new ones."""
        model = self.model
        self.progress = checkpoint.progress
        try:
            model.policy.load_state_dict(checkpoint.part("model"))
            for prefix in checkpoint.snapshots:
                (snapshot := self.bot()).policy.load_state_dict(checkpoint.part(prefix))
                self._seat(snapshot)
            if checkpoint.snapshots:  # else the first is due by the budget, which may have changed
                self._next_snapshot = int(checkpoint.tensors["next_snapshot"])
        except (KeyError, RuntimeError):
            raise KachufulError(f"{checkpoint.file_name}: its weights are damaged") from None
        checkpoint.load_optimizer(model.policy.optimizer, model.policy)
        model.num_timesteps = self.progress.decisions
        model._n_updates = self.progress.updates * model.n_epochs
        # The run's own seed would deal the hands that it began with again.
        rng = np.random.default_rng([self.config.seed, self.progress.updates])
        model.set_random_seed(int(rng.integers(2**31)))

    def _take_snapshot(self) -> None:
        self._seat(self.bot())
        self._next_snapshot = self.model.num_timesteps + self.config.opponents.snapshot_every
        self.seats.redraw_opponents()

    def _seat(self, snapshot: FlatBot) -> None:
        league = self.league
        share = self.config.opponents.snapshot_share
        league.snapshots.append(snapshot)
        league.bot_share = 1 - share
        league.snapshot_share = share
