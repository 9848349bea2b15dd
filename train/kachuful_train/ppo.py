"""The PPO update (Schulman et al., 2017), with illegal moves masked."""

import numpy as np
import torch
from torch import Tensor

from kachuful_train.config import PpoConfig
from kachuful_train.model import Model
from kachuful_train.optimizer import Soap
from kachuful_train.rollout import Experience
from kachuful_train.team import Team

METRICS = ("policy_loss", "value_loss", "entropy", "kl", "clipped")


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
    advantages = experience.advantages - experience.advantages.mean()
    advantages /= advantages.square().mean().sqrt() + 1e-8
    count, totals = len(advantages), torch.zeros(len(METRICS), device=model.device)
    for _ in range(config.epochs):
        # Every worker takes the same number of steps, so one with few decisions repeats some.
        order = np.resize(rng.permutation(count), max(count, config.minibatches))
        for rows in torch.from_numpy(order).to(model.device).tensor_split(config.minibatches):
            metrics = _losses(model, experience, advantages, rows, config.clip)
            policy_loss, value_loss, entropy, *_ = metrics
            bonus = config.entropy.at(progress) * entropy
            model.zero_grad()
            (policy_loss + config.value_weight * value_loss - bonus).backward()
            if not team.average_gradients(model, config.max_gradient_norm).isfinite():
                raise FloatingPointError("the loss")
            optimizer.step(config.learning_rate.at(progress))
            totals += torch.stack(metrics).detach()
    means = totals / (config.epochs * config.minibatches)
    return dict(zip(METRICS, means.tolist(), strict=True))


def _losses(
    model: Model, experience: Experience, advantages: Tensor, rows: Tensor, clip: float
) -> tuple[Tensor, ...]:
    """The `METRICS` of one minibatch."""
    tokens, seats = experience.tokens.select(rows)
    log_probabilities, values = model(tokens, experience.hidden.index_select(0, seats))

    chosen = log_probabilities.gather(1, experience.moves[rows, None])[:, 0]
    log_ratio = chosen - experience.log_probabilities[rows]
    ratio, advantage = log_ratio.exp(), advantages[rows]
    surrogate = torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)

    value_loss = (values - experience.returns[seats]).square().mean()
    # The floor spares `exp` its slow path for the illegal moves.
    floored = log_probabilities.clamp(min=-30)
    entropy = -(floored.exp() * floored).sum(1).mean()
    kl = (ratio - 1 - log_ratio).mean()
    clipped = ((ratio - 1).abs() > clip).float().mean()
    return -surrogate.mean(), value_loss, entropy, kl, clipped
