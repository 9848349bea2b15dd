"""Put a network of your own in our trainer."""

import argparse

import torch
from torch import Tensor, nn

from kachuful_train import NetworkConfig, Tokens, load_config, train


class Scorer(nn.Sequential):
    """A perceptron that finds its input's width on first use."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(nn.LazyLinear(width), nn.Tanh(), nn.Linear(width, outputs))


class SmallNetwork(nn.Module):
    """Scores each card and each bid beside a summary of the hand and the table."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.token_width
        self.embed = Scorer(width, width)
        self.card = Scorer(width, 1)
        self.bid = Scorer(width, 1)

    def forward(self, tokens: Tokens) -> Tensor:
        cards = tokens.cards
        views = tokens.table.shape[0]
        embedded = self.embed(cards.features)
        hands = embedded.new_zeros(views, embedded.shape[1])
        hands = hands.scatter_add(0, cards.view[:, None].expand_as(embedded), embedded)
        summary = torch.cat([tokens.table, hands / 4], 1)

        logits = []
        for head, moves in ((self.bid, tokens.bids), (self.card, cards)):
            scores = head(torch.cat([moves.features, summary[moves.view]], 1)).flatten()
            blank = scores.new_zeros(views * 27)
            logits.append(blank.scatter(0, moves.view * 27 + moves.place, scores).view(-1, 27))
        return torch.where(tokens.bidding[:, None], logits[0], logits[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/own_network")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()

    config = load_config("quick", ["decisions=2e6", *options.overrides])
    if result := train(config, options.out, network=SmallNetwork):
        for each in result.evaluations:
            print(f"against {each.opponent}: {each.margin:+.1f} ± {each.margin_ci95:.1f}")


if __name__ == "__main__":  # each worker imports this file
    main()
