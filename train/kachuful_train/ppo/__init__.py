"""The learning algorithm of docs/method.md: play, value, advantage, update."""

from kachuful_train.ppo.learner import PpoLearner
from kachuful_train.ppo.trial import try_saving

__all__ = [
    "PpoLearner",
    "try_saving",
]
