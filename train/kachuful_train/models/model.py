"""The trained parts together, and a network as a bot."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from kachuful_agents import Bot
from kachuful_env import BatchEnv, KachufulError, ViewBatch
from kachuful_env.engine import MOVES, Ints
from kachuful_train.config import NetworkConfig
from kachuful_train.features import Features, Tokens, tokens_of
from kachuful_train.models.critic import Critic
from kachuful_train.models.network import Network, masked_log_softmax

NetworkFactory = Callable[[NetworkConfig], nn.Module]
"""Makes a module from `Tokens` to `[views, MOVES]` logits."""


class Model(nn.Module):
    """The features, the policy network and the critic."""

    def __init__(self, config: NetworkConfig, network: NetworkFactory | None = None) -> None:
        super().__init__()
        self.features, self.network = Features(), (network or Network)(config)
        with torch.no_grad():
            trial = self.network(tokens_of(BatchEnv(tables=2, seed=0).views(), torch.device("cpu")))
        if not isinstance(trial, Tensor) or trial.shape != (2, MOVES):
            raise KachufulError(f"a network must return [views, {MOVES}] logits")
        self.critic = Critic(config.critic_width)

    @property
    def device(self) -> torch.device:
        return self.critic.value.weight.device

    def describe(self, views: ViewBatch) -> Tokens:
        return tokens_of(views, self.device)

    def forward(self, tokens: Tokens) -> Tensor:
        """`[views, MOVES]` log-probabilities."""
        return masked_log_softmax(self.network(tokens), tokens.legal)


class ModelBot(Bot):
    """Plays a model's likeliest move, without exporting it first."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @torch.inference_mode()
    def act(self, views: ViewBatch) -> Ints:
        log_probabilities: Tensor = self.model(self.model.describe(views))
        return log_probabilities.argmax(1).cpu().numpy()
