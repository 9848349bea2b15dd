"""Writing a dataset's folder a shard at a time, whole or not at all."""

import contextlib
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kachuful_agents.data.layout import (
    HIDDEN,
    HIDDEN_FOLDER,
    SHARD_BYTES,
    Arrays,
    row_type,
    shard_path,
)
from kachuful_env import KachufulError, Rules
from kachuful_env.support import PARTIAL_NAME, locate, naming_failure, new_file, sole_writer


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Where to write a folder, which takes the name `path` only once it is whole."""
    _require_unused(path)
    with naming_failure(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with sole_writer(path):
        _require_unused(path)  # again, since another writer may have finished meanwhile
        partial = path.with_name(f".{path.name}{PARTIAL_NAME}")
        try:
            with naming_failure(path):
                shutil.rmtree(partial, ignore_errors=True)  # what a killed writer left
                (partial / HIDDEN_FOLDER).mkdir(parents=True)
            yield partial
            with naming_failure(path):
                partial.rename(path)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


class ShardWriter:
    """Gathers whole matches into shards, and numbers them as they come."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self._folder = folder
        self._row = row_type(rules)
        self._blocks: list[Arrays] = []
        self._rows = 0
        self._written_bytes = 0
        self._written_matches = 0
        self.matches = 0
        self.shard_rows: list[int] = []

    def add(self, block: Arrays) -> None:
        """Take the arrays of some matches, which are numbered from 0."""
        rows = len(block["matches"])
        if self._blocks and (self._rows + rows) * self._row.itemsize > SHARD_BYTES:
            self.flush()
        block["matches"] += self.matches
        self.matches = int(block["matches"][-1]) + 1
        self._blocks.append(block)
        self._rows += rows

    def flush(self) -> None:
        """Write what has been added since the last shard."""
        arrays = {}
        for name in self._row.names or ():
            parts = [block.pop(name) for block in self._blocks]
            arrays[name] = np.concatenate(parts, dtype=self._row[name].base)
        hidden = {HIDDEN: arrays.pop(HIDDEN)}
        shard = len(self.shard_rows)
        self._save(shard_path(self._folder, shard), arrays)
        self._save(shard_path(self._folder, shard, hidden=True), hidden)
        self.shard_rows.append(self._rows)
        self._written_matches = self.matches
        self._blocks = []
        self._rows = 0

    def require_room(self, matches: int) -> None:
        """Refuse a number of matches that would fill the disk, judging by the shards so far."""
        bytes_each = self._written_bytes / max(self._written_matches, 1)
        free = shutil.disk_usage(self._folder).free
        if bytes_each * (matches - self._written_matches) > free:
            raise KachufulError(
                f"{matches:,} matches would take about {bytes_each * matches / 1e9:,.1f} GB, "
                f"but the disk has {free / 1e9:,.1f} GB free"
            )

    def _save(self, path: Path, arrays: Arrays) -> None:
        """As `np.savez_compressed`, which has no quick level and would take most of the time."""
        with new_file(path) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            self._written_bytes += file.tell()


def _require_unused(path: Path) -> None:
    if locate(path):
        raise KachufulError(f"{path}: already exists; choose another name, or remove it")
