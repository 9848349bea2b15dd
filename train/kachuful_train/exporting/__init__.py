"""Writing a policy, ours or anyone's, as a bot file, and loading the module behind one."""

from kachuful_train.exporting.flat_policy import FlatBot, export_policy, logits_network
from kachuful_train.exporting.graph import export
from kachuful_train.exporting.loading import load_model

__all__ = ["FlatBot", "export", "export_policy", "load_model", "logits_network"]
