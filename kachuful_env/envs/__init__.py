"""The reinforcement-learning environments: PettingZoo's cycle, and a batch of tables."""

from kachuful_env.envs.aec import KachufulEnv
from kachuful_env.envs.batch import MAX_TABLES, BatchEnv, Step, table_records
from kachuful_env.envs.reward_functions import RewardFunction, last_hand_rewards

__all__ = [
    "MAX_TABLES",
    "BatchEnv",
    "KachufulEnv",
    "RewardFunction",
    "Step",
    "last_hand_rewards",
    "table_records",
]
