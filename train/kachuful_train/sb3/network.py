"""An actor-critic for the flat observation that scores every held card with the same weights."""

import torch
from torch import Tensor, nn

from kachuful_agents.features import FeatureList, Number
from kachuful_env import Rules
from kachuful_env.views import encoding_of
from kachuful_train.features import pool
from kachuful_train.models import CentredLinear

_COPIED = ("voids", "led", "bids", "needed", "dealer", "leader", "winner")
"""Parts of the observation that the trunk reads as they are. Hands are episodes, so no scores."""

_TABLE = FeatureList(
    flags=("bidding", "has_trump", "can_make"),
    numbers={
        "held": Number(4, (2, 3, 4, 5, 6)),
        "spare": Number(4, (0, 1, 2)),  # tricks that this seat can afford to lose
        "pressure": Number(2, (-1, 0, 1, 2)),  # tricks wanted, less the bidders' fair share
        "dealt": Number(0.5),  # the share of unseen cards that opponents hold
        "trumps_held": Number(2, (1, 2, 3)),
        "trumps_unseen": Number(8),
    },
)

_CARD = FeatureList(
    flags=("trump", "follows", "beats", "bidding", "leading"),
    numbers={
        "above": Number(6, (1, 2, 3, 4)),  # unseen cards of its suit
        "below": Number(6, (1, 2, 3)),
        "own_above": Number(2, (1,)),
        "own_below": Number(2, (1,)),
        "none_above": Number(),  # the chance that no opponent holds a higher one
        "wins": Number(),  # that it beats the trick, and no later seat holds a higher one
        "voids": Number(),  # opponents known to have none of its suit
        "after": Number(3, (1,)),  # seats yet to play to this trick
        "need": Number(2, (1, 2)),
        "held": Number(4, (2, 3)),
        "pressure": Number(2),
    },
)


class _Scaler(nn.Module):
    """Turns named `[tokens]` values into the `[tokens, width]` input of a network."""

    weight: Tensor
    bias: Tensor
    low: Tensor
    high: Tensor

    def __init__(self, features: FeatureList) -> None:
        super().__init__()
        self.features = features
        sources, slopes, bias, low, high = torch.tensor(features.columns).T.contiguous()
        weight = nn.functional.one_hot(sources.long()).T * slopes
        for name, value in {"weight": weight, "bias": bias, "low": low, "high": high}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, **named: Tensor) -> Tensor:
        # Joining end to end and then one product is far fewer operations than one per column.
        flags = torch.cat([named[name] for name in self.features.flags]).float()
        joined = torch.cat([flags, *(named[name] for name in self.features.numbers)])
        scaled = torch.addmm(self.bias, joined.view(len(self.weight), -1).T, self.weight)
        return torch.minimum(torch.maximum(scaled, self.low), self.high)


