"""The policy network and the critic."""

from kachuful_train.models.foresight import Prediction
from kachuful_train.models.layers import CentredLinear, freeze_centres
from kachuful_train.models.model import Model, ModelBot, NetworkFactory
from kachuful_train.models.network import masked_log_softmax

__all__ = [
    "CentredLinear",
    "Model",
    "ModelBot",
    "NetworkFactory",
    "Prediction",
    "freeze_centres",
    "masked_log_softmax",
]
