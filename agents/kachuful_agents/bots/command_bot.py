"""An outside program as a bot: one JSON view a line in, one JSON reply a line out."""

import contextlib
import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from typing import IO, Any, NoReturn

import numpy as np

from kachuful_agents.bots.base import Bot, BotError
from kachuful_env import KachufulError, View, ViewBatch
from kachuful_env.engine import Ints
from kachuful_env.support import parse_json, quoted

DEFAULT_TIMEOUT = 60.0
MAX_LINE_BYTES = 64 * 1024
_MAX_UNREAD = 1024
_POSIX = os.name == "posix"


class CommandBot(Bot):
    """Runs `command` (split like a shell would, but with no shell) and checks each reply."""

    def __init__(self, command: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.name = f"cmd:{command}"
        self.timeout = timeout
        try:
            # On Windows a program is handed its command line whole, and splits that itself.
            words = shlex.split(command) if _POSIX else command.strip()
            if not words:
                raise ValueError("no command follows cmd:")
            self._process = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
            self._watchdog = _watchdog(self._process.pid) if _POSIX else None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise BotError(f"{self.name}: can't be started: {reason}") from None
        # Threads do the blocking, so that a program that stops reading or writing hangs only them.
        self._requests: queue.Queue[bytes | None] = queue.Queue()
        self._replies: queue.Queue[bytes] = queue.Queue(_MAX_UNREAD)
        self._closed = False
        self._asked = 0
        self._answered = 0
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    def __getstate__(self) -> NoReturn:
        raise BotError(f"{self.name}: is a running program, which can't be copied; load it again")

    def act(self, views: ViewBatch) -> Ints:
        if self._closed:
            raise BotError(f"{self.name}: has been closed")
        self._refuse_strays()
        listed = list(views)
        self._asked += len(listed)
        for view in listed:
            self._requests.put(json.dumps(view.to_dict()).encode() + b"\n")
        try:
            moves = np.array([self._answer_to(view) for view in listed], np.int64)
        except KachufulError as error:
            self.close()
            raise BotError(f"{self.name}: {error}") from None
        self._refuse_strays()
        return moves

    def close(self) -> None:
        """End the program. Only now is it sure that each of its replies has been counted."""
        if not self._closed:
            self._stop()
            self._refuse_strays()

    def _refuse_strays(self) -> None:
        """Replies are matched to views by their order, so one too many spoils all that follow."""
        if self._answered > self._asked:
            self._stop()
            raise BotError(
                f"{self.name}: wrote more replies than it was sent views, so its moves went to "
                "the wrong ones; write one line for each view, and anything else to stderr"
            )

    def _stop(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._requests.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        if self._watchdog:
            self._watchdog.kill()
            self._watchdog.communicate()
            with contextlib.suppress(OSError):  # none of its group is left
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._reader.join(0.2)

    def _answer_to(self, view: View) -> int:
        reply = self._next_reply()
        kind = "bid" if view.bidding else "card"
        if isinstance(reply, dict) and reply.get("error") is not None:
            raise KachufulError(f"refused a view: {str(reply['error'])[:300]}")
        if not isinstance(reply, dict) or kind not in reply:
            raise KachufulError(f'answered {quoted(reply)}, with no "{kind}"')
        try:
            return view.move_number(reply[kind])
        except KachufulError as error:
            if (best := _best_within_legal(view, reply.get("probabilities"))) is not None:
                return best
            raise KachufulError(f"played illegally: {error}") from None

    def _next_reply(self) -> Any:
        try:
            line = self._replies.get(timeout=self.timeout)
        except queue.Empty:
            raise KachufulError(
                f"gave no reply in {self.timeout:g} seconds; does it flush each line?"
            ) from None
        if not line:
            self._stop()
            raise KachufulError(f"stopped with exit status {self._process.returncode}")
        if len(line) > MAX_LINE_BYTES:
            raise KachufulError(f"sent a line longer than the limit of {MAX_LINE_BYTES:,} bytes")
        try:
            return parse_json(line)
        except KachufulError as error:
            text = line.decode(errors="replace").strip()
            raise KachufulError(f"answered {quoted(text)}: {error}") from None

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while (request := self._requests.get()) is not None:
                pipe.write(request)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(MAX_LINE_BYTES + 1):
                self._answered += b'"bid"' in line or b'"card"' in line
                self._replies.put(line)
        self._replies.put(b"")


def _watchdog(group: int) -> subprocess.Popen[bytes]:
    """A shell that ends a process group once this process has ended, even by a signal."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read -r _; sleep 1; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _best_within_legal(view: View, chances: object) -> int | None:
    """For a program that took no notice of the view's `legal`, its best of those, if that shows."""
    if "legal" not in view.to_dict():
        return None
    numbers = view.move_numbers
    if len(numbers) == 1:
        return next(iter(numbers.values()))
    given = chances if isinstance(chances, dict) else {}
    if not all(isinstance(given.get(str(move)), int | float) for move in numbers):
        return None
    return numbers[max(numbers, key=lambda move: given[str(move)])]
