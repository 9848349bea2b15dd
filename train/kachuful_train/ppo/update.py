"""The PPO update (Schulman et al., 2017), over every candidate move and with the rest masked."""

import numpy as np
import torch
from torch import Tensor

from kachuful_env.engine import Ints
from kachuful_train.config import PpoConfig
from kachuful_train.distributed import Team
from kachuful_train.features import spans, starts
from kachuful_train.models import Model
from kachuful_train.ppo.optimizer import Soap
from kachuful_train.ppo.rollout import Experience

METRICS = ("policy_loss", "value_loss", "entropy", "kl", "clipped")
_LOG_FLOOR = -30.0
"""Stands for an illegal move's log-probability, and spares `exp` its slow path."""


def update(
    model: Model,
    optimizer: Soap,
    experience: Experience,
    config: PpoConfig,
    progress: float,
    team: Team,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Learn from `experience`, in step with the other workers. Returns the mean of each metric."""

    def minibatches(decisions: Ints) -> tuple[Tensor, ...]:
        # Every worker takes the same number of steps, so one with few decisions repeats some.
        order = np.resize(rng.permutation(decisions), max(len(decisions), config.minibatches))
        return torch.from_numpy(order).to(model.device).tensor_split(config.minibatches)

    totals, everything = torch.zeros(len(METRICS)), np.arange(len(experience.players))
    for _ in range(config.epochs):
        for rows, positions in zip(
            minibatches(experience.contested), minibatches(everything), strict=True
        ):
            policy_loss, entropy, kl, clipped = _policy_terms(model, experience, rows, config)
            value_loss = _value_loss(model, experience, positions)
            model.zero_grad()
            (policy_loss - config.entropy.at(progress) * entropy + value_loss).backward()
            if not team.average_gradients(model, config.max_gradient_norm).isfinite():
                raise FloatingPointError("the loss")
            optimizer.step(config.learning_rate.at(progress))
            totals += torch.stack([policy_loss, value_loss, entropy, kl, clipped]).detach().cpu()
    team.average_buffers(model)
    means = totals / (config.epochs * config.minibatches)
    return dict(zip(METRICS, means.tolist(), strict=True))


def _policy_terms(
    model: Model, experience: Experience, rows: Tensor, config: PpoConfig
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The clipped loss, the entropy, the KL divergence, and the share of probability clipped."""
    tokens = experience.tokens.select(rows)
    new = model(tokens).clamp(min=_LOG_FLOOR)
    old = experience.log_probabilities[rows].clamp(min=_LOG_FLOOR)
    ratio, advantages = (new - old).exp(), experience.advantages[rows]
    bounded = ratio.clamp(1 - config.clip, 1 + config.clip)
    loss = -torch.minimum(ratio * advantages, bounded * advantages).sum(1).mean()

    weights = torch.where(tokens.bidding, config.bid_entropy, 1.0)
    entropy = -((new.exp() * new).sum(1) * weights).mean()
    kl = (old.exp() * (old - new.detach())).sum(1).mean()
    return loss, entropy, kl, (old.exp() * (ratio != bounded)).sum(1).mean()


def _value_loss(model: Model, experience: Experience, positions: Tensor) -> Tensor:
    players = experience.players[positions]
    seats, _ = spans(starts(experience.players)[positions], players)
    values: Tensor = model.critic(experience.outlooks.index_select(0, seats), players)
    return (values - experience.returns[seats]).square().mean()
