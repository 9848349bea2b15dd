"""The trained parts together, and a network as a bot."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from kachuful_agents import Bot
from kachuful_env import BatchEnv, KachufulError, ViewBatch
from kachuful_env.layout import MOVES, Ints
from kachuful_train.config import NetworkConfig
from kachuful_train.critic import Critic
from kachuful_train.features import Features
from kachuful_train.legality import as_arrays
from kachuful_train.network import Network, masked_log_softmax
from kachuful_train.tokens import Tokens

NetworkFactory = Callable[[NetworkConfig], nn.Module]
"""Makes a module from `Tokens` to `[views, 27]` logits and a `[views, any]` summary."""


class Model(nn.Module):
    """The features, the policy network and the critic."""

    def __init__(self, config: NetworkConfig, network: NetworkFactory | None = None) -> None:
        super().__init__()
        self.features, self.network = Features(), (network or Network)(config)
        with torch.no_grad():
            trial = self.network(self.features(as_arrays(BatchEnv(tables=2, seed=0).views())))
        if not isinstance(trial, tuple) or trial[0].shape != (2, MOVES) or trial[1].dim() != 2:
            raise KachufulError("a network must return [views, 27] logits and a [views, n] summary")
        self.critic = Critic(trial[1].shape[1], config.critic_width)

    @property
    def device(self) -> torch.device:
        return self.critic.value.weight.device

    def describe(self, views: ViewBatch) -> Tokens:
        tokens: Tokens = self.features(as_arrays(views, self.device))
        return tokens

    def forward(self, tokens: Tokens, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """`[views, 27]` log-probabilities, and each seat token's expected points."""
        logits, summary = self.network(tokens)
        return masked_log_softmax(logits, tokens.legal), self.critic(tokens, hidden, summary)


class ModelBot(Bot):
    """Plays a model's likeliest move, without exporting it first."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @torch.inference_mode()
    def act(self, views: ViewBatch) -> Ints:
        tokens = self.model.describe(views)
        logits, _ = self.model.network(tokens)
        return masked_log_softmax(logits, tokens.legal).argmax(1).cpu().numpy()
