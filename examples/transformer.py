"""Train a transformer with tied weights in our trainer, and see its bot file checked."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from kachuful_agents import BotError, load_bot
from kachuful_train import NetworkConfig, Tokens, load_config, train

MOVES = 27


class Transformer(nn.Module):
    """The cards held attend to each other, each having been told of the table and the seats."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.token_width
        self.table, self.seat, self.card, self.bid = (nn.LazyLinear(width) for _ in range(4))
        self.layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0, batch_first=True)
        self.card_score = nn.Linear(width, 1)
        self.bid_score = nn.Linear(width, 1)
        self.bid_score.weight = self.card_score.weight

    def forward(self, tokens: Tokens) -> Tensor:
        cards = tokens.cards
        seats = tokens.seats
        bids = tokens.bids
        context = self.table(tokens.table).index_add(
            0, seats.view, self.seat(seats.features).tanh() / 4
        )
        embedded = self.card(cards.features) + context[cards.view]

        # Attention needs the ragged cards padded to the longest hand.
        at = cards.view, cards.place
        slots: Any = cards.place.max() + 1  # int() would fix it in the trace
        hands = context.new_zeros(context.shape[0], slots, context.shape[1]).index_put(at, embedded)
        held = torch.zeros_like(hands[:, :, 0]).index_put(at, torch.ones_like(embedded[:, 0]))
        attended = self.layer(hands, src_key_padding_mask=held == 0)[at]

        summary = context.index_add(0, cards.view, attended / 4)
        bid_scores = self.bid_score((self.bid(bids.features) + summary[bids.view]).relu())
        blank = context.new_zeros(context.shape[0], MOVES)
        return torch.where(
            tokens.bidding[:, None],
            blank.index_put((bids.view, bids.place), bid_scores[:, 0]),
            blank.index_put(at, self.card_score(attended)[:, 0]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/transformer")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    # The run tries its checkpoint and its export first, and compares each file with the network.
    config = load_config("quick", ["decisions=1e6", *options.overrides])
    if not (result := train(config, options.out, network=Transformer)):
        return
    for each in result.evaluations:
        print(f"against {each.opponent}: {each.margin:+.1f} ± {each.margin_ci95:.1f}")

    content = bytearray(result.bot.read_bytes())
    content[-5000] ^= 1  # the weights come last but for the names and the metadata
    with tempfile.TemporaryDirectory() as scratch:
        (changed := Path(scratch, "changed.onnx")).write_bytes(content)
        try:
            load_bot(changed)
        except BotError as error:
            print(f"with one bit changed: {error}")


if __name__ == "__main__":  # each worker imports this file
    main()
