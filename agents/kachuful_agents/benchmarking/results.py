"""What a bot scored on the benchmark, as JSON data and as the rows of a table."""

from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, Literal

from kachuful_agents.arena import Evaluation
from kachuful_agents.benchmarking.tasks import BENCHMARK_VERSION, Task
from kachuful_agents.exact import Exploitability
from kachuful_env.support import html_table

FORMAT_VERSION = 1
HEADINGS = ("task", "measure", "score", "deals", "seconds")

_MEASURE_NAMES = {"nash_conv": "NashConv", "margin": "margin", "win_share": "share of wins"}


def score_text(measure: str, score: float, low: float, high: float) -> str:
    """With ± unless that would pass what a share can be, and then with the interval's ends."""
    reach = max(score - low, high - score)
    if measure == "nash_conv":
        return f"{score:.4f}"
    if measure == "margin":
        return f"{score:+.2f} ± {reach:.2f}"
    if reach <= min(score, 1 - score):
        return f"{score:.2%} ± {reach:.2%}"
    return f"{score:.2%} ({low:.2%} to {high:.2%})"


@dataclass(frozen=True)
class TaskResult:
    """How one task went. Only a `complete` or a `partial` one has a score."""

    task: Task
    status: Literal["complete", "partial", "not entered", "left out"]
    reason: str | None = None
    """Why the bot was not entered."""
    details: Evaluation | Exploitability | None = field(default=None, repr=False)
    """All that `evaluate` or `exploitability` returned."""
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Of this process, and so without those of a `cmd:` bot."""

    @property
    def score(self) -> float | None:
        """In the task's measure."""
        return None if self.details is None else float(getattr(self.details, self.task.measure))

    @property
    def interval(self) -> tuple[float, float] | None:
        """The ends of the score's 95% interval. In an exact task both are the score itself."""
        if self.details is None:
            return None
        if isinstance(self.details, Exploitability):
            return self.details.nash_conv, self.details.nash_conv
        if self.task.measure == "win_share":
            return self.details.win_share_low, self.details.win_share_high
        return self.details.lead_interval("margin")

    @property
    def one_draw(self) -> bool:
        """Whether the score of an exact task is only that of one draw of the bot's moves."""
        return isinstance(self.details, Exploitability) and self.details.one_draw

    @property
    def text(self) -> str:
        """The score with its interval, or else the status."""
        if self.score is None or self.interval is None:
            return self.status
        text = score_text(self.task.measure, self.score, *self.interval)
        if self.one_draw:
            return f"{text} (one draw)"
        return f"{text} (partial)" if self.status == "partial" else text

    def row(self) -> tuple[str, ...]:
        """The cells under `HEADINGS`."""
        cells = (self.task.name, _MEASURE_NAMES[self.task.measure], self.text)
        if self.details is None:
            return *cells, "", ""
        deals = f"all {self.details.deals:,}" if self.task.is_exact else f"{self.details.deals:,}"
        if self.status == "partial":
            deals += f" of {self.task.deals:,}"
        return *cells, deals, f"{self.seconds:.0f}"

    def to_dict(self) -> dict[str, Any]:
        """The task and its result as plain JSON data."""
        low, high = self.interval or (None, None)
        return vars(self.task) | {
            "rules": self.task.rules.to_dict(),
            "opponents": list(self.task.opponents),
            "status": self.status,
            "reason": self.reason,
            "score": self.score,
            "low": low,
            "high": high,
            "deals_played": self.details.deals if self.details else 0,
            "mixed": self.details.mixed if isinstance(self.details, Exploitability) else None,
            "one_draw": self.one_draw,
            "seconds": round(self.seconds, 2),
            "cpu_seconds": round(self.cpu_seconds, 2),
        }


@dataclass(frozen=True)
class Benchmark:
    """One bot's results."""

    bot: str
    sha256: str | None
    """Of the bot file or solved file that it plays from, if there is one."""
    draws_moves: bool
    tasks: dict[str, TaskResult]
    """By name, with those that were left out."""

    @property
    def partial(self) -> bool:
        """Whether any task was left out or cut short. One that the bot can't play is neither."""
        return any(each.status in ("partial", "left out") for each in self.tasks.values())

    @property
    def title(self) -> str:
        title = f"{self.bot} on version {BENCHMARK_VERSION} of the benchmark"
        return f"{title}: PARTIAL, so not a full result" if self.partial else title

    @property
    def notes(self) -> list[str]:
        """How to read the table, and why the bot was not entered wherever it wasn't."""
        drawn = any(each.one_draw for each in self.tasks.values())
        exactness = "of one draw, as the bot gives no probabilities" if drawn else "exact"
        return [
            f"NashConv is {exactness}, and lower is better. Margins are in points per match.",
            "± is the 95% interval.",
            *(f"Not entered in {name}: {r.reason}" for name, r in self.tasks.items() if r.reason),
        ]

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON data."""
        return {
            "version": FORMAT_VERSION,
            "benchmark": BENCHMARK_VERSION,
            "kachuful": metadata.version("kachuful"),
            "bot": self.bot,
            "sha256": self.sha256,
            "draws_moves": self.draws_moves,
            "partial": self.partial,
            "tasks": [each.to_dict() for each in self.tasks.values()],
        }

    def _repr_html_(self) -> str:
        caption = " ".join([f"{self.title}.", *self.notes])
        return html_table(caption, HEADINGS, [each.row() for each in self.tasks.values()])
