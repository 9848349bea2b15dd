"""Play as arrays, for behaviour cloning and offline RL."""

from kachuful_agents.data.actions import to_action_probabilities, to_actions, to_moves
from kachuful_agents.data.making import DEFAULT_MATCHES, make_dataset
from kachuful_agents.data.reading import Dataset, load_dataset

__all__ = [
    "DEFAULT_MATCHES",
    "Dataset",
    "load_dataset",
    "make_dataset",
    "to_action_probabilities",
    "to_actions",
    "to_moves",
]
