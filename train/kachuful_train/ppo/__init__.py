"""The learning algorithm of docs/method.md: play, value, advantage, update."""

from kachuful_train.ppo.learner import PpoLearner

__all__ = [
    "PpoLearner",
]