class _Features(nn.Module):
    """Restates an observation relative to the position, as a flat network is slow to learn to."""

    higher: Tensor

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        encoding = encoding_of(rules)
        self.segments = encoding.segments
        self.counts = encoding.counts
        self.players = rules.players
        self.copies = rules.decks
        self.suits = len(rules.deck.suits)
        self.ranks = len(rules.deck.ranks)
        self.table = _Scaler(_TABLE)
        self.card = _Scaler(_CARD)
        copied = sum(self.segments[name].stop - self.segments[name].start for name in _COPIED)
        self.table_width = _TABLE.width + copied
        self.register_buffer("higher", torch.ones(self.ranks, self.ranks).triu(1), False)

    @torch.no_grad()
    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Features by view; then for each held card its features, its view and its index."""
        part = {name: observations[:, span] for name, span in self.segments.items()}
        hand = part["hand"]
        cards = self.suits * self.ranks
        played = part["played"].reshape(-1, self.players, cards).sum(1)
        unseen = (self.copies - hand - played - part["turned_up"]) / self.copies
        facts = self._facts(part, unseen)
        table = torch.cat([self.table(**facts), *(part[name] for name in _COPIED)], 1)

        view, card = hand.nonzero().unbind(1)
        suit = card // self.ranks
        strength = card % self.ranks
        above = self.higher.index_select(0, strength)
        below = self.higher.T.index_select(0, strength)
        in_suit = view * self.suits + suit
        own, out, best = (
            plane.reshape(-1, self.ranks).index_select(0, in_suit)
            for plane in (hand, unseen, part["best"])
        )
        voids = part["voids"].reshape(-1, self.players, self.suits)[:, 1:].sum(1)
        shared = ("bidding", "has_trump", "leading", "after", "need", "held", "pressure", "dealt")
        each = {name: facts[name].index_select(0, view) for name in shared}
        trump = (suit == 0) * each["has_trump"]
        higher_out = (out * above).sum(1)
        beats = (each["leading"] + (best * below).sum(1) + trump * (1 - best.sum(1))).clamp(max=1)
        none_above = (1 - each["dealt"]).clamp(min=1e-3) ** (higher_out * self.copies)
        features = self.card(
            **each,
            trump=trump,
            follows=part["led"].reshape(-1).index_select(0, in_suit),
            beats=beats,
            above=higher_out,
            below=(out * below).sum(1),
            own_above=(own * above).sum(1),
            own_below=(own * below).sum(1),
            none_above=none_above,
            wins=beats * none_above ** (each["after"] / (self.players - 1)),
            voids=voids.reshape(-1).index_select(0, in_suit),
        )
        return table, features, view, card

    def _facts(self, part: dict[str, Tensor], unseen: Tensor) -> dict[str, Tensor]:
        """Numbers that hold for a whole view."""
        needed = part["needed"].reshape(-1, self.players, self.counts)
        needs = (needed * torch.arange(self.counts, device=needed.device)).sum(2)
        held = part["hand"].sum(1)
        in_trick = part["trick"].sum(1)
        has_trump = part["has_trump"][:, 0]
        others_hold = held * (self.players - 1) - in_trick
        return {
            "bidding": part["bidding"][:, 0],
            "has_trump": has_trump,
            "can_make": needed[:, 0].sum(1),
            "leading": (in_trick == 0).float(),
            "after": self.players - 1 - in_trick,
            "held": held,
            "need": needs[:, 0],
            "spare": held - needs[:, 0],
            "pressure": needs.sum(1) - held * part["bids"].sum(1) / self.players,
            "dealt": others_hold / (unseen.sum(1) * self.copies).clamp(min=1),
            "trumps_held": part["hand"][:, : self.ranks].sum(1) * has_trump,
            "trumps_unseen": unseen[:, : self.ranks].sum(1) * has_trump,
        }


class CardNetwork(nn.Module):
    """From `[batch, observation]` to `[batch, actions]` logits and `[batch, 1]` values."""

    def __init__(self, rules: Rules, card_width: int, trunk_width: int) -> None:
        super().__init__()
        encoding = encoding_of(rules)
        self.cards = encoding.cards
        self.counts = encoding.counts
        self.features = _Features(rules)
        self.card = _layers(_CARD.width, card_width, card_width)
        self.trunk = _layers(self.features.table_width + card_width, trunk_width, trunk_width)
        self.context = CentredLinear(trunk_width, card_width, gain=0.05)
        self.worth = CentredLinear(card_width, 1, gain=0.1)
        self.bid = CentredLinear(trunk_width, self.counts, gain=0.05)
        self.value = CentredLinear(trunk_width, 1, gain=0.3)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        table, features, view, index = self.features(observations)
        card = self.card(features)
        summary = self.trunk(torch.cat([table, pool(card, view, table) * 0.5], 1))

        scores = (card * self.context(summary).index_select(0, view)).sum(1)
        plays = scores.new_zeros(table.shape[0] * self.cards)
        plays = plays.scatter(0, view * self.cards + index, scores).view(-1, self.cards)
        # Bids start out near a sum of what each card is worth, which keeps the high ones in use.
        tricks = pool((self.worth(card) - 0.7).sigmoid(), view, table)
        distance = torch.arange(self.counts, device=tricks.device) - tricks
        bids = self.bid(summary) - 0.5 * distance * distance
        return torch.cat([bids, plays], 1), self.value(summary)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]


def _layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        CentredLinear(inputs, hidden), nn.ReLU(True), CentredLinear(hidden, outputs), nn.ReLU(True)
    )
