"""The bot that makes any legal move."""

from kachuful_agents.bots.base import Bot, sample_moves
from kachuful_env import ViewBatch
from kachuful_env.engine import Floats, Ints


class RandomBot(Bot):
    """Each legal move is as likely as any other."""

    draws_moves = True

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def act(self, views: ViewBatch) -> Ints:
        return self.act_with_probabilities(views)[0]

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        legal = views.legal()
        probabilities = legal / legal.sum(axis=1, keepdims=True).clip(1)
        return sample_moves(probabilities, views, self.seed), probabilities
