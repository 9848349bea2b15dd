"""The policy network and the critics."""

from kachuful_train.models.critic import ViewCritic
from kachuful_train.models.heads import Embeddings, Prediction, Scored
from kachuful_train.models.layers import CentredLinear, freeze_centres
from kachuful_train.models.model import Model, ModelBot, NetworkFactory, as_prediction
from kachuful_train.models.network import Network, masked_log_softmax

__all__ = [
    "CentredLinear",
    "Embeddings",
    "Model",
    "ModelBot",
    "Network",
    "NetworkFactory",
    "Prediction",
    "Scored",
    "ViewCritic",
    "as_prediction",
    "freeze_centres",
    "masked_log_softmax",
]
