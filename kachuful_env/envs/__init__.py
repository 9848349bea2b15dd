"""The reinforcement-learning environments: PettingZoo's cycle, and a batch of tables."""

from kachuful_env.envs.aec import KachufulEnv
from kachuful_env.envs.batch import BatchEnv, Step, table_records

__all__ = ["BatchEnv", "KachufulEnv", "Step", "table_records"]
