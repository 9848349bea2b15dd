"""Give our network a head that guesses the rivals' cards, and train it beside the policy."""

import argparse

from torch import Tensor, nn

from kachuful_train import (
    Decisions,
    Minibatch,
    Network,
    NetworkConfig,
    Prediction,
    Tokens,
    load_config,
    train,
)

SUITS = 4
RANKS = 13


class Guesser(Network):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        width = config.token_width
        self.context = nn.Linear(config.trunk_width, width)
        self.guess = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, RANKS))

    def forward(self, tokens: Tokens) -> Prediction:
        said = super().forward(tokens)
        assert said.embeddings is not None
        cards, seats, summary = said.embeddings
        # The network knows a suit only by the cards that it holds in it.
        suits = cards.new_zeros(summary.shape[0] * SUITS, cards.shape[1])
        suits = suits.index_add(0, tokens.cards.view * SUITS + tokens.cards.suit, cards)
        suits = suits.view(-1, SUITS, cards.shape[1]) + self.context(summary)[:, None]
        logits = self.guess(seats[:, None] + suits[tokens.seats.view])  # [seats, suits, ranks]
        return said._replace(extras={"cards": logits})


def cards_held(decisions: Decisions) -> Tensor:
    return decisions.hands[:, :, :SUITS, :RANKS] > 0


def guessing_error(batch: Minibatch) -> Tensor:
    seats = batch.tokens.seats
    held = batch.targets["held"][seats.view, seats.place].float()
    guessed = batch.prediction.extras["cards"]
    errors = nn.functional.binary_cross_entropy_with_logits(guessed, held, reduction="none")
    return errors.mean((1, 2)) @ batch.weights[seats.view]


def report(metrics: dict[str, float]) -> None:
    print(f"{metrics['decisions']:,} decisions: the error is {metrics['cards_loss']:.3f}")


if __name__ == "__main__":  # each worker imports this file
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/rivals_cards")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()
    train(
        load_config("quick", ["decisions=1e6", *options.overrides]),
        options.out,
        network=Guesser,
        targets={"held": cards_held},
        losses={"cards": guessing_error},
        on_metrics=report,
    )
