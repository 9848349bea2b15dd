"""The PPO update (Schulman et al., 2017), over every candidate move and with the rest masked."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from kachuful_env.engine import Ints
from kachuful_train.config import PpoConfig
from kachuful_train.distributed import World
from kachuful_train.features import spans, starts
from kachuful_train.models import Model
from kachuful_train.ppo.rollout import Experience

_LOG_FLOOR = -30.0
"""Stands for an illegal move's log-probability, and spares `exp` its slow path."""


class PolicyTerms(NamedTuple):
    """Each is a mean over decisions."""

    policy_loss: Tensor
    entropy: Tensor
    kl: Tensor
    clipped: Tensor
    """The share of the old probability whose ratio is out of bounds."""


def update(
    model: Model,
    optimizer: torch.optim.Optimizer,
    experience: Experience,
    config: PpoConfig,
    spent: float,
    world: World,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Learn from `experience`, with a share `spent` of the budget. Returns each metric's mean."""

    def minibatches(decisions: Ints) -> tuple[Tensor, ...]:
        # Every rank takes the same number of steps, so one with few decisions repeats some.
        order = np.resize(rng.permutation(decisions), max(len(decisions), config.minibatches))
        return torch.from_numpy(order).to(model.device).tensor_split(config.minibatches)

    for group in optimizer.param_groups:
        group.update(lr=config.learning_rate.at(spent), weight_decay=config.weight_decay)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    metrics, everything = [], np.arange(len(experience.players))
    for _ in range(config.epochs):
        for rows, positions in zip(
            minibatches(experience.contested), minibatches(everything), strict=True
        ):
            tokens = experience.tokens.select(rows)
            terms = policy_terms(
                model(tokens),
                experience.log_probabilities[rows],
                experience.advantages[rows],
                config.clip,
                torch.where(tokens.bidding, config.bid_entropy, 1.0),
            )
            value_loss = _value_loss(model, experience, positions)
            optimizer.zero_grad()
            (terms.policy_loss - config.entropy.at(spent) * terms.entropy + value_loss).backward()
            world.average_gradients(weights)
            if not nn.utils.clip_grad_norm_(weights, config.max_gradient_norm).isfinite():
                raise FloatingPointError("the loss")
            optimizer.step()
            metrics.append(torch.stack([*terms, value_loss]).detach())
    world.average_buffers(model)
    means = torch.stack(metrics).mean(0).tolist()
    return dict(zip([*PolicyTerms._fields, "value_loss"], means, strict=True))


def policy_terms(
    new: Tensor, old: Tensor, advantages: Tensor, clip: float, entropy_weights: Tensor
) -> PolicyTerms:
    """From `[decisions, MOVES]` log-probabilities, now and when played, and weighted advantages."""
    new, old = new.clamp(min=_LOG_FLOOR), old.clamp(min=_LOG_FLOOR)
    ratio = (new - old).exp()
    bounded = ratio.clamp(1 - clip, 1 + clip)
    return PolicyTerms(
        policy_loss=-torch.minimum(ratio * advantages, bounded * advantages).sum(1).mean(),
        entropy=-((new.exp() * new).sum(1) * entropy_weights).mean(),
        kl=(old.exp() * (old - new.detach())).sum(1).mean(),
        clipped=(old.exp() * (ratio != bounded)).sum(1).mean(),
    )


def _value_loss(model: Model, experience: Experience, positions: Tensor) -> Tensor:
    players = experience.players[positions]
    seats, _ = spans(starts(experience.players)[positions], players)
    values: Tensor = model.critic(experience.afterstates.index_select(0, seats), players)
    return (values - experience.returns[seats]).square().mean()
