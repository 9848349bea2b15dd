"""MaskablePPO on one hand an episode, against fixed bots and then its own snapshots."""

from collections import deque

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from kachuful_agents import Bot
from kachuful_agents.bots import Opponents
from kachuful_agents.gym import SeatBatch
from kachuful_env import KachufulError, Rules
from kachuful_train.exporting import FlatBot, logits_network
from kachuful_train.sb3.adapters import CardPolicy, KachufulVecEnv
from kachuful_train.sb3.config import Sb3Config


class Sb3Learner:
    """The model, its tables and its opponents, advanced one update at a time."""

    def __init__(self, config: Sb3Config, bots: list[Bot]) -> None:
        self.config, self._bots = config, bots
        self.snapshots: deque[Bot] = deque(maxlen=config.opponents.snapshots)
        self._next_snapshot = config.opponents.snapshots_from * config.decisions
        ppo, network = config.ppo, config.network
        self._learning_rate = ppo.learning_rate.start
        self.seats = SeatBatch(
            ppo.n_envs,
            config.rules,
            opponents=bots,
            reward=config.reward,
            illegal_action="raise",
            episode="hand",
            skip_forced=True,
        )
        self.model = MaskablePPO(
            CardPolicy,
            KachufulVecEnv(self.seats, reward_scale=1 / _small_made_bid(config.rules)),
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
        """Play one rollout and learn from it; return SB3's metrics."""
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
        metrics = {
            k.removeprefix("train/"): float(v) for k, v in model.logger.name_to_value.items()
        }
        return metrics | {"ent_coef": model.ent_coef, "snapshots": len(self.snapshots)}

    def bot(self) -> Bot:
        """The policy as it is now."""
        return FlatBot(logits_network(self.model), self.config.rules)

    def _take_snapshot(self) -> None:
        opponents, bots, snapshots = self.config.opponents, self._bots, self.snapshots
        snapshots.append(self.bot())
        self._next_snapshot = self.model.num_timesteps + opponents.snapshot_every
        weights = [(1 - opponents.snapshot_share) / len(bots)] * len(bots)
        weights += [opponents.snapshot_share / len(snapshots)] * len(snapshots)
        self.seats.set_opponents(Opponents([*bots, *snapshots], weights))


def _small_made_bid(rules: Rules) -> int:
    """The unit that brings rewards, and so values, to about 1 under any scoring."""
    terms = rules.scoring_terms
    one = terms.made + terms.per_bid + terms.per_trick
    return max(abs(terms.made_zero), abs(one), abs(terms.per_miss), 1)
