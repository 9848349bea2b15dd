"""Play many rooms at once on a real `kachuful table`, and print how soon each move is answered.

Each room has a host, two phones and two champion bots. The server runs in a process of its own, on
loopback. A move's time runs from a phone's message to the screen that shows it, saving included.
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np
import psutil
from websockets.asyncio.client import ClientConnection, connect


async def receive(page: ClientConnection) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(await page.recv())
    if message["type"] in ("error", "refused"):
        raise RuntimeError(message["message"])
    return message


async def send(page: ClientConnection, kind: str, **fields: object) -> None:
    await page.send(json.dumps({"type": kind, **fields}))


async def run_host(page: ClientConnection) -> None:
    await send(page, "level", level="champion")
    await send(page, "start")
    while True:
        if (await receive(page)).get("phase") == "over":
            await send(page, "start")


async def run_phone(page: ClientConnection, pause: float, times: list[float]) -> None:
    screen = await receive(page)
    while True:
        if not screen["board"] or screen["board"]["turn"] != screen["seat"]:
            screen = await receive(page)
            continue
        await asyncio.sleep(random.uniform(0, 2 * pause))
        step = screen["board"]["step"]
        start = time.perf_counter()
        await send(page, "move", step=step, move=random.choice(screen["mine"]["legal"]))
        while screen["board"]["step"] == step:
            screen = await receive(page)
        times.append(time.perf_counter() - start)


async def run_room(url: str, pause: float, times: list[float]) -> None:
    async with contextlib.AsyncExitStack() as stack:
        host, *phones = [
            await stack.enter_async_context(connect(url, proxy=None)) for _ in range(3)
        ]
        await send(host, "host")
        code = (await receive(host))["code"]
        for number, phone in enumerate(phones):
            await send(phone, "join", code=code, name=f"Phone {number}")
            await receive(phone)
        await asyncio.gather(run_host(host), *(run_phone(each, pause, times) for each in phones))


async def measure(url: str, rooms: int, seconds: float, pause: float) -> list[list[float]]:
    """The time of each move, by room."""
    times: list[list[float]] = [[] for _ in range(rooms)]
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run_room(url, pause, each)) for each in times]
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--pause", type=float, default=1, help="seconds over a move, on average")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kachuful_app", "table", "--port", "0", "--rooms", folder]
        command += ["--pause", str(options.pause)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(
                    r"http(://\S+)", server.stdout.readline() if server.stdout else ""
                )
                if address is None:
                    sys.exit("the table did not start")
                usage = psutil.Process(server.pid)
                usage.cpu_percent()
                url = f"ws{address[1]}/socket"
                times = asyncio.run(measure(url, options.rooms, options.seconds, options.pause))
                load = usage.cpu_percent()
                memory = usage.memory_info().rss / 1e6
            finally:
                server.terminate()
    if not all(times):
        sys.exit("a room made no move; give it more --seconds")
    median, p95, p99, worst = np.percentile(np.concatenate(times), [50, 95, 99, 100]) * 1000
    print(
        f"{options.rooms} rooms, {sum(map(len, times)):,} moves by phones in {options.seconds:g} s"
    )
    print(f"answered in ms: median {median:.1f}, 95% {p95:.1f}, 99% {p99:.1f}, worst {worst:.1f}")
    print(f"server: {load:.0f}% of a core, {memory:.0f} MB")


if __name__ == "__main__":
    main()
