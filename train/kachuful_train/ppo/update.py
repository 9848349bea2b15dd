"""The PPO update (Schulman et al., 2017), over every candidate move and with the rest masked.

It is step 4 of docs/method.md.
"""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn

from kachuful_train.config import PpoConfig
from kachuful_train.features import spans, starts
from kachuful_train.models import Model, ViewCritic, masked_log_softmax
from kachuful_train.ppo.advantages import LOG_FLOOR
from kachuful_train.ppo.losses import (
    Loss,
    Minibatch,
    further_loss,
    outcome_loss,
    policy_terms,
    value_loss,
)
from kachuful_train.ppo.rollout import Experience

_LEAST_CHANCE = 0.05
"""Of any decision being learned from, which bounds its weight."""


def update_model(
    model: Model,
    optimizer: torch.optim.Optimizer,
    experience: Experience,
    config: PpoConfig,
    spent: float,
    losses: Mapping[str, Loss],
    average_gradients: Callable[[Sequence[nn.Parameter]], None],
) -> dict[str, float]:
    """Learn from `experience`, with a share `spent` of the budget. Returns each metric's mean."""
    for group in optimizer.param_groups:
        group.update(lr=config.learning_rate.at(spent), weight_decay=config.weight_decay)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]

    # The loss is the sum of these terms, each times its coefficient.
    entropy = config.entropy.at(spent)
    coefficients = {"policy_loss": 1.0, "entropy": -entropy, "value_loss": 1.0, "outcome_loss": 1.0}
    coefficients |= {f"{name}_loss": config.loss_weights[name].at(spent) for name in losses}

    # The network learns most from decisions with large gradients, and the critic from all alike.
    chances = sampling_chances(
        experience.log_probabilities, experience.advantages, entropy, config.sample_share
    )
    even_chances = torch.full_like(chances, config.sample_share)

    steps = []
    for _ in range(config.epochs):
        for_network = _draw_minibatches(chances, config.minibatches)
        for_critic = _draw_minibatches(even_chances, config.minibatches)
        for rows, critic_rows in zip(for_network, for_critic, strict=True):
            weights = config.sample_share / chances[rows] / len(rows)
            batch = _minibatch(model, experience, rows, weights)

            terms: dict[str, Tensor] = policy_terms(
                batch.log_probabilities,
                batch.old_log_probabilities,
                batch.advantages,
                config.clip,
                torch.where(batch.tokens.bidding, config.bid_entropy, 1.0),
                batch.weights,
            )._asdict()
            values, returns = _values_and_returns(model, experience, critic_rows, config)
            terms["value_loss"] = value_loss(values, returns)
            outcomes = experience.outcomes.index_select(0, rows)
            terms["outcome_loss"] = outcome_loss(batch, outcomes, experience.win_chances[rows])
            for name, function in losses.items():
                terms[f"{name}_loss"] = further_loss(name, function, batch)
            loss = torch.stack([coefficients[name] * terms[name] for name in coefficients]).sum()

            optimizer.zero_grad()
            loss.backward()
            average_gradients(parameters)
            if not nn.utils.clip_grad_norm_(parameters, config.max_gradient_norm).isfinite():
                raise FloatingPointError("the loss")
            optimizer.step()
            steps.append(torch.stack([loss, *terms.values()]).detach())

    means = torch.stack(steps).mean(0).tolist()
    return dict(zip(["loss", *terms], means, strict=True))


def sampling_chances(
    log_probabilities: Tensor, advantages: Tensor, entropy: float, share: float
) -> Tensor:
    """Each decision's chance of being drawn: by the size of its gradient, `share` on average."""
    logs = log_probabilities.clamp(min=LOG_FLOOR)
    probabilities = logs.exp()
    pull = advantages - entropy * probabilities * logs
    sizes = (pull - probabilities * pull.sum(1, keepdim=True)).norm(dim=1) + 1e-9
    scale = share / sizes.mean()
    for _ in range(8):
        chances: Tensor = (scale * sizes).clamp(max(_LEAST_CHANCE, 2 * share - 1), 1)
        scale = scale * (share / chances.mean()) ** 2
    return chances


def _draw_minibatches(chances: Tensor, count: int) -> tuple[Tensor, ...]:
    """Draw each decision by its chance, and deal those drawn into `count` minibatches."""
    keys = torch.rand_like(chances) / chances
    # Every rank takes the same number of steps, so one with few decisions draws extra.
    wanted = max(int((keys < 1).sum()), count)
    drawn = keys.topk(min(wanted, len(keys)), largest=False).indices
    order = torch.randperm(wanted, device=keys.device) % len(drawn)
    return drawn[order].tensor_split(count)


def _minibatch(model: Model, experience: Experience, rows: Tensor, weights: Tensor) -> Minibatch:
    tokens = experience.tokens.select(rows)
    prediction = model.predict(tokens)
    return Minibatch(
        tokens=tokens,
        prediction=prediction,
        log_probabilities=masked_log_softmax(prediction.logits, tokens.legal),
        old_log_probabilities=experience.log_probabilities[rows],
        moves=experience.moves[rows],
        advantages=experience.advantages[rows],
        targets={name: target[rows] for name, target in experience.targets.items()},
        weights=weights,
    )


def _values_and_returns(
    model: Model, experience: Experience, rows: Tensor, config: PpoConfig
) -> tuple[Tensor, Tensor]:
    """`[seats, values]`: what the critic now expects after the moves made, and what it should."""
    if isinstance(model.critic, ViewCritic):
        tokens = experience.tokens.select(rows)
        move_values = model.critic(tokens, by_move=config.advantage == "all_moves")
        return move_values.gather(1, experience.moves[rows, None]), experience.returns[rows]

    seat_counts = experience.seat_counts[rows]
    seats, _ = spans(starts(experience.seat_counts)[rows], seat_counts)
    values = model.critic(experience.afterstates.index_select(0, seats), seat_counts)
    return values, experience.returns.index_select(0, seats)
