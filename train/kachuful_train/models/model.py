"""The trained parts together, and a network as a bot."""

import logging
from collections.abc import Callable, Mapping
from typing import Self

import torch
from torch import Tensor, nn

from kachuful_agents import Bot
from kachuful_agents.bots import with_hands_left
from kachuful_env import BatchEnv, KachufulError, ViewBatch
from kachuful_env.engine import MOVES, Floats, Ints
from kachuful_env.support import require_arguments
from kachuful_train.config import NetworkConfig
from kachuful_train.features import Tokens, tokens_of
from kachuful_train.models.critic import Critic, ViewCritic
from kachuful_train.models.heads import Prediction
from kachuful_train.models.network import Network, masked_log_softmax

NetworkFactory = Callable[[NetworkConfig], nn.Module]
"""Makes a module from `Tokens` to `[views, MOVES]` logits, or to a `Prediction`."""


class Model(nn.Module):
    """The policy network and the critic."""

    def __init__(
        self, config: NetworkConfig, network: NetworkFactory | None = None, to_win: bool = False
    ) -> None:
        super().__init__()
        if isinstance(network, nn.Module):
            raise KachufulError(
                f"network= takes what makes a module, so pass {type(network).__name__} uncalled"
            )
        if network is not None:
            require_arguments("network", network, "a NetworkConfig")
        self.reads_stakes = config.stakes
        self.to_win = to_win
        self.knows_standings = False
        """Whether it may be given a guess at `hands_left` under a target score. It must have
        learned from standings, and must shun the hopeless bids that a wrong guess invites."""
        self.has_own_network = network not in (None, Network)
        self.network = (network or Network)(config)
        self._try_network()
        if config.critic == "deal":
            self.critic: nn.Module = Critic(config.critic_width, outcomes=config.stakes)
        else:
            self.critic = ViewCritic(config)

    @classmethod
    def seeded(
        cls, seed: int, config: NetworkConfig, network: NetworkFactory | None, to_win: bool
    ) -> Self:
        """A new model whose weights follow from `seed`. It leaves torch's own chance alone."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return cls(config, network, to_win)

    @property
    def device(self) -> torch.device:
        return next(self.critic.parameters()).device

    def describe(self, views: ViewBatch) -> Tokens:
        """What the network is told of views whose seats are to move."""
        if not isinstance(views, ViewBatch):
            raise KachufulError("views must be a ViewBatch; ViewBatch.of makes one from a list")
        views = with_hands_left(views) if self.knows_standings else views
        tokens = tokens_of(views, self.device, self.reads_stakes, self.to_win)
        if self.training:  # on tables' own views, which may lie on a GPU
            return tokens
        # A front end's view may bar moves that the rules allow.
        return tokens._replace(legal=torch.from_numpy(views.legal()).to(self.device))

    def predict(self, tokens: Tokens) -> Prediction:
        """All that the network says."""
        return as_prediction(self.network(tokens))

    def forward(self, tokens: Tokens) -> Tensor:
        """`[views, MOVES]` log-probabilities."""
        return masked_log_softmax(self.predict(tokens).logits, tokens.legal)

    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        """Take another model's weights. Any further layers of this one stay as they were made."""
        state = self.state_dict()
        if self.reads_stakes and "critic.outcome.weight" not in weights:
            weights = {name: _widened(old, state.get(name, old)) for name, old in weights.items()}
        shared = {
            name: old
            for name, old in weights.items()
            if name in state and state[name].shape == old.shape
        }
        if unused := sorted({name.rpartition(".")[0] for name in weights.keys() - shared.keys()}):
            # Between unrelated networks, equal names and shapes are only chance.
            is_related = isinstance(self.network, Network) and "network.table.weight" in shared
            if not is_related:
                raise KachufulError(
                    "init: its weights are of another network; "
                    "for a network of your own, pass the same one as `network=` in Python"
                )
            logging.getLogger("kachuful").warning(
                "init: the network has no place for the weights of %s", ", ".join(unused)
            )
        self.load_state_dict(state | shared)

    @torch.no_grad()
    def _try_network(self) -> None:
        """This also gives any lazy layers their sizes."""
        views = BatchEnv(tables=2, seed=0).views()
        tokens = tokens_of(views, torch.device("cpu"), self.reads_stakes)
        logits = self.predict(tokens).logits
        if not isinstance(logits, Tensor) or logits.shape != (2, MOVES):
            raise KachufulError(f"a network must return [views, {MOVES}] logits, or a Prediction")


def as_prediction(output: Tensor | Prediction) -> Prediction:
    """A network of the user's own may return logits alone."""
    return output if isinstance(output, Prediction) else Prediction(output)


def _widened(old: Tensor, new: Tensor) -> Tensor:
    """With zeros for the inputs that the stakes add."""
    if not old.dim() or new.shape[-1] <= old.shape[-1]:
        return old
    return nn.functional.pad(old, (0, new.shape[-1] - old.shape[-1]))


class ModelBot(Bot):
    """Plays a model's likeliest move, without exporting it first."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def act(self, views: ViewBatch) -> Ints:
        return self._log_probabilities(views).argmax(1).cpu().numpy()

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        log_probabilities = self._log_probabilities(views).cpu()
        return log_probabilities.argmax(1).numpy(), log_probabilities.exp().numpy()

    @torch.inference_mode()
    def _log_probabilities(self, views: ViewBatch) -> Tensor:
        log_probabilities: Tensor = self.model(self.model.describe(views))
        return log_probabilities
