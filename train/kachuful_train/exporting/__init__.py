"""Writing a policy, ours or anyone's, as a bot file."""

from kachuful_train.exporting.flat_policy import FlatBot, export_policy, logits_network
from kachuful_train.exporting.graph import export

__all__ = ["FlatBot", "export", "export_policy", "logits_network"]
