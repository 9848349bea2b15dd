"""Anyone's observation-to-logits network as a bot, and as a bot file."""

import copy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from kachuful_agents import Bot
from kachuful_agents.bot_file import Metadata, describe_training
from kachuful_env import BatchEnv, KachufulError, Rules, ViewBatch, load_rules
from kachuful_env.engine import Floats, Ints
from kachuful_env.rules import RulesLike
from kachuful_env.support import choice, expand, quoted
from kachuful_env.views import encoding_of
from kachuful_train.exporting.graph import origin, write_bot_file
from kachuful_train.exporting.policy import probabilities
from kachuful_train.exporting.sb3_wrappers import carried_layers
from kachuful_train.features import (
    Arrays,
    FlatObservation,
    Tricks,
    as_arrays,
    widened,
)

_FIXED_FACTS = ("players", "suits", "ranks", "decks")
"""With the largest hand, these set the layout and the range of an observation."""


class FlatPolicy(nn.Module):
    """A frozen copy of a network, from the arrays of views to a bot file's outputs."""

    def __init__(self, network: nn.Module, rules: Rules, episode: str) -> None:
        super().__init__()
        self.sees_scores = choice(episode, ("match", "hand")) == "match"
        self.observation = FlatObservation(rules)
        self.network = copy.deepcopy(network).to("cpu", torch.float32)
        self.eval()

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        tricks = Tricks(arrays)
        bidding = tricks.bidding[:, 0, 0] > 0
        legal = widened(tricks.legal_bids()[:, :, 0]) + widened(tricks.legal_cards()[:, :, 0])
        return probabilities(arrays, self.by_move(arrays, bidding), legal > 0, bidding)

    def by_move(self, arrays: Arrays, bidding: Tensor) -> Tensor:
        """`[views, MOVES]` logits: of the bids for the views that are `bidding`, else of slots."""
        arrays = {name: array.long() for name, array in arrays.items()}
        if not self.sees_scores:
            arrays["scores"] = arrays["scores"] * 0
        logits = self.network(self.observation(arrays))
        counts = self.observation.counts
        by_slot = logits.gather(1, counts + self.observation.card_index(arrays, arrays["hand"]))
        return torch.where(bidding[:, None], widened(logits[:, :counts]), widened(by_slot))


class FlatBot(Bot):
    """Plays the likeliest move of a network as it is now, without exporting it first."""

    def __init__(self, network: nn.Module, rules: Rules, episode: str) -> None:
        self.policy = FlatPolicy(network, rules, episode)

    @torch.inference_mode()
    def logits(self, views: ViewBatch) -> Tensor:
        by_move = self.policy.by_move(as_arrays(views), torch.from_numpy(views.bidding))
        return by_move.masked_fill(torch.from_numpy(~views.legal()), -torch.inf)

    def act(self, views: ViewBatch) -> Ints:
        return self.logits(views).argmax(1).numpy()

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        logits = self.logits(views)
        return logits.argmax(1).numpy(), logits.softmax(1).numpy()


def export_policy(
    module: Any,
    rules: RulesLike,
    path: str | Path,
    *,
    episode: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write a network for the environment's flat observation as an ordinary bot file.

    Args:
        module: A torch module from `[batch, observation]` to `[batch, actions]` logits, or a
            Stable-Baselines3 actor-critic model or policy. The file masks illegal actions itself.
            It carries a model's `VecNormalize`; any other change to observations is refused.
        rules: Those it was trained on. The bot refuses other decks, table sizes and larger hands.
        path: The file to write. It is written only if it plays as the module does.
        episode: What it was trained on, `match` or `hand`. Lone hands never show a score, so the
            bot is then shown none. By default it is read from an SB3 model, and else is `match`.
        overwrite: Replace a file that exists.
    """
    rules = load_rules(rules)
    network = logits_network(module)
    if hasattr(module, "get_vec_normalize_env"):
        network = nn.Sequential(*carried_layers(module, rules), network)
    policy = FlatPolicy(network, rules, episode or _episode_of(module))
    _check_shapes(policy.network, rules)
    trained_on = describe_training([rules])
    requires = {name: trained_on[name] for name in _FIXED_FACTS}
    requires["hand_size"] = list(range(1, max(rules.hand_sizes) + 1))
    about = Metadata(trained_on, requires, origin(method=type(module).__name__))
    write_bot_file(policy, [rules], about, expand(path), overwrite=overwrite)


def _episode_of(module: Any) -> str:
    """`sb3_vec_env` notes it on the observation space, which SB3 keeps and saves with a model."""
    owner = getattr(module, "env", None) or module
    return getattr(getattr(owner, "observation_space", None), "episode", "match")


class _Actor(nn.Module):
    """The path from observation to logits through a Stable-Baselines3 policy."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.features = policy.pi_features_extractor
        self.body = policy.mlp_extractor
        self.head = policy.action_net

    def forward(self, observations: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body.forward_actor(self.features(observations)))
        return logits


def logits_network(module: Any) -> nn.Module:
    """The module itself, or the actor of a Stable-Baselines3 model or policy."""
    for candidate in (module, getattr(module, "policy", None)):
        if hasattr(candidate, "pi_features_extractor"):
            return _Actor(candidate)
    if not isinstance(module, nn.Module):
        raise KachufulError(
            f"a policy is a torch module or an SB3 actor-critic model, not {quoted(module)}"
        )
    return module


@torch.no_grad()
def _check_shapes(network: nn.Module, rules: Rules) -> None:
    encoding = encoding_of(rules)
    wanted = (
        f"under these rules the module must map [batch, {encoding.size}] observations "
        f"to [batch, {encoding.actions}] logits"
    )
    try:
        logits = network(torch.from_numpy(BatchEnv(rules, 2, seed=0).observe()[0]))
    except (RuntimeError, TypeError, IndexError) as error:
        raise KachufulError(f"{wanted}, but it failed: {error}") from error
    if not isinstance(logits, Tensor):
        raise KachufulError(f"{wanted}, but it returned a {type(logits).__name__}")
    if logits.shape != (2, encoding.actions):
        raise KachufulError(f"{wanted}, but a batch of 2 gave {list(logits.shape)}")
