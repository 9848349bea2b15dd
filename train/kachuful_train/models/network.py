"""The policy: shared weights for every card, seat, play and bid, around one trunk."""

import torch
from torch import Tensor, nn

from kachuful_env.engine import MAX_SUITS, MOVES
from kachuful_train.config import NetworkConfig
from kachuful_train.features import (
    BID,
    CARD,
    MATCH_FEATURES,
    OUTCOMES,
    PLAY,
    RIVAL_FEATURES,
    SEAT,
    TABLE,
    Tokens,
    pool,
    starts,
)
from kachuful_train.models.foresight import OutcomeHead, Prediction, WinHead
from kachuful_train.models.layers import CentredLinear

_POOL_SCALE = 0.25
"""Keeps a sum over a typical hand or table near the size of one token."""


class Block(nn.Module):
    """A residual two-layer perceptron."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = CentredLinear(width, width), CentredLinear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.outer(self.inner(self.norm(x)).relu_()).add_(x)
        return result


class MoveHead(nn.Module):
    """Scores each move from its own token, scaled and shifted by its view's summary."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.own, self.hidden = CentredLinear(inputs, width), CentredLinear(width, width)
        self.score = CentredLinear(width, 1, gain=0.05)

    def forward(
        self, moves: Tensor, view: Tensor, scale: Tensor, shift: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each move's embedding, and its score."""
        joined = shift.index_select(0, view).addcmul_(self.own(moves), scale.index_select(0, view))
        return joined.relu_(), self.score(self.hidden(joined).relu_()).reshape(-1)


class Network(nn.Module):
    """From `Tokens` to `[views, MOVES]` logits.

    Plays are summed by seat and by led suit, and so inform the seats and the cards of that suit.
    Seats and cards are summed into the trunk, whose summary informs the score of each move.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        play, token, trunk = config.play_width, config.token_width, config.trunk_width
        rival, match, worth = (
            (len(RIVAL_FEATURES), len(MATCH_FEATURES), 2 * OUTCOMES) if config.stakes else (0, 0, 0)
        )
        self.play = CentredLinear(PLAY.width, play)
        self.seat = CentredLinear(SEAT.width + play + rival, token)
        self.card = CentredLinear(CARD.width + play, token)
        self.cards = nn.ModuleList(CentredLinear(token, token) for _ in range(config.card_layers))
        self.table = CentredLinear(TABLE.width + 2 * token + match + worth, trunk)
        self.trunk = nn.Sequential(
            *(Block(trunk) for _ in range(config.blocks)), nn.LayerNorm(trunk)
        )
        self.scale, self.shift = CentredLinear(trunk, token), CentredLinear(trunk, token)
        nn.init.ones_(self.scale.bias)
        self.card_head = MoveHead(token, token)
        self.bid_head = MoveHead(BID.width + worth, token)
        if config.stakes:
            self.card_outcomes, self.bid_outcomes = (
                OutcomeHead(token, trunk),
                OutcomeHead(token, trunk),
            )
            self.win = WinHead(trunk)

    def forward(self, tokens: Tokens) -> Tensor:
        return self.predict(tokens).logits

    def predict(self, tokens: Tokens) -> Prediction:
        (card, summary), stakes = self._summarise(tokens), tokens.stakes
        cards, bids, context = tokens.cards, tokens.bids, (self.scale(summary), self.shift(summary))
        slots = cards.view * MOVES + cards.place
        playable = (tokens.legal & ~tokens.bidding[:, None]).reshape(-1).index_select(0, slots)
        picked = playable.nonzero()[:, 0]
        holder = cards.view.index_select(0, picked)
        played = self.card_head(card.index_select(0, picked), holder, *context)
        offered = torch.cat([bids.features, _squashed(stakes.bids)], 1) if stakes else bids.features
        bid = self.bid_head(offered, bids.view, *context)
        moves = torch.cat([slots.index_select(0, picked), bids.view * MOVES + bids.place])
        if not stakes:
            return Prediction(
                _by_move(moves, torch.cat([played[1], bid[1]])[:, None], summary)[:, :, 0]
            )
        rows = [
            self.card_outcomes(
                *played, stakes.own.index_select(0, holder), summary, stakes.match, holder
            ),
            self.bid_outcomes(*bid, stakes.bids, summary, stakes.match, bids.view),
        ]
        dense = _by_move(moves, torch.cat(rows), summary)
        return Prediction(dense[:, :, 0], dense[:, :, 1:], self.win(summary, stakes.match))

    def _summarise(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """An embedding of each card held, and a summary of each view."""
        table, cards, seats, plays = tokens.table, tokens.cards, tokens.seats, tokens.plays
        played = self.play(plays.features).relu_()
        players = starts(tokens.players).index_select(0, plays.view) + plays.place
        by_seat = pool(played, players, seats.view)
        by_suit = pool(played, plays.view * MAX_SUITS + plays.suit, table, MAX_SUITS)
        in_suit = by_suit.index_select(0, cards.view * MAX_SUITS + cards.suit)

        # What `stakes` adds comes last, so that a network trained without it can be widened.
        rivals, match = (
            ([stakes.rivals], [stakes.match, _squashed(stakes.own)])
            if (stakes := tokens.stakes)
            else ([], [])
        )
        seat = self.seat(torch.cat([seats.features, by_seat, *rivals], 1)).relu_()
        card = self.card(torch.cat([cards.features, in_suit * _POOL_SCALE], 1)).relu_()
        for layer in self.cards:
            card = card + layer(card).relu_()
        pooled = [pool(seat, seats.view, table), pool(card, cards.view, table)]
        joined = torch.cat([table, *(each * _POOL_SCALE for each in pooled), *match], 1)
        return card, self.trunk(self.table(joined))


def _squashed(worth: Tensor) -> Tensor:
    return (worth[:, 1:] / 3).tanh().reshape(-1, 2 * OUTCOMES)


def _by_move(moves: Tensor, values: Tensor, summary: Tensor) -> Tensor:
    """`[views, MOVES, width]` from a row for each of `moves`, and zeros elsewhere."""
    return pool(values, moves, summary, MOVES).view(-1, MOVES, values.shape[1])


def masked_log_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """Log-probabilities in which an illegal move's is hugely negative, but finite."""
    return logits.masked_fill(~legal, -1e9).log_softmax(1)
