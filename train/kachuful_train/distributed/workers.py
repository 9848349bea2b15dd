"""The processes that rank 0 starts for the other ranks. When one dies, all end at once.

Rank 0 stays in the caller's process, where its callbacks and its result are. Gloo notices a dead
rank by itself, but NCCL waits for it, so the processes watch each other.
"""

import contextlib
import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from kachuful_env import KachufulError
from kachuful_train.distributed.world import RankLostError, abort_collectives


@contextlib.contextmanager
def workers(run: Callable[[int], object], size: int) -> Iterator[None]:
    """Meanwhile each rank from 1 calls `run` with its number, in a process of its own."""
    processes: list[BaseProcess] = []
    watcher = threading.Thread(target=_watch, args=(processes,), daemon=True)
    try:
        _start(processes, run, size)
        watcher.start()
        yield
    except RankLostError as error:
        if watcher.is_alive():
            watcher.join(1)
        _name_the_killed(processes, error)
        raise
    finally:
        for process in processes:
            process.kill()
        if watcher.is_alive():
            watcher.join()
        for process in processes:
            process.join()


def _start(processes: list[BaseProcess], run: Callable[[int], object], size: int) -> None:
    """See each worker come up, since the rendezvous would wait long for a dead one."""
    context = multiprocessing.get_context("spawn")
    greetings = []
    for rank in range(1, size):
        greeting, greeter = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(run, rank, greeter), daemon=True)
        try:
            with greeter, _ignoring_ctrl_c():
                process.start()
        except (pickle.PicklingError, AttributeError) as error:
            raise KachufulError(
                f"the workers can't be given a function or class of yours ({error}); "
                "define it by name at the top of a module, or set workers=1"
            ) from None
        processes.append(process)
        greetings.append(greeting)
    for greeting in greetings:
        try:
            greeting.recv_bytes()
        except EOFError:
            raise RankLostError(
                "a worker could not start; a script must call train() under "
                '`if __name__ == "__main__":`, with its network defined outside that'
            ) from None


def _watch(processes: Sequence[BaseProcess]) -> None:
    """Release rank 0 from its wait as soon as any worker fails."""
    running = {process.sentinel: process for process in processes}
    while running:
        for sentinel in running.keys() & multiprocessing.connection.wait(running):
            process = running.pop(sentinel)
            process.join()
            if process.exitcode:
                abort_collectives()
                return


def _name_the_killed(processes: Sequence[BaseProcess], error: RankLostError) -> None:
    """A worker that a signal ends, as when memory runs out, can't say so itself."""
    for rank, process in enumerate(processes, 1):
        number = -(process.exitcode or 0)
        if number > 0:
            raise RankLostError(
                f"worker {rank} was ended by signal {number} ({signal.strsignal(number)}), so "
                "the run has stopped; --resume goes on from the last checkpoint"
            ) from error


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A worker inherits this, which covers the seconds that its imports take."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, previous)
        yield


def _work(run: Callable[[int], object], rank: int, greeter: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # rank 0 answers Ctrl-C for everyone
    threading.Thread(target=_end_with_rank_0, daemon=True).start()
    greeter.send_bytes(b"up")
    try:
        run(rank)
    except RankLostError:
        pass  # it is rank 0's to report
    except KachufulError as error:
        sys.exit(f"worker {rank}: {error}")


def _end_with_rank_0() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
