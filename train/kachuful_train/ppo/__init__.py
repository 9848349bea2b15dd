"""The learning algorithm of docs/method.md: play, value, advantage, update."""

from kachuful_train.ppo.losses import Loss, Minibatch, further_loss
from kachuful_train.ppo.optimizer import OPTIMIZERS
from kachuful_train.ppo.parts import Parts
from kachuful_train.ppo.rollout import play_hands
from kachuful_train.ppo.targets import Decisions, Target, gather_targets, hands_at
from kachuful_train.ppo.update import update_model

__all__ = [
    "OPTIMIZERS",
    "Decisions",
    "Loss",
    "Minibatch",
    "Parts",
    "Target",
    "further_loss",
    "gather_targets",
    "hands_at",
    "play_hands",
    "update_model",
]
