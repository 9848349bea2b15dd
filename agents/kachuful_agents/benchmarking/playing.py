"""Entering a bot in the benchmark's tasks."""

import contextlib
import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from kachuful_agents.arena import evaluate
from kachuful_agents.benchmarking.results import Benchmark, TaskResult
from kachuful_agents.benchmarking.tasks import TASKS, Task
from kachuful_agents.bots import (
    DEFAULT_TIMEOUT,
    Bot,
    BotError,
    BotLike,
    CommandBot,
    OnnxBot,
    SolvedBot,
    behind_search,
    for_points,
    load_bot,
    open_bot,
)
from kachuful_agents.exact import exploitability
from kachuful_env import KachufulError
from kachuful_env.support import (
    BUILT_IN,
    as_list,
    choice,
    dump_json,
    expand,
    new_file,
    quoted,
    warning_once,
)


def benchmark(
    bot: BotLike,
    *,
    tasks: str | Sequence[str] | None = None,
    share: float = 1.0,
    out: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[float], None] | None = None,
    on_result: Callable[[TaskResult], None] | None = None,
) -> Benchmark:
    """Measure a bot on the benchmark's fixed tasks. It is an error if it can enter none.

    Args:
        bot: As `load_bot` takes it.
        tasks: The names of those to play. By default it is all, but for a `share` under 1 all
            except the exact ones, which can't be played in part.
        share: Play only this first part of each task's deals.
        out: A new file for the JSON.
        timeout: The seconds that an outside program may take over a reply.
        progress: Is told the fraction done.
        on_result: Is given each task's result as it ends.
    """
    chosen = _chosen(tasks, share)
    results = {task.name: TaskResult(task, "left out") for task in TASKS}

    def tell(finished: int, done: float) -> None:
        if progress:
            progress((finished + done) / len(chosen))

    with contextlib.ExitStack() as stack, warning_once():
        file = None if out is None else stack.enter_context(new_file(expand(out)))
        player = stack.enter_context(open_bot(bot, timeout))
        for finished, task in enumerate(chosen):
            result = _enter(player, task, share, functools.partial(tell, finished))
            results[task.name] = result
            if on_result:
                on_result(result)
            if isinstance(behind_search(player), CommandBot) and result.reason:
                # A program is stopped when it fails, so the next task starts it again.
                player = stack.enter_context(open_bot(bot, timeout))

        if all(results[task.name].reason for task in chosen):
            first = chosen[0].name
            raise BotError(f"{player.name}: entered no task; in {first}: {results[first].reason}")
        whole = Benchmark(player.name, _sha256(player), player.draws_moves, results)
        if file is not None:
            file.write(f"{dump_json(whole.to_dict(), indent=2)}\n".encode())
    return whole


def _chosen(names: str | Sequence[str] | None, share: float) -> list[Task]:
    if not isinstance(share, int | float) or not 0 < share <= 1:
        raise KachufulError(f"share must be above 0 and at most 1, not {quoted(share)}")
    if names is None:
        return [task for task in TASKS if share == 1 or not task.is_exact]
    try:
        wanted = {choice(name, [task.name for task in TASKS]) for name in as_list(names)}
    except KachufulError as error:
        raise KachufulError(f"task {error}") from None
    if not wanted:
        raise KachufulError("tasks: name at least one")
    return [task for task in TASKS if task.name in wanted]


def _sha256(bot: Bot) -> str | None:
    bot = behind_search(bot)
    return bot.sha256 if isinstance(bot, OnnxBot | SolvedBot) else None


@functools.cache
def _opponent(name: str) -> Bot:
    """The built-in bot, whatever files of that name lie in the working folder."""
    return load_bot(BUILT_IN + name)


def _play_alike(bot: Bot, opponent: Bot) -> bool:
    return type(bot) is OnnxBot and not bot.draws_moves and bot.sha256 == _sha256(opponent)


def _enter(bot: Bot, task: Task, share: float, progress: Callable[[float], None]) -> TaskResult:
    """Play one task and time it. The tasks are sound, so any failure in play is the bot's."""
    opponents = list(map(_opponent, task.opponents))
    start = time.monotonic()
    cpu_start = time.process_time()
    try:
        result = _play(bot, opponents, task, share, progress)
    except KachufulError as error:
        reason = str(error).removeprefix(bot.name).removeprefix(":points").removeprefix(": ")
        result = TaskResult(task, "not entered", reason or type(error).__name__)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}".removesuffix(": ")
        result = TaskResult(task, "not entered", reason)
    return replace(
        result, seconds=time.monotonic() - start, cpu_seconds=time.process_time() - cpu_start
    )


def _play(
    bot: Bot, opponents: list[Bot], task: Task, share: float, progress: Callable[[float], None]
) -> TaskResult:
    itself = len(opponents) == 1 and _play_alike(bot, opponents[0])
    if task.measure != "win_share":
        bot = for_points(bot)
        opponents = list(map(for_points, opponents))
    if itself:  # only a bot against itself is known to be level on every deal
        bot = opponents[0]

    if task.is_exact:
        exact = exploitability(bot, task.rules, progress=progress)
        return TaskResult(task, "complete", details=exact)

    assert task.deals is not None
    assert task.seed is not None
    deals = max(round(share * task.deals), 2)
    played = evaluate(bot, opponents, task.rules, deals=deals, seed=task.seed, progress=progress)
    return TaskResult(task, "complete" if deals == task.deals else "partial", details=played)
