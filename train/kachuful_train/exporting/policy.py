"""A trained model as the function that its bot file computes."""

import torch
from torch import Tensor, nn

from kachuful_agents.bot_file import OUTPUTS, VALUE_OUTPUTS
from kachuful_agents.features import KNOWN
from kachuful_train.exporting.values import points_and_makes
from kachuful_train.features import Arrays, Features, Padded
from kachuful_train.models import Model, Network, as_prediction


def policy_of(model: Model) -> nn.Module:
    """From the arrays of views to a bot file's outputs, by name."""
    return OwnPolicy(model) if model.has_own_network else OurPolicy(model)


class OurPolicy(nn.Module):
    """Our network, on padded tokens. Only its file has weights named `policy.network.*`."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        assert isinstance(model.network, Network)
        self.features = Features(model.reads_stakes, model.to_win)
        self.network = model.network

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        padded = self.features(arrays)
        cards, bids, win_logit = self.network.score_padded(padded)
        of_bids = _legal_softmax(bids.logits, padded.bids.real)[:, :, 0]
        of_cards = _legal_softmax(cards.logits, padded.playable)[:, :, 0]
        outputs = dict(zip(OUTPUTS, (of_bids, of_cards), strict=True))
        if cards.outcomes is None or bids.outcomes is None or win_logit is None:
            return outputs
        return outputs | _values(padded, cards.outcomes, bids.outcomes, win_logit)


class OwnPolicy(nn.Module):
    """Any other network, a subclass of ours too, through the `forward` that it trained with."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.features = Features(model.reads_stakes, model.to_win)
        self.own_network = model.network

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        padded = self.features(arrays)
        tokens = padded.ragged()
        said = as_prediction(self.own_network(tokens))
        outputs = probabilities(arrays, said.logits, tokens.legal, tokens.bidding)
        if said.outcomes is None or said.win_logit is None or padded.stakes is None:
            return outputs
        of_cards = said.outcomes[:, : padded.playable.shape[1]]
        of_bids = said.outcomes[:, : padded.bids.real.shape[1]]
        return outputs | _values(padded, of_cards, of_bids, said.win_logit)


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


def _values(padded: Padded, cards: Tensor, bids: Tensor, win_logit: Tensor) -> dict[str, Tensor]:
    """From the chances of the outcomes after each slot and after each bid."""
    assert padded.stakes is not None
    known = padded.stakes.match[:, KNOWN]
    win = win_logit.sigmoid() * known + (known - 1)
    return dict(zip(VALUE_OUTPUTS, (*points_and_makes(padded, cards, bids), win), strict=True))
