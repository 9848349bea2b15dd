"""A trained model as the function that its bot file computes."""

import torch
from torch import Tensor, nn

from kachuful_agents.bot_file import OUTPUTS, VALUE_OUTPUTS
from kachuful_agents.features import MATCH_FEATURES, OUTCOMES, REACH
from kachuful_env.engine import MOVES
from kachuful_train.features import Arrays, Features, Padded
from kachuful_train.models import Layout, Model, Network, Scored

_KNOWN = MATCH_FEATURES.index("known")


class ModelPolicy(nn.Module):
    """From the arrays of views to a bot file's outputs, by name."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.features, self.network = Features(model.stakes, model.to_win), model.network

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        padded = self.features(arrays)
        if type(self.network) is not Network:
            tokens = padded.ragged()
            return probabilities(arrays, self.network(tokens), tokens.legal, tokens.bidding)
        cards, bids, win_logit = self.network.score(Layout.padded(padded))
        chances = (
            _legal_softmax(moves.logits, legal)[:, :, 0]
            for moves, legal in ((bids, padded.bids.real), (cards, padded.playable))
        )
        values = {} if win_logit is None else _values(padded, cards, bids, win_logit)
        return dict(zip(OUTPUTS, chances, strict=True)) | values


def probabilities(
    arrays: Arrays, logits: Tensor, legal: Tensor, bidding: Tensor
) -> dict[str, Tensor]:
    """The outputs that every file has, from `[views, MOVES]` logits and legality."""
    chances = torch.where(legal, _ordered_softmax(torch.where(legal, logits, -1e9)), 0.0)
    bids = torch.where(bidding[:, None], chances, 0.0)
    by_kind = bids[:, : arrays["payoff"].shape[1]], (chances - bids)[:, : arrays["hand"].shape[1]]
    return dict(zip(OUTPUTS, by_kind, strict=True))


def _legal_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """The product makes illegal moves exactly 0, whatever a runtime's softmax leaves there."""
    return _ordered_softmax(logits + (legal - 1) * 1e9) * legal


def _ordered_softmax(logits: Tensor) -> Tensor:
    """A trace of a flatter softmax keeps in order the moves that float32 would round to 0.

    They are all that is left where a view's `legal` bars the better ones.
    """
    return logits.softmax(1) + 1e-12 * (logits * 0.02).softmax(1)


def _values(padded: Padded, cards: Scored, bids: Scored, win_logit: Tensor) -> dict[str, Tensor]:
    assert padded.stakes is not None

    def by_move(moves: Scored, worth: Tensor, legal: Tensor) -> Tensor:
        assert moves.outcomes is not None
        expected = (moves.outcomes * worth[:, :, OUTCOMES : 2 * OUTCOMES]).sum(2, keepdim=True)
        made = moves.outcomes[:, :, REACH : REACH + 1]
        both = torch.cat([expected * padded.unit + padded.origin, made], 2) * legal
        return nn.functional.pad(both, (0, 0, 0, MOVES))[:, :MOVES]

    of_cards = by_move(cards, padded.stakes.own[:, None], padded.playable)
    both = of_cards + by_move(bids, padded.stakes.bids, padded.bids.real)
    known = padded.stakes.match[:, _KNOWN]
    win = win_logit.sigmoid() * known + (known - 1)
    return dict(zip(VALUE_OUTPUTS, (both[:, :, 0], both[:, :, 1], win), strict=True))
