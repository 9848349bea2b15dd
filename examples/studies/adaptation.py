"""Does an agent learn, within one match, to read rivals that it never trained with?"""

import argparse
import copy
from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor, nn

from kachuful_agents import SimpleBot, StatefulBot, evaluate
from kachuful_agents.arena import half_width
from kachuful_env import View

CARDS = [f"{rank}S" for rank in (*range(2, 11), *"JQKA")]
RULES = {"players": 2, "suits": 1, "hook": False, "schedule": [1] * 16}


class Rival(SimpleBot):
    """Bids 1 with six cards in a row, going round from the ace to the 2. Which six is hidden."""

    def __init__(self, first: int) -> None:
        self.cards = np.roll(CARDS, -first)[:6].tolist()

    def choose(self, view: View) -> int | str:
        return int(view.hand[0] in self.cards) if view.bidding else view.hand[0]


class Network(nn.Module):
    """The logit of taking the trick. The control's memory, the last 13 inputs, is blanked."""

    def __init__(self, remembers: bool) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(27, 64), nn.ReLU(), nn.Linear(64, 1))
        self.shown = torch.tensor([True] * 14 + [remembers] * 13)

    def forward(self, inputs: Tensor) -> Tensor:
        logits: Tensor = self.layers(inputs * self.shown)
        return logits[..., 0]


class Agent(StatefulBot):
    """Remembers the rival's bid with each card that it has shown: +1 for 1, and -1 for 0."""

    def __init__(self, network: Network, log: Callable[[Tensor, int], None] | None = None) -> None:
        self.network = network
        self.log = log
        self.memory = np.zeros(len(CARDS))

    def fresh(self) -> Self:
        return copy.copy(self)

    @torch.no_grad()
    def choose(self, view: View) -> int:
        bid = view.bids[1 - view.seat]
        signal = 0 if bid is None else 2 * bid - 1
        own = [card == view.hand[0] for card in CARDS]
        self.inputs = torch.tensor([*own, signal, *(signal * self.memory)], dtype=torch.float32)
        chance = self.network(self.inputs).sigmoid().item()
        return int(chance * view.payoff[1][1] > (1 - chance) * view.payoff[0][0])

    def on_hand_end(self, view: View, points: list[int]) -> None:
        shown = view.plays[view.dealer != view.seat]  # the dealer plays last
        self.memory[CARDS.index(shown)] = 1 if view.bids[1 - view.seat] else -1
        if self.log:
            self.log(self.inputs, view.tricks[view.seat])


def train(rivals: list[Rival], deals: int, updates: int, seed: int) -> list[Network]:
    """The adaptive network and the control, fitted to the same hands against `rivals`."""
    hands: list[tuple[Tensor, int]] = []
    watcher = Agent(Network(remembers=True), log=lambda *hand: hands.append(hand))
    evaluate(watcher, rivals, RULES, deals=deals, seed=seed)
    inputs = torch.stack([each for each, _ in hands])
    taken = torch.tensor([float(tricks) for _, tricks in hands])

    networks = [Network(remembers=True), Network(remembers=False)]
    for network in networks:
        optimizer = torch.optim.Adam(network.parameters(), 3e-3)
        for rows in torch.randint(len(hands), (updates, 256)):
            loss = nn.functional.binary_cross_entropy_with_logits(
                network(inputs[rows]), taken[rows]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return networks


def draw(axes: Axes, by_deal: np.ndarray, label: str, color: str) -> None:
    mean = by_deal.mean(axis=0)
    reach = np.apply_along_axis(half_width, 0, by_deal)
    numbers = 1 + np.arange(len(mean))
    axes.plot(numbers, mean, marker="o", label=label, color=color)
    axes.fill_between(numbers, mean - reach, mean + reach, alpha=0.2, color=color, linewidth=0)
    axes.set_xlabel("hand number")
    axes.legend(loc="lower right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training-deals", type=int, default=1000)
    parser.add_argument("--updates", type=int, default=2000)
    parser.add_argument("--deals", type=int, default=2000, help="to evaluate on")
    parser.add_argument("--seed", type=int, default=1, help="of training, which evaluation avoids")
    parser.add_argument("--out", type=Path, default=Path("adaptation.png"))
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; choose another --out")
    if not options.out.parent.is_dir():
        parser.error(f"{options.out.parent} is not a folder")

    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    family = [Rival(first) for first in range(len(CARDS))]
    pools = {"training rivals": family[::2], "held-out rivals": family[1::2]}
    networks = train(family[::2], options.training_deals, options.updates, options.seed + 1)

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    for name, pool in pools.items():
        results = [evaluate(Agent(each), pool, RULES, deals=options.deals) for each in networks]
        adaptive, control = (result.deal_hand_margins for result in results)
        gains = adaptive - control
        if name == "held-out rivals":
            draw(left, adaptive, "adaptive agent", "tab:blue")
            draw(left, control, "control", "tab:gray")
        draw(right, gains, name, "tab:blue" if name == "held-out rivals" else "tab:orange")
        for span, hands in {"hand 1": gains[:, :1], "hands 9 to 16": gains[:, 8:]}.items():
            gain = hands.mean()
            reach = half_width(hands.mean(axis=1))
            print(f"{name}, {span}: memory gains {gain:+.2f} ± {reach:.2f} points a hand")
    left.set(title="Against held-out rivals", ylabel="margin in the hand")
    right.set(title="Adaptive agent less control, on the same deals", ylabel="gain in the hand")
    right.axhline(0, color="black", linewidth=0.8)
    figure.savefig(options.out, dpi=120)


if __name__ == "__main__":
    main()
