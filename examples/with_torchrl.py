"""Train with TorchRL's PPO on the native vector environment, one hand an episode."""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.data import Binary
from torchrl.envs import DTypeCastTransform, GymWrapper, RewardScaling, default_info_dict_reader
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from kachuful_agents import evaluate
from kachuful_train import export_policy

TABLES = 256
STEPS = 2048
"""Played at once, and between updates."""


def make_env(tables: int, **options: Any) -> Any:
    """Many tables as one TorchRL environment, which restarts them itself and reads the masks."""
    envs: Any = gymnasium.make_vec(
        "kachuful_agents:Kachuful-v0",
        tables,
        autoreset_mode="Disabled",
        illegal_action="raise",
        **options,
    )
    masks = Binary(shape=(tables, envs.encoding.actions), dtype=torch.int8)
    env = GymWrapper(envs, categorical_action_encoding=True)
    env.set_info_dict_reader(default_info_dict_reader(["action_mask"], [masks]))
    return env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["action_mask"]))


def perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))


def make_actor(network: nn.Module) -> Any:
    return ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=100)
    parser.add_argument("--opponents", default="heuristic", help="such as an earlier --out")
    parser.add_argument("--deals", type=int, default=500, help="to evaluate on")
    parser.add_argument("--out", type=Path, default=Path("torchrl.onnx"))
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; choose another --out")

    torch.manual_seed(0)
    torch.set_num_threads(1)
    env = make_env(TABLES, opponents=options.opponents, episode="hand", skip_forced=True)
    env.set_seed(0)
    network = perceptron(env.encoding.size, env.encoding.actions)
    actor = make_actor(network)
    critic = ValueOperator(perceptron(env.encoding.size, 1))
    advantage = GAE(gamma=1, lmbda=0.9, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.05, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), 2e-3)
    scaled = env.append_transform(RewardScaling(loc=0, scale=0.1))
    collector = Collector(
        scaled,
        actor,
        frames_per_batch=STEPS,
        total_frames=STEPS * options.updates,
        auto_register_policy_transforms=False,
    )
    for batch in collector:
        with torch.no_grad():
            steps = advantage(batch).reshape(-1)
        for rows in torch.randperm(STEPS).split(256):
            losses = ppo(steps[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()

    export_policy(network, env.rules, options.out, episode="hand")
    for opponent in ("random", "heuristic"):
        result = evaluate(options.out, opponent, env.rules, deals=options.deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
