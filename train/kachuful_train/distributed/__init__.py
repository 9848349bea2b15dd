"""The ranks of a run: starting them, and what they share."""

from kachuful_train.distributed.group import Team, WorkerLostError
from kachuful_train.distributed.launch import team_for, torchrun_rank, tune_process, uses_cuda

__all__ = ["Team", "WorkerLostError", "team_for", "torchrun_rank", "tune_process", "uses_cuda"]
