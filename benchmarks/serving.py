"""Latency and rate of `kachuful serve BOT --http` on loopback: `python benchmarks/serving.py`."""

import argparse
import contextlib
import http.client
import itertools
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kachuful_agents import load_bot
from kachuful_env import Match

LOADS = ((1, 1), (50, 1), (1, 256))
"""Clients at once, and views in each request."""


@contextlib.contextmanager
def server(bot: str) -> Iterator[int]:
    """Start a server, and yield its port."""
    command = [sys.executable, "-m", "kachuful_app", "serve", bot, "--http", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr is not None
            line = process.stderr.readline()
            if not (found := re.search(r":(\d+)/move", line)):
                sys.exit(line)
            yield int(found[1])
        finally:
            process.terminate()


def sample_views() -> Iterator[dict[str, object]]:
    """Every position of some matches under the standard rules."""
    bot = load_bot("heuristic")
    for seed in range(5):
        match = Match(seed=seed)
        while not match.over:
            yield match.view().to_dict()
            match.move(bot.move(match.view()).value)


def client(port: int, bodies: Sequence[bytes], seconds: float) -> list[float]:
    """Post on one connection without pause. Returns each latency, or NaN for a failure."""
    latencies: list[float] = []
    end = time.perf_counter() + seconds
    to_send = itertools.cycle(bodies)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
        while (start := time.perf_counter()) < end:
            try:
                link.request("POST", "/move", next(to_send), {"Content-Type": "application/json"})
                response = link.getresponse()
                response.read()
                answered = response.status == 200
            except (OSError, http.client.HTTPException):
                link.close()
                answered = False
            latencies.append(time.perf_counter() - start if answered else np.nan)
    return latencies


def measure(port: int, clients: int, bodies: Sequence[bytes], size: int, seconds: float) -> str:
    """One row of the table."""
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(client, port, bodies[n:], seconds) for n in range(clients)]
    elapsed = time.perf_counter() - start
    latencies = 1000 * np.concatenate([run.result() for run in runs])
    failed = int(np.isnan(latencies).sum())
    median, slow = np.nanpercentile(latencies, [50, 99])
    rate = (len(latencies) - failed) * size / elapsed
    return (
        f"| {clients} | {size} | {len(latencies):,} | {failed} "
        f"| {median:.1f} | {slow:.1f} | {rate:,.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", default="champion")
    parser.add_argument("--seconds", type=float, default=5.0, help="for each row")
    arguments = parser.parse_args()
    views = list(sample_views())
    print("| Clients | Views a request | Requests | Failed | Median ms | 99% ms | Moves a second |")
    print("|---:" * 7 + "|")
    with server(arguments.bot) as port:
        # The first request loads the engine's kernels.
        client(port, [json.dumps(views[0]).encode()], 0.1)
        for clients, size in LOADS:
            batches = [views[at : at + size] for at in range(0, len(views) - size + 1, size)]
            bodies = [json.dumps(batch if size > 1 else batch[0]).encode() for batch in batches]
            print(measure(port, clients, bodies, size, arguments.seconds), flush=True)


if __name__ == "__main__":
    main()
