"""Our own networks run straight from a bot file's weights, several times as fast as its graph."""

from kachuful_agents.inference.network import FastNetwork
from kachuful_agents.inference.weights import fast_network

__all__ = ["FastNetwork", "fast_network"]
