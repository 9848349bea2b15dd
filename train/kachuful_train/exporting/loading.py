"""A run or a shipped bot as a torch module, which moves as its bot file does."""

from pathlib import Path

import torch
from torch import Tensor, nn

from kachuful_agents.bot_file import OUTPUTS
from kachuful_agents.bots import within_legal
from kachuful_env import ViewBatch
from kachuful_train.exporting.graph import source_and_level
from kachuful_train.exporting.levels import LEVELS, Handicapped
from kachuful_train.exporting.policy import policy_of
from kachuful_train.features import as_arrays, widened
from kachuful_train.models import Model, NetworkFactory
from kachuful_train.run import Checkpoint

_POINTS = ":points"


class LevelModel(nn.Module):
    """The champion with a level's faults. They act on the views themselves, before any feature."""

    def __init__(self, model: Model, level: str) -> None:
        super().__init__()
        self.policy = Handicapped(policy_of(model), LEVELS[level])

    def describe(self, views: ViewBatch) -> ViewBatch:
        return views

    def forward(self, views: ViewBatch) -> Tensor:
        """`[views, MOVES]` log-probabilities, as a `Model` gives them."""
        outputs = self.policy(as_arrays(views))
        of_bids, of_cards = (widened(outputs[name]) for name in OUTPUTS)
        probabilities = within_legal((of_bids + of_cards).detach().numpy(), views)
        return torch.from_numpy(probabilities).log().clamp(min=-1e9)


def load_model(source: str | Path, *, network: NetworkFactory | None = None) -> Model | LevelModel:
    """The module of a run's folder, a checkpoint or a shipped bot. Using it never changes it.

    `model(model.describe(views))` gives the log-probabilities of the moves.

    Args:
        source: With `:points` after it, the module is not shown the standings.
        network: The factory that the run was trained with, if it had one.
    """
    for_points = isinstance(source, str) and source.endswith(_POINTS)
    if for_points:
        source = str(source).removesuffix(_POINTS)
    source, level = source_and_level(source)
    model = Checkpoint.load(source).model(network)
    if for_points:
        model.to_win = False
    return model if level is None else LevelModel(model, level).eval()
