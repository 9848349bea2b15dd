"""The policy network and the critic."""

from kachuful_train.models.layers import CentredLinear, freeze_centres
from kachuful_train.models.model import Model, ModelBot, NetworkFactory

__all__ = ["CentredLinear", "Model", "ModelBot", "NetworkFactory", "freeze_centres"]
