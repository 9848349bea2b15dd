"""Learning how each seat plays, from the hands that have ended and so show all their cards."""

from collections.abc import Mapping

import numpy as np

from kachuful_agents.search.deals import rivals_of
from kachuful_agents.search.models import History, Model
from kachuful_env import ViewBatch
from kachuful_env.engine import MAX_PLAYERS, Floats
from kachuful_env.views import view_records

_ALIKE = 0.7
"""The prior chance that a seat plays as the other rivals do."""


class Rivals:
    """The evidence for each of some models, seat by seat. `priors` gives each model its chance."""

    def __init__(self, priors: Mapping[Model, float]) -> None:
        self._models = list(priors)
        self._prior = np.array(list(priors.values()))
        self._log_likelihoods = np.zeros((MAX_PLAYERS, len(priors)))

    def watch(self, ended: ViewBatch) -> None:
        """Take in a hand that is played out, from a view with the scores that it began with."""
        history = History(ended)
        by_seat = {seat: history.steps_of(seat) for seat in rivals_of(ended)}
        steps = np.concatenate(list(by_seat.values()))
        views, moves = history.imagine(steps, np.empty((len(steps), 0), np.int16))
        seats = view_records(views)["seat"]
        for index, model in enumerate(self._models):
            np.add.at(self._log_likelihoods[:, index], seats, np.log(model.chances(views, moves)))

    def likeliest(self, seat: int) -> Model:
        own = self._log_likelihoods[seat]
        others = _posterior(self._prior, self._log_likelihoods.sum(axis=0) - own)
        prior = _ALIKE * others + (1 - _ALIKE) * self._prior
        return self._models[int(_posterior(prior, own).argmax())]


def _posterior(prior: Floats, log_likelihoods: Floats) -> Floats:
    weights = prior * np.exp(log_likelihoods - log_likelihoods.max())
    shares: Floats = weights / weights.sum()
    return shares
