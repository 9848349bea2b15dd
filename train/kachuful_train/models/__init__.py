"""The policy network and the critics."""

from kachuful_train.models.critic import ViewCritic
from kachuful_train.models.heads import Prediction, Scored
from kachuful_train.models.layers import CentredLinear, freeze_centres
from kachuful_train.models.layout import Layout
from kachuful_train.models.model import Model, ModelBot, NetworkFactory
from kachuful_train.models.network import Network, masked_log_softmax

__all__ = [
    "CentredLinear",
    "Layout",
    "Model",
    "ModelBot",
    "Network",
    "NetworkFactory",
    "Prediction",
    "Scored",
    "ViewCritic",
    "freeze_centres",
    "masked_log_softmax",
]
