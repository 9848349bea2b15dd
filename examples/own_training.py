"""Train a network by self-play through the AEC loop, export it, and evaluate it."""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import kachuful_env
from kachuful_agents import evaluate
from kachuful_train import export_policy

Decision = tuple[Tensor, Tensor, Tensor]
"""An observation, its mask and the action taken."""


def policy(network: nn.Module, observations: Tensor, masks: Tensor) -> Categorical:
    return Categorical(logits=network(observations).masked_fill(masks == 0, -1e9))


@torch.no_grad()
def play(env: kachuful_env.KachufulEnv, network: nn.Module) -> tuple[list[Decision], list[float]]:
    """The decisions of one match, and what each one's own seat earned from that hand."""
    decisions: list[Decision] = []
    returns: list[float] = []
    unpaid: dict[str, list[Decision]] = {agent: [] for agent in env.possible_agents}
    env.reset()
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        over = terminated or truncated
        if over or env.view(agent).bidding:  # so `reward` is for the hand before
            decisions += unpaid[agent]
            returns += [reward] * len(unpaid[agent])
            unpaid[agent] = []
        if over:
            env.step(None)
        elif seen["action_mask"].sum() == 1:  # a forced move teaches nothing
            env.step(seen["action_mask"].argmax())
        else:
            observation = torch.tensor(seen["observation"])
            mask = torch.tensor(seen["action_mask"])
            action = policy(network, observation, mask).sample()
            unpaid[agent].append((observation, mask, action))
            env.step(action)
    return decisions, returns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1000, help="to train on")
    parser.add_argument("--deals", type=int, default=500, help="to evaluate on")
    parser.add_argument("--out", type=Path, default=Path("own_training.onnx"))
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; choose another --out")

    torch.manual_seed(0)
    torch.set_num_threads(1)
    env = kachuful_env.env(reward="margin")
    env.reset(seed=0)
    size = env.encoding.size
    actions = env.encoding.actions
    network = nn.Sequential(nn.Linear(size, 128), nn.ReLU(), nn.Linear(128, actions))
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    for _ in range(options.matches):  # REINFORCE with an entropy bonus
        decisions, returns = play(env, network)
        observations, masks, taken = map(torch.stack, zip(*decisions, strict=True))
        chances = policy(network, observations, masks)
        advantages = torch.tensor(returns) / 10
        loss = -(advantages * chances.log_prob(taken) + 0.05 * chances.entropy()).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    export_policy(network, env.rules, options.out)
    for opponent in ("random", "heuristic"):
        result = evaluate(options.out, opponent, env.rules, deals=options.deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
