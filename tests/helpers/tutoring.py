"""An adviser whose figures are known, in place of a search."""

import numpy as np

from kachuful_agents import Bot, ValueArrays
from kachuful_agents.arena import Adviser
from kachuful_agents.bots import SearchBot
from kachuful_agents.search import Budget, Estimate, Measure
from kachuful_env.engine import MOVES

NUMBERS = np.arange(MOVES)


class Seer(Bot):
    """Gives each seat a tenth more chance of winning than the last."""

    def act(self, views):
        return views.legal().argmax(axis=1)

    def act_with_values(self, views):
        wins = np.array([0.1 * (view.seat + 1) for view in views])
        zeros = np.zeros(views.legal().shape)
        return self.act(views), None, ValueArrays(zeros, zeros, wins)


class Script:
    """A search that chooses `move`, by default the first legal one. Figures are by move number.

    Unless told otherwise, each further move is 2 points and 3% worse, and the margin is the points.
    """

    def __init__(self, position, move=None, error=0.0, proved=(), **figures):
        self.to_win = "win" in figures
        self._move = int(position.legal()[0].argmax()) if move is None else move
        self._error = error
        self._proved = np.isin(NUMBERS, proved)
        usual = {"points": 20.0 - 2 * NUMBERS, "makes": 0.9 - 0.03 * NUMBERS, "win": [0]}
        figures = usual | {"margin": figures.get("points", usual["points"])} | figures
        self._means = {Measure[name.upper()]: np.resize(figures[name], MOVES) for name in figures}

    def choose(self, thoroughly=False):
        return self._move

    best_for_margin = choose

    def means(self, measure):
        return self._means[measure].astype(float)

    def gain(self, measure, move, other):
        """The error is in points, and in hundredths for the chance of winning."""
        means = self.means(measure)
        error = self._error / 100 if measure == Measure.WIN else self._error
        return Estimate(means[move] - means[other], error)

    def are_equal(self, move, other):
        return move == other

    def proved(self):
        return self._proved


class Tutor(SearchBot):
    """Its searches follow `script`; one on another seed follows `again`, where that differs."""

    def __init__(self, again=None, **script):
        super().__init__(Seer(), Budget(1))
        self._script = script
        self._again = script | (again or {})

    def search(self, position):
        return Script(position, **self._script if self.seed == 0 else self._again)


def tutor(**script):
    return Adviser(Tutor(**script), "tutor")
