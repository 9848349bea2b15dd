"""Train with a KL penalty that holds the policy near a frozen one, and stop once it is near."""

import argparse
import functools

from torch import Tensor

from kachuful_train import Decisions, Minibatch, StopTraining, load_config, load_model, train

NEAR_ENOUGH = 0.05
"""In nats a decision."""

frozen_model = functools.cache(load_model)  # each worker loads its own, once


def frozen_policy(decisions: Decisions) -> Tensor:
    model = frozen_model("champion:points")
    log_probabilities: Tensor = model(model.describe(decisions.views))
    return log_probabilities


def divergence(batch: Minibatch) -> Tensor:
    """For each decision. The trainer then weights them by how they were drawn."""
    frozen = batch.targets["frozen"]
    return (frozen.exp() * (frozen - batch.log_probabilities)).sum(1)


def report(metrics: dict[str, float]) -> None:
    print(f"{metrics['decisions']:,} decisions: the divergence is {metrics['kl_loss']:.3f}")
    if metrics["kl_loss"] < NEAR_ENOUGH:
        raise StopTraining


if __name__ == "__main__":  # each worker imports this file
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/kl_penalty")
    parser.add_argument("overrides", nargs="*", metavar="section.key=value")
    options = parser.parse_args()
    train(
        load_config("quick", ["decisions=1e6", "ppo.loss_weights.kl=0.5", *options.overrides]),
        options.out,
        targets={"frozen": frozen_policy},
        losses={"kl": divergence},
        on_metrics=report,
    )
