"""A bot's results on the benchmark, in a terminal."""

from rich import box
from rich.table import Table

from kachuful_agents import Benchmark
from kachuful_agents.benchmarking import HEADINGS, TaskResult
from kachuful_app.terminal.display import console
from kachuful_app.terminal.match_display import printable


def report_task(result: TaskResult) -> None:
    """A line of progress, which reaches a log as well as a terminal."""
    console(stderr=True).print(f"{result.task.name}: {result.text}, in {result.seconds:.0f} s")


def show_benchmark(result: Benchmark) -> None:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True)
    for place, heading in enumerate(HEADINGS):
        table.add_column(heading, justify="left" if place < 2 else "right", overflow="fold")
    for each in result.tasks.values():
        table.add_row(*each.row())

    out = console()
    out.print(printable(result.title))
    out.print(table)
    for note in result.notes:
        out.print(printable(note))
