"""Clone a bot from a dataset of its play, export the clone, and measure it."""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn

from kachuful_agents import Dataset, evaluate, make_dataset
from kachuful_train import export_policy


def choices(data: Dataset, shard: int | None = None) -> list[Tensor]:
    """Observations, masks, and targets: the teacher's probabilities, or else its one move."""
    arrays = data.read(shard=shard, skip_forced=True)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    made = nn.functional.one_hot(tensors["actions"], tensors["masks"].shape[1])
    targets = torch.where(tensors["has_probabilities"][:, None], tensors["probabilities"], made)
    return [tensors["observations"], tensors["masks"], targets]


def logits(network: nn.Module, observations: Tensor, masks: Tensor) -> Tensor:
    scores: Tensor = network(observations)
    return scores.masked_fill(masks == 0, -1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", nargs="?", default="champion")
    parser.add_argument("--matches", type=int, default=4000, help="to learn from")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--deals", type=int, default=500, help="to evaluate on")
    parser.add_argument("--out", type=Path, default=Path("runs/clone"))
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; choose another --out")

    data = make_dataset(options.out / "data", options.teacher, matches=options.matches)
    unseen = make_dataset(options.out / "unseen", options.teacher, matches=50, seed=1)
    observations, masks, targets = choices(unseen)

    torch.manual_seed(0)
    torch.set_num_threads(1)
    hidden = [nn.Linear(observations.shape[1], 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()]
    network = nn.Sequential(*hidden, nn.Linear(256, masks.shape[1]))
    optimizer = torch.optim.Adam(network.parameters(), 3e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, options.epochs * data.shards)
    for epoch in range(1, options.epochs + 1):
        for shard in torch.randperm(data.shards).tolist():  # only one is in memory at a time
            seen, legal, wanted = choices(data, shard)
            for rows in torch.randperm(len(seen)).split(256):
                guessed = logits(network, seen[rows], legal[rows])
                loss = nn.functional.cross_entropy(guessed, wanted[rows])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            schedule.step()
        agrees = logits(network, observations, masks).argmax(1) == targets.argmax(1)
        print(f"epoch {epoch}: agrees in {agrees.float().mean():.1%} of unseen choices")

    export_policy(network, data.rules, options.out / "bot.onnx")
    for opponent in dict.fromkeys(["random", "heuristic", options.teacher]):
        result = evaluate(options.out, opponent, data.rules, deals=options.deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
