"""The trained parts together, and a network as a bot."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from kachuful_agents import Bot
from kachuful_env import BatchEnv, KachufulError, ViewBatch
from kachuful_env.engine import MOVES, Ints
from kachuful_train.config import NetworkConfig
from kachuful_train.features import Tokens, tokens_of
from kachuful_train.models.critic import Critic, ViewCritic
from kachuful_train.models.heads import Prediction
from kachuful_train.models.network import Network, masked_log_softmax

NetworkFactory = Callable[[NetworkConfig], nn.Module]
"""Makes a module from `Tokens` to `[views, MOVES]` logits."""


class Model(nn.Module):
    """The policy network and the critic."""

    def __init__(
        self, config: NetworkConfig, network: NetworkFactory | None = None, to_win: bool = False
    ) -> None:
        super().__init__()
        self.stakes, self.to_win = config.stakes, to_win
        self.network = (network or Network)(config)
        with torch.no_grad():
            trial = self.network(
                tokens_of(BatchEnv(tables=2, seed=0).views(), torch.device("cpu"), self.stakes)
            )
        if not isinstance(trial, Tensor) or trial.shape != (2, MOVES):
            raise KachufulError(f"a network must return [views, {MOVES}] logits")
        sees_deal = config.critic == "deal"
        self.critic = Critic(config.critic_width, self.stakes) if sees_deal else ViewCritic(config)

    @property
    def device(self) -> torch.device:
        return next(self.critic.parameters()).device

    def describe(self, views: ViewBatch) -> Tokens:
        return tokens_of(views, self.device, self.stakes, self.to_win)

    def predict(self, tokens: Tokens) -> Prediction:
        """A network of the user's own gives logits alone."""
        if isinstance(self.network, Network) and self.stakes:
            return self.network.predict(tokens)
        return Prediction(self.network(tokens))

    def widen_from(self, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The state of this model if it began on `weights` trained without `stakes`."""
        state = self.state_dict()
        for name, old in weights.items():
            new = state.get(name, old)
            state[name] = (
                nn.functional.pad(old, (0, new.shape[-1] - old.shape[-1])) if old.dim() else old
            )
        return state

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
