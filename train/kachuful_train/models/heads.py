"""The heads that say what a move leads to, and that weigh it by what is at stake."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kachuful_agents.features import CONTESTED, MATCH_FEATURES, ODDS_UNIT, OUTCOMES, REACH
from kachuful_agents.inference import GAIN, hopelessness
from kachuful_train.features import traced
from kachuful_train.models.layers import short_softmax
from kachuful_train.models.layout import Link

_WIDTH = 64
_LOG_ODDS = MATCH_FEATURES.index("log_odds")


class Embeddings(NamedTuple):
    """What our network has made of a batch of views, for further heads to read."""

    cards: Tensor
    """`[card tokens, token_width]`."""
    seats: Tensor
    """`[seat tokens, token_width]`."""
    summary: Tensor
    """`[views, trunk_width]`."""


class Prediction(NamedTuple):
    """What a network says of a batch of views."""

    logits: Tensor
    """`[views, MOVES]`."""
    outcomes: Tensor | None = None
    """Under `network.stakes`, `[views, MOVES, OUTCOMES]`: the chance of each after a legal move."""
    win_logit: Tensor | None = None
    """Under `network.stakes`, `[views]`: the log-odds of winning the match."""
    embeddings: Embeddings | None = None
    extras: Mapping[str, Tensor] = MappingProxyType({})
    """Further outputs by name, for losses to read. A bot file leaves them out."""


class Scored(NamedTuple):
    """What a network says of each move of one kind, in a row for each."""

    logits: Tensor
    outcomes: Tensor | None = None


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    last = nn.Linear(_WIDTH, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.ReLU(inplace=True), last)


class OutcomeHead(nn.Module):
    """Predicts each move's outcome, and adds what that is worth to the move's score.

    So a new scoring or standing acts on the policy at once, by arithmetic that need not be learned.
    """

    least_chance: Tensor | None

    def __init__(self, width: int, trunk: int, least_chance: float = 0) -> None:
        super().__init__()
        self.register_buffer("least_chance", torch.tensor([least_chance]) if least_chance else None)
        self.outcome = _perceptron(width, OUTCOMES)
        self.gains = nn.Linear(trunk, 3)
        nn.init.zeros_(self.gains.weight)
        nn.init.zeros_(self.gains.bias)

    def forward(
        self,
        moves: Tensor,
        scores: Tensor,
        worth: Tensor,
        summary: Tensor,
        match: Tensor,
        for_moves: Link,
    ) -> Scored:
        """`worth` is the moves' rows of `Stakes`; `summary` and `match` are by view."""
        possible, paid, reward = worth.split(OUTCOMES, -1)
        chances = short_softmax(self.outcome(moves) + (possible - 1) * 1e4)
        # Detached, since the chances are to be true, and not to be what makes the policy good.
        points = (paid * chances.detach()).sum(-1, True)
        winning = (reward * chances.detach()).sum(-1, True)
        beyond_points = winning - for_moves(match[:, CONTESTED : CONTESTED + 1]) * points
        terms = torch.cat([scores, points * GAIN, beyond_points * GAIN], -1)
        logits = scores + (for_moves(self.gains(summary)) * terms).sum(-1, True)
        if self.least_chance is not None:
            made = slice(REACH, REACH + 1)
            hope = chances.detach()[..., made] / self.least_chance
            logits = logits - traced(hopelessness, hope, paid[..., made] - points)
        return Scored(logits, chances)


class WinHead(nn.Module):
    """Corrects the log-odds that the standings alone give, by what the cards promise."""

    def __init__(self, trunk: int) -> None:
        super().__init__()
        self.correction = _perceptron(trunk + len(MATCH_FEATURES), 1)

    def forward(self, summary: Tensor, match: Tensor) -> Tensor:
        correction: Tensor = self.correction(torch.cat([summary, match], 1))[:, 0]
        return correction + ODDS_UNIT * match[:, _LOG_ODDS]
