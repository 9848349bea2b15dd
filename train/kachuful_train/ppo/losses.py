"""The terms of the loss, ours and a user's, each from one minibatch."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kachuful_agents.features import KNOWN
from kachuful_env import KachufulError
from kachuful_env.support import quoted
from kachuful_train.features import Tokens
from kachuful_train.models import Prediction
from kachuful_train.ppo.advantages import LOG_FLOOR

_PREDICTION_WEIGHT = 0.25
"""Of the network's predictions, beside the critic's."""


class Minibatch(NamedTuple):
    """Some of an update's decisions, and what the network now says of them."""

    tokens: Tokens
    prediction: Prediction
    """What the network's `forward` returned."""
    log_probabilities: Tensor
    """`[decisions, MOVES]`, from its logits. An illegal move's is hugely negative, but finite."""
    old_log_probabilities: Tensor
    """The same, when the moves were made."""
    moves: Tensor
    """`[decisions]`."""
    advantages: Tensor
    """`[decisions, MOVES]`: each candidate's times its weight, and 0 for other moves."""
    targets: Mapping[str, Tensor]
    """These decisions' rows of each target."""
    weights: Tensor
    """`[decisions]`: they are not drawn evenly, so a mean over all decisions is `x @ weights`."""


Loss = Callable[[Minibatch], Tensor]
"""Returns a number for each decision, which is then weighted, or one number for all."""


class PolicyTerms(NamedTuple):
    """Each is a weighted mean over decisions."""

    policy_loss: Tensor
    entropy: Tensor
    kl: Tensor
    clipped: Tensor
    """The share of the old probability whose ratio is out of bounds."""


def policy_terms(
    new: Tensor,
    old: Tensor,
    advantages: Tensor,
    clip: float,
    entropy_factors: Tensor,
    weights: Tensor,
) -> PolicyTerms:
    """From `[decisions, MOVES]` log-probabilities, now and when played, and weighted advantages."""
    new = new.clamp(min=LOG_FLOOR)
    old = old.clamp(min=LOG_FLOOR)
    ratio = (new - old).exp()
    bounded = ratio.clamp(1 - clip, 1 + clip)
    return PolicyTerms(
        policy_loss=-torch.minimum(ratio * advantages, bounded * advantages).sum(1) @ weights,
        entropy=-((new.exp() * new).sum(1) * entropy_factors) @ weights,
        kl=(old.exp() * (old - new.detach())).sum(1) @ weights,
        clipped=(old.exp() * (ratio != bounded)).sum(1) @ weights,
    )


def value_loss(values: Tensor, returns: Tensor) -> Tensor:
    """Of `[seats, values]`: the squared error in points, and the cross-entropy of any outcomes."""
    squared_error = (values[:, 0] - returns[:, 0]).square()
    return (squared_error + _cross_entropy(values[:, 1:], returns[:, 1:])).mean()


def outcome_loss(batch: Minibatch, outcomes: Tensor, win_chances: Tensor) -> Tensor:
    """The network's error in each candidate's outcome, and in the chance of winning."""
    prediction = batch.prediction
    stakes = batch.tokens.stakes
    if prediction.outcomes is None or prediction.win_logit is None or stakes is None:
        return batch.weights.new_zeros(())

    view, move = outcomes.any(2).nonzero().unbind(1)
    of_outcomes = _cross_entropy(prediction.outcomes[view, move], outcomes[view, move])
    of_winning = nn.functional.binary_cross_entropy_with_logits(
        prediction.win_logit, win_chances, reduction="none"
    )
    with_standings = batch.weights * stakes.match[:, KNOWN]
    errors: Tensor = of_outcomes @ batch.weights[view] + of_winning @ with_standings
    return _PREDICTION_WEIGHT * errors


def further_loss(name: str, loss: Loss, batch: Minibatch) -> Tensor:
    """A user's loss, as one number."""
    given = loss(batch)
    if not isinstance(given, Tensor) or given.shape not in ((), batch.weights.shape):
        found = list(given.shape) if isinstance(given, Tensor) else quoted(given)
        raise KachufulError(
            f"losses: {quoted(name)} must return a tensor of one number, "
            f"or of one for each of {len(batch.weights)} decisions, not {found}"
        )
    return given.float() @ batch.weights if given.dim() else given.float()


def _cross_entropy(chances: Tensor, targets: Tensor) -> Tensor:
    """Of each row. An outcome that has been ruled out, and so has no chance, adds nothing."""
    return (-targets * torch.where(chances > 1e-30, chances, 1).log()).sum(1)
