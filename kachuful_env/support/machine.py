"""What this machine allows a process."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def cores() -> int:
    """The cores that this process may use, within the quota of a container or a job."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = *cgroup_limits("cpu.max"), *cgroup_limits("cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([count, *(math.ceil(quota / period) for quota, period in quotas if quota > 0)])


def cgroup_limits(*files: str) -> Iterator[list[int]]:
    """The numbers in those files, for each cgroup that has them: this process's and those above.

    Cgroups v1 and v2 name their files apart. Where there is no limit, v2 says `max`.
    """
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        own = PurePosixPath(name.lstrip("/"))
        for group in (own, *own.parents):
            with contextlib.suppress(OSError, ValueError):
                texts = [(_CGROUP / controllers / group / file).read_text() for file in files]
                yield [int(word) for text in texts for word in text.split()]
