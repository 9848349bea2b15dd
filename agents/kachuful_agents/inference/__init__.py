"""Our own networks run straight from a bot file's weights, several times as fast as its graph."""

from kachuful_agents.inference.network import GAIN, POOL_SCALE, FastNetwork, hopelessness
from kachuful_agents.inference.weights import fast_network

__all__ = ["GAIN", "POOL_SCALE", "FastNetwork", "fast_network", "hopelessness"]
