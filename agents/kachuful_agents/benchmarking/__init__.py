"""The benchmark: fixed tasks, on which any bot gets figures that others can repeat."""

from kachuful_agents.benchmarking.playing import benchmark
from kachuful_agents.benchmarking.results import HEADINGS, Benchmark, TaskResult, score_text
from kachuful_agents.benchmarking.tasks import BENCHMARK_VERSION, TASKS, Task

__all__ = [
    "BENCHMARK_VERSION",
    "HEADINGS",
    "TASKS",
    "Benchmark",
    "Task",
    "TaskResult",
    "benchmark",
    "score_text",
]
