"""The learning algorithm of docs/method.md: play, value, advantage, update."""

from kachuful_train.ppo.learner import CURVE_SEED, Learner

__all__ = ["CURVE_SEED", "Learner"]
