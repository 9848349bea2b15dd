"""The PPO update (Schulman et al., 2017), over every candidate move and with the rest masked."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from kachuful_agents.features import MATCH_FEATURES
from kachuful_train.config import PpoConfig
from kachuful_train.distributed import World
from kachuful_train.features import Tokens, spans, starts
from kachuful_train.models import Model, Prediction, ViewCritic, masked_log_softmax
from kachuful_train.ppo.advantages import LOG_FLOOR
from kachuful_train.ppo.rollout import Experience

_OUTCOME_WEIGHT = 0.25
_LEAST_CHANCE = 0.05
"""Of any decision being learned from, which bounds its weight."""


class PolicyTerms(NamedTuple):
    """Each is a weighted mean over decisions."""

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
) -> dict[str, float]:
    """Learn from `experience`, with a share `spent` of the budget. Returns each metric's mean."""

    def minibatches(chances: Tensor) -> tuple[Tensor, ...]:
        # Every rank takes the same number of steps, so one with few decisions draws extra.
        keys = torch.rand_like(chances) / chances
        drawn = keys.topk(
            min(max(int((keys < 1).sum()), config.minibatches), len(keys)), largest=False
        ).indices
        order = drawn[
            torch.randperm(max(len(drawn), config.minibatches), device=keys.device) % len(drawn)
        ]
        return order.tensor_split(config.minibatches)

    for group in optimizer.param_groups:
        group.update(lr=config.learning_rate.at(spent), weight_decay=config.weight_decay)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    entropy, metrics = config.entropy.at(spent), []
    chances = sampling_chances(
        experience.log_probabilities, experience.advantages, entropy, config.sample_share
    )
    critic_loss = _view_loss if isinstance(model.critic, ViewCritic) else _afterstate_loss
    evenly = torch.full_like(chances, config.sample_share)
    for _ in range(config.epochs):
        for rows, positions in zip(minibatches(chances), minibatches(evenly), strict=True):
            tokens = experience.tokens.select(rows)
            said, shares = model.predict(tokens), config.sample_share / chances[rows] / len(rows)
            terms = policy_terms(
                masked_log_softmax(said.logits, tokens.legal),
                experience.log_probabilities[rows],
                experience.advantages[rows],
                config.clip,
                torch.where(tokens.bidding, config.bid_entropy, 1.0),
                shares,
            )
            value_loss = critic_loss(model, experience, positions, config)
            outcome_loss = _outcome_loss(said, tokens, experience, rows, shares)
            optimizer.zero_grad()
            (terms.policy_loss - entropy * terms.entropy + value_loss + outcome_loss).backward()
            world.average_gradients(weights)
            if not nn.utils.clip_grad_norm_(weights, config.max_gradient_norm).isfinite():
                raise FloatingPointError("the loss")
            optimizer.step()
            metrics.append(torch.stack([*terms, value_loss, outcome_loss]).detach())
    world.average_buffers(model)
    means = torch.stack(metrics).mean(0).tolist()
    return dict(zip([*PolicyTerms._fields, "value_loss", "outcome_loss"], means, strict=True))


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


def policy_terms(
    new: Tensor,
    old: Tensor,
    advantages: Tensor,
    clip: float,
    entropy_weights: Tensor,
    weights: Tensor,
) -> PolicyTerms:
    """From `[decisions, MOVES]` log-probabilities, now and when played, and weighted advantages."""
    new, old = new.clamp(min=LOG_FLOOR), old.clamp(min=LOG_FLOOR)
    ratio = (new - old).exp()
    bounded = ratio.clamp(1 - clip, 1 + clip)
    return PolicyTerms(
        policy_loss=-torch.minimum(ratio * advantages, bounded * advantages).sum(1) @ weights,
        entropy=-((new.exp() * new).sum(1) * entropy_weights) @ weights,
        kl=(old.exp() * (old - new.detach())).sum(1) @ weights,
        clipped=(old.exp() * (ratio != bounded)).sum(1) @ weights,
    )


def _afterstate_loss(
    model: Model, experience: Experience, positions: Tensor, config: PpoConfig
) -> Tensor:
    players = experience.valued[positions]
    seats, _ = spans(starts(experience.valued)[positions], players)
    values: Tensor = model.critic(experience.afterstates.index_select(0, seats), players)
    returns = experience.returns.index_select(0, seats)
    squared_error = (values[:, 0] - returns[:, 0]).square()
    return (squared_error + _cross_entropy(values[:, 1:], returns[:, 1:]).sum(1)).mean()


def _view_loss(
    model: Model, experience: Experience, positions: Tensor, config: PpoConfig
) -> Tensor:
    tokens = experience.tokens.select(positions)
    values: Tensor = model.critic(tokens, by_move=config.advantage == "all_moves")
    made = values.gather(1, experience.moves[positions, None])
    return (made - experience.returns[positions]).square().mean()


def _outcome_loss(
    said: Prediction, tokens: Tokens, experience: Experience, rows: Tensor, shares: Tensor
) -> Tensor:
    """The network's error in each candidate's outcome, and in the chance of winning."""
    if said.outcomes is None or said.win_logit is None or tokens.stakes is None:
        return shares.new_zeros(())
    targets = experience.outcomes.index_select(0, rows)
    view, move = targets.any(2).nonzero().unbind(1)
    outcomes = _cross_entropy(said.outcomes[view, move], targets[view, move]).sum(1) @ shares[view]
    winning = nn.functional.binary_cross_entropy_with_logits(
        said.win_logit, experience.win_chances[rows], reduction="none"
    )
    known = tokens.stakes.match[:, MATCH_FEATURES.index("known")]
    return _OUTCOME_WEIGHT * (outcomes + winning @ (shares * known))


def _cross_entropy(chances: Tensor, targets: Tensor) -> Tensor:
    """An outcome that has been ruled out, and so has no chance, adds nothing."""
    return -targets * torch.where(chances > 1e-30, chances, 1).log()
