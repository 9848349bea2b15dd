"""The policy: shared weights for every card, seat, play and bid, around one trunk."""

import torch
from torch import Tensor, nn

from kachuful_env.layout import MAX_SUITS, MOVES
from kachuful_train import feature_list
from kachuful_train.config import NetworkConfig
from kachuful_train.tokens import Tokens, pool, starts

_POOL_SCALE = 0.25
"""Keeps a sum over a typical hand or table near the size of one token."""


class Block(nn.Module):
    """A residual two-layer perceptron."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.outer(self.inner(self.norm(x)).relu_()).add_(x)
        return result


class MoveHead(nn.Module):
    """Scores each move from its own token and its view's summary."""

    def __init__(self, inputs: int, summary: int, width: int) -> None:
        super().__init__()
        self.own, self.context = nn.Linear(inputs, width), nn.Linear(summary, width, bias=False)
        self.hidden, self.score = nn.Linear(width, width), nn.Linear(width, 1, bias=False)
        nn.init.normal_(self.score.weight, std=0.01)

    def forward(self, moves: Tensor, view: Tensor, summary: Tensor) -> Tensor:
        joined = self.own(moves).add_(self.context(summary).index_select(0, view)).relu_()
        scores: Tensor = self.score(self.hidden(joined).relu_())
        return scores.flatten()


class Network(nn.Module):
    """Returns `[views, 27]` logits, and a `[views, width]` summary for the critic to build on.

    Plays are summed by seat and by led suit, and so inform the seats and the cards of that suit.
    Seats and cards are summed into the trunk, whose summary informs the score of each move.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        play, token, trunk = config.play_width, config.token_width, config.trunk_width
        self.play = nn.Linear(feature_list.PLAY.width, play)
        self.seat = nn.Linear(feature_list.SEAT.width + play, token)
        self.card = nn.Linear(feature_list.CARD.width + play, token)
        self.cards = nn.ModuleList(nn.Linear(token, token) for _ in range(config.card_layers))
        self.table = nn.Linear(feature_list.TABLE.width + 2 * token, trunk)
        self.trunk = nn.Sequential(*(Block(trunk) for _ in range(config.blocks)), nn.LayerNorm(trunk))
        self.card_head = MoveHead(token, trunk, token)
        self.bid_head = MoveHead(feature_list.BID.width, trunk, token)

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        table, cards, seats, plays, bids = tokens.table, *tokens[4:]
        played = self.play(plays.features).relu_()
        players = starts(tokens.players).index_select(0, plays.view) + plays.place
        by_seat = pool(played, players, seats.view)
        by_suit = pool(played, plays.view * MAX_SUITS + plays.suit, table, MAX_SUITS)
        in_suit = by_suit.index_select(0, cards.view * MAX_SUITS + cards.suit)

        seat = self.seat(torch.cat([seats.features, by_seat], 1)).relu_()
        card = self.card(torch.cat([cards.features, in_suit * _POOL_SCALE], 1)).relu_()
        for layer in self.cards:
            card = card + layer(card).relu_()
        pooled = [pool(seat, seats.view, table), pool(card, cards.view, table)]
        summary = self.trunk(self.table(torch.cat([table, *(p * _POOL_SCALE for p in pooled)], 1)))

        slots = cards.view * MOVES + cards.place
        playable = (tokens.legal & ~tokens.bidding[:, None]).flatten().index_select(0, slots)
        picked = playable.nonzero()[:, 0]
        owners = cards.view.index_select(0, picked)
        scores = [
            self.card_head(card.index_select(0, picked), owners, summary),
            self.bid_head(bids.features, bids.view, summary),
        ]
        moves = torch.cat([slots.index_select(0, picked), bids.view * MOVES + bids.place])
        logits = table.new_zeros(table.shape[0] * MOVES).scatter(0, moves, torch.cat(scores))
        return logits.view(-1, MOVES), summary


def masked_log_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """Log-probabilities in which an illegal move's is hugely negative, but finite."""
    return logits.masked_fill(~legal, -1e9).log_softmax(1)
