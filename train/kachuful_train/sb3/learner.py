"""MaskablePPO on one hand an episode, against fixed bots and then its own snapshots."""

from collections import deque
from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from kachuful_agents import Bot
from kachuful_agents.gym import SeatBatch
from kachuful_env import KachufulError
from kachuful_train.distributed import World
from kachuful_train.exporting import FlatBot, export_policy, logits_network
from kachuful_train.features import point_unit
from kachuful_train.run import BOT_NAME, Learner
from kachuful_train.sb3.adapters import CardPolicy, KachufulVecEnv
from kachuful_train.sb3.config import Sb3Config


class Sb3Learner(Learner):
    """The model, its tables and its opponents, advanced one update at a time."""

    config: Sb3Config

    def __init__(self, config: Sb3Config) -> None:
        super().__init__(World())
        self.config = config
        self._next_snapshot = config.opponents.snapshots_from * config.decisions
        ppo, network = config.ppo, config.network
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
        self.model = MaskablePPO(
            CardPolicy,
            KachufulVecEnv(self.seats, reward_scale=1 / point_unit(self.seats.env)),
            # SB3's own progress is that of a single call of learn().
            learning_rate=lambda _: self._learning_rate,
            gamma=1.0,
            policy_kwargs={
                "rules": config.rules,
                "widths": (network.card_width, network.trunk_width),
            },
            seed=config.seed,
            device="cpu",
            **ppo.model_dump(exclude={"n_envs", "learning_rate", "ent_coef"}),
        )
        self.model.set_logger(Logger(None, []))

    def update(self) -> dict[str, float]:
        model, ppo = self.model, self.config.ppo
        if self.config.opponents.snapshot_share and model.num_timesteps >= self._next_snapshot:
            self._take_snapshot()
        progress = model.num_timesteps / self.config.decisions
        self._learning_rate, model.ent_coef = (
            ppo.learning_rate.at(progress),
            ppo.ent_coef.at(progress),
        )
        model.learn(ppo.n_envs * ppo.n_steps, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        if not all(weights.isfinite().all() for weights in model.policy.parameters()):
            raise KachufulError("the weights turned NaN or infinite; try a lower ppo.learning_rate")
        self.count(ppo.n_envs * ppo.n_steps)
        metrics = {
            k.removeprefix("train/"): float(v) for k, v in model.logger.name_to_value.items()
        }
        return metrics | {"ent_coef": model.ent_coef, "snapshots": len(self.league.snapshots)}

    def bot(self) -> Bot:
        return FlatBot(logits_network(self.model), self.config.rules)

    def save(self, folder: Path, last: bool) -> None:
        if last:
            export_policy(self.model, self.config.rules, folder / BOT_NAME)

    def _take_snapshot(self) -> None:
        league, share = self.league, self.config.opponents.snapshot_share
        league.snapshots.append(self.bot())
        league.bot_share, league.snapshot_share = 1 - share, share
        self._next_snapshot = self.model.num_timesteps + self.config.opponents.snapshot_every
        self.seats.redraw_opponents()
