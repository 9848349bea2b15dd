"""Trying the end of a run before its beginning."""

import tempfile
from pathlib import Path

import torch

from kachuful_env import KachufulError
from kachuful_train.config import Config
from kachuful_train.distributed import World, tuned_process
from kachuful_train.exporting import export
from kachuful_train.learner import PpoLearner
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo import Parts
from kachuful_train.run import BOT_NAME, SHORT_RUN


def try_saving(config: Config, network: NetworkFactory | None) -> None:
    """Write a checkpoint of the untrained network, read it back and export it."""
    if network is None and config.decisions <= SHORT_RUN:
        return
    with tempfile.TemporaryDirectory() as scratch, tuned_process():
        learner = PpoLearner(config, World(), Parts(network))
        learner.league.close()
        learner.progress.stages = list(range(len(config.staged())))

        noise = torch.Generator().manual_seed(0)
        # A layer that starts at or near zero would hide whatever goes wrong before it.
        for weight in learner.model.network.parameters():
            if weight.dim() > 1:
                weight.data += torch.randn(weight.shape, generator=noise) / weight[0].numel() ** 0.5
        try:
            learner.save(Path(scratch), last=True)
            export(scratch, Path(scratch, BOT_NAME), network=network)
        except KachufulError as error:
            raise KachufulError(f"the run was not started, as it could not end: {error}") from error
