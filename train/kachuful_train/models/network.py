"""The policy: shared weights for every card, seat, play and bid, around one trunk."""

import torch
from torch import Tensor, nn

from kachuful_agents.features import (
    BID,
    CARD,
    MATCH_FEATURES,
    OUTCOMES,
    PLAY,
    RIVAL_FEATURES,
    SEAT,
    TABLE,
)
from kachuful_agents.inference import POOL_SCALE
from kachuful_env.engine import MOVES
from kachuful_train.config import NetworkConfig
from kachuful_train.features import Padded, Tokens, pool
from kachuful_train.models.heads import Embeddings, OutcomeHead, Prediction, Scored, WinHead
from kachuful_train.models.layers import CentredLinear
from kachuful_train.models.layout import Layout


class Block(nn.Module):
    """A residual two-layer perceptron."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner = CentredLinear(width, width)
        self.outer = CentredLinear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.outer(self.inner(self.norm(x)).relu_()).add_(x)
        return result


class MoveHead(nn.Module):
    """Scores each move from its own token, scaled and shifted by its view's summary."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.own = CentredLinear(inputs, width)
        self.hidden = CentredLinear(width, width)
        self.score = CentredLinear(width, 1, gain=0.05)

    def forward(self, moves: Tensor, scale: Tensor, shift: Tensor) -> tuple[Tensor, Tensor]:
        """Each move's embedding, and its score."""
        joined = shift.addcmul(self.own(moves), scale).relu_()
        return joined, self.score(self.hidden(joined).relu_())


class Network(nn.Module):
    """From `Tokens` to a `Prediction`. To change it or to add a head, override `forward`.

    Plays are summed by seat and by led suit, and so inform the seats and the cards of that suit.
    Seats and cards are summed into the trunk, whose summary informs the score of each move.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        play = config.play_width
        token = config.token_width
        trunk = config.trunk_width
        rival = len(RIVAL_FEATURES) if config.stakes else 0
        match = len(MATCH_FEATURES) if config.stakes else 0
        worth = 2 * OUTCOMES if config.stakes else 0

        self.play = CentredLinear(PLAY.width, play)
        self.seat = CentredLinear(SEAT.width + play + rival, token)
        self.card = CentredLinear(CARD.width + play, token)
        self.cards = nn.ModuleList(CentredLinear(token, token) for _ in range(config.card_layers))
        self.table = CentredLinear(TABLE.width + 2 * token + match + worth, trunk)
        self.trunk = nn.Sequential(
            *(Block(trunk) for _ in range(config.blocks)), nn.LayerNorm(trunk)
        )
        self.scale = CentredLinear(trunk, token)
        self.shift = CentredLinear(trunk, token)
        nn.init.ones_(self.scale.bias)
        self.card_head = MoveHead(token, token)
        self.bid_head = MoveHead(BID.width + worth, token)
        if config.stakes:
            self.card_outcomes = OutcomeHead(token, trunk)
            self.bid_outcomes = OutcomeHead(token, trunk, config.least_chance)
            self.win = WinHead(trunk)

    def forward(self, tokens: Tokens) -> Prediction:
        slots = tokens.cards.view * MOVES + tokens.cards.place
        playable = (tokens.legal & ~tokens.bidding[:, None]).reshape(-1).index_select(0, slots)
        picked = playable.nonzero()[:, 0]
        layout = Layout.ragged(tokens, picked)
        embeddings = self._embed(layout)
        cards, bids, win_logit = self._score(layout, embeddings)

        offered = tokens.bids.view * MOVES + tokens.bids.place
        moves = torch.cat([slots.index_select(0, picked), offered])
        rows = torch.cat([_joined(cards), _joined(bids)])
        dense = pool(rows, moves, tokens.table, MOVES).view(-1, MOVES, rows.shape[1])
        outcomes = None if win_logit is None else dense[:, :, 1:]
        return Prediction(dense[:, :, 0], outcomes, win_logit, embeddings)

    def score_padded(self, tokens: Padded) -> tuple[Scored, Scored, Tensor | None]:
        """The same arithmetic in the few operations that suit a bot file."""
        layout = Layout.padded(tokens)
        return self._score(layout, self._embed(layout))

    def _embed(self, layout: Layout) -> Embeddings:
        played = self.play(layout.plays).relu_()
        by_seat = layout.sum_by_seat(played)
        in_suit = layout.sum_by_suit(played)

        # What the stakes add comes last, so that a network trained without them can be widened.
        stakes = layout.stakes
        rivals = [stakes.rivals] if stakes else []
        match = [stakes.match, _squashed(stakes.own)] if stakes else []
        seat = self.seat(torch.cat([layout.seats, by_seat, *rivals], -1)).relu_()
        card = self.card(torch.cat([layout.cards, in_suit * POOL_SCALE], -1)).relu_()
        for layer in self.cards:
            card = card + layer(card).relu_()

        pooled = [layout.sum_seats(seat), layout.sum_cards(card)]
        joined = torch.cat([layout.table, *(each * POOL_SCALE for each in pooled), *match], 1)
        return Embeddings(card, seat, self.trunk(self.table(joined)))

    def _score(
        self, layout: Layout, embeddings: Embeddings
    ) -> tuple[Scored, Scored, Tensor | None]:
        """Of the cards and of the bids; and with the stakes, the log-odds of winning."""
        summary = embeddings.summary
        stakes = layout.stakes
        context = [self.scale(summary), self.shift(summary)]
        played = self.card_head(layout.playable(embeddings.cards), *map(layout.for_cards, context))
        offered = torch.cat([layout.bids, _squashed(stakes.bids)], -1) if stakes else layout.bids
        bid = self.bid_head(offered, *map(layout.for_bids, context))
        if not stakes:
            return Scored(played[1]), Scored(bid[1]), None

        own = layout.for_cards(stakes.own)
        return (
            self.card_outcomes(*played, own, summary, stakes.match, layout.for_cards),
            self.bid_outcomes(*bid, stakes.bids, summary, stakes.match, layout.for_bids),
            self.win(summary, stakes.match),
        )


def _squashed(worth: Tensor) -> Tensor:
    return (worth[..., OUTCOMES:] / 3).tanh()


def _joined(moves: Scored) -> Tensor:
    return moves.logits if moves.outcomes is None else torch.cat([moves.logits, moves.outcomes], 1)


def masked_log_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """Log-probabilities in which an illegal move's is hugely negative, but finite."""
    return logits.masked_fill(~legal, -1e9).log_softmax(1)
