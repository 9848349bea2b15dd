"""Write a bot by hand, and evaluate it against ours."""

import argparse

from kachuful_agents import SimpleBot, evaluate
from kachuful_env import View


class HighOrLow(SimpleBot):
    """Bids its aces and trumps, and plays high until it has its tricks."""

    def choose(self, view: View) -> int | str:
        deck = view.rules.deck

        def power(card: int | str) -> int:
            rank, suit = deck.split(str(card))
            return deck.ranks.index(rank) + len(deck.ranks) * (suit == view.trump)

        if view.bidding:
            winners = sum(power(card) >= len(deck.ranks) - 1 for card in view.hand)
            return min(view.legal_moves, key=lambda bid: abs(int(bid) - winners))
        pick = min if view.tricks[view.seat] == view.bids[view.seat] else max
        return pick(view.legal_moves, key=power)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=200)
    deals = parser.parse_args().deals
    for opponent in ("random", "heuristic", "champion"):
        result = evaluate(HighOrLow(), opponent, deals=deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
