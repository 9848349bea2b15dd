"""Train a GRU policy that remembers its whole match, and evaluate it as a StatefulBot."""

import argparse
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from kachuful_agents import StatefulBot, evaluate
from kachuful_env import BatchEnv, View

WIDTH = 128


class Policy(nn.Module):
    def __init__(self, observed: int, actions: int, remembers: bool) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(observed, WIDTH), nn.ReLU())
        self.gru = nn.GRUCell(WIDTH, WIDTH)
        self.head = nn.Linear(2 * WIDTH, actions)
        self.remembers = remembers

    def forward(self, observation: Tensor, mask: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the state for this seat's next decision."""
        seen = self.embed(observation)
        state = self.gru(seen, state * self.remembers)
        return self.head(torch.cat([seen, state], -1)).masked_fill(mask == 0, -1e9), state


class Recurrent(StatefulBot):
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.state = torch.zeros(WIDTH)

    def fresh(self) -> Self:
        return type(self)(self.policy)  # The seats share the network, and nothing else.

    @torch.no_grad()
    def choose(self, view: View) -> int | str:
        logits, self.state = self.policy(*map(torch.tensor, view.observation()), self.state)
        return view.move_of(logits.argmax())


def self_play_loss(env: BatchEnv, policy: Policy) -> Tensor:
    """REINFORCE with an entropy bonus over a match at each table, with a state for each seat."""
    env.reset()
    states = torch.zeros(len(env), env.max_players, WIDTH)
    hands = np.zeros(len(env), np.int64)
    rewards = np.zeros((len(env), len(env.rule_sets[0].hand_sizes), env.max_players), np.float32)
    steps = []
    while len(rows := np.flatnonzero(~env.done)):
        seats = env.turn[rows]
        logits, state = policy(*map(torch.tensor, env.observe(rows)), states[rows, seats])
        states = states.index_put((torch.tensor(rows), torch.tensor(seats)), state)
        chances = Categorical(logits=logits, validate_args=False)
        actions = chances.sample()
        steps.append((chances.log_prob(actions), chances.entropy(), (rows, hands[rows], seats)))
        step = env.step(actions.numpy(), rows)
        rewards[rows, hands[rows]] += step.rewards
        hands[rows] += step.hand_size > 0
    # A move is credited with its own seat's reward for its own hand.
    gains = [torch.tensor(rewards[at]) / 10 * log + 0.05 * entropy for log, entropy, at in steps]
    return -torch.cat(gains).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=200, help="of 32 matches each")
    parser.add_argument("--max-hand", type=int, default=7)
    parser.add_argument("--deals", type=int, default=200, help="to evaluate on")
    parser.add_argument("--forget", action="store_true", help="the control: carry no state")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    rules = {"max_hand": options.max_hand}
    env = BatchEnv(rules, 32, seed=options.seed, reward="margin", skip_forced=True)
    policy = Policy(env.encoding.size, env.encoding.actions, remembers=not options.forget)
    optimizer = torch.optim.Adam(policy.parameters(), 3e-3)
    for _ in range(options.updates):
        optimizer.zero_grad()
        self_play_loss(env, policy).backward()
        optimizer.step()

    for opponent in ("random", "heuristic"):
        result = evaluate(Recurrent(policy), opponent, rules, deals=options.deals)
        print(f"against {opponent}: {result.margin:+.1f} ± {result.margin_ci95:.1f}")


if __name__ == "__main__":
    main()
