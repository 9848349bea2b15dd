"""An estimate, from its config alone, of the bytes that one rank of a run needs."""

from typing import NamedTuple

import numpy as np

from kachuful_env import Rules
from kachuful_train.config import Config, NetworkConfig

_FLOAT = 4
_FEATURES = 60
"""About the width of a first layer's input."""
_UNFORCED = 0.75
"""About the share of moves that are decisions."""


class Footprint(NamedTuple):
    """A rank's bytes, by what they are for."""

    state: float
    """What a checkpoint holds: the weights, the optimizer's state and the snapshots."""
    rollout: float
    """An update's decisions, which are held twice while they are joined."""
    activations: float
    """Of a minibatch, or of one move at every table if that is more."""


class _Load(NamedTuple):
    """Some decisions, and the tokens of each kind that they have in all."""

    decisions: float
    cards: float
    seats: float
    plays: float


def footprint(stage: Config, ranks: int) -> Footprint:
    """Of one stage of a run that `ranks` share."""
    hands = -(-stage.ppo.hands // ranks)
    rule_sets, shares = stage.rule_sets()
    opposed = stage.opponents.bot_share + stage.opponents.snapshot_share
    load = _Load(*hands * (np.array(shares) @ [_hand(rules, opposed) for rules in rule_sets]))
    kept = 60 * load.decisions + 55 * load.cards + (36 + 60) * load.seats + 28 * load.plays
    at_once = max(1 / stage.ppo.minibatches, hands / load.decisions)
    snapshots = stage.opponents.snapshots if stage.opponents.snapshot_share else 0
    networks = 2 if stage.network.critic == "view" else 1
    return Footprint(
        state=_FLOAT * networks * _state(stage.network, snapshots, stage.ppo.optimizer),
        rollout=_FLOAT * 2 * kept,
        activations=_FLOAT * at_once * (kept + networks * _activations(stage.network, load)),
    )


def _hand(rules: Rules, opposed: float) -> _Load:
    """The mean over the schedule. The learner has one seat at the share `opposed` of tables."""
    sizes = np.array(rules.hand_sizes)
    players = rules.players
    decisions = _UNFORCED * sizes * (opposed + (1 - opposed) * players)
    held = sizes / 2 + 1
    played = players * (sizes - 1) / 2
    return _Load(*(float(np.mean(decisions * each)) for each in (1, held, players, played)))


def _state(network: NetworkConfig, snapshots: int, optimizer: str) -> int:
    """A matrix has two moments, and under SOAP for each of its sides a covariance and a basis."""
    token = network.token_width
    trunk = network.trunk_width
    critic = network.critic_width
    matrices = [
        *[(_FEATURES, width) for width in (network.play_width, token, critic)],
        *[(_FEATURES + network.play_width, token)] * 2,
        *[(token, token)] * (network.card_layers + 3),
        (_FEATURES + 2 * token, trunk),
        *[(trunk, trunk)] * (2 * network.blocks),
        *[(trunk, token)] * 2,
        *[(critic, critic)] * 2,
    ]
    by_side = 2 if optimizer == "soap" else 0
    return sum((3 + snapshots) * a * b + by_side * (a * a + b * b) for a, b in matrices)


def _activations(network: NetworkConfig, load: _Load) -> float:
    """The layers' outputs that the backward pass needs, and its own."""
    return (
        load.decisions * network.trunk_width * (3 * network.blocks + 4)
        + load.cards * network.token_width * (2 * network.card_layers + 6)
        + load.seats * (2 * network.token_width + 4 * network.critic_width)
        + load.plays * 3 * network.play_width
    )
