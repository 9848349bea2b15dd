"""The ranks of a run: starting them, and what they share."""

from kachuful_train.distributed.launch import count_ranks, torchrun_rank, uses_cuda, world_for
from kachuful_train.distributed.tuning import one_thread, tuned_process
from kachuful_train.distributed.world import RankLostError, World

__all__ = [
    "RankLostError",
    "World",
    "count_ranks",
    "one_thread",
    "torchrun_rank",
    "tuned_process",
    "uses_cuda",
    "world_for",
]
