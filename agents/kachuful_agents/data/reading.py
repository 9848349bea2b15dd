"""Reading a dataset back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from kachuful_agents.data.layout import (
    FORMAT,
    HIDDEN,
    MANIFEST_NAME,
    VERSION,
    Arrays,
    Manifest,
    row_type,
    shard_path,
)
from kachuful_env import KachufulError
from kachuful_env.engine import Ints
from kachuful_env.support import (
    check_version,
    locate,
    parse_json,
    read_text,
    unknown,
    whole_between,
)

_MAX_MANIFEST_BYTES = 64 * 2**20
_PASSED_BACK = ("rewards", "terminals", "timeouts", "hand_ends")
"""What follows a move, and so belongs to the seat's last choice when forced moves are left out."""


class Dataset:
    """A folder that `make_dataset` wrote. Its length is its rows, one for each move."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self.rules = manifest.rules
        self.names = manifest.names
        self.shards = len(manifest.shard_rows)
        self._row = row_type(self.rules)

    def __len__(self) -> int:
        return sum(self.manifest.shard_rows)

    def __repr__(self) -> str:
        return f"<Dataset in {self.folder}: {len(self):,} moves>"

    def read(self, *names: str, shard: int | None = None, skip_forced: bool = False) -> Arrays:
        """The named arrays, or all, of one shard or of all. None shows a hidden card.

        With `skip_forced`, a forced move's reward and endings go to the seat's choice before it.
        """
        visible = [name for name in self._row.names or () if name != HIDDEN]
        for name in names:
            if name == HIDDEN:
                raise KachufulError(f'"{HIDDEN}" shows hidden cards, so only read_hidden gives it')
            if name not in visible:
                raise KachufulError(f"array {unknown(name, visible)}")
        return self._joined(names or visible, shard, skip_forced)

    def read_hidden(self, *, shard: int | None = None, skip_forced: bool = False) -> Ints:
        """`[rows, seats, cards]`: what each seat holds, counting seats from the mover."""
        return self._joined([HIDDEN], shard, skip_forced)[HIDDEN]

    def _joined(self, names: Sequence[str], shard: int | None, skip_forced: bool) -> Arrays:
        shards = range(self.shards)
        if shard is not None:
            shard = whole_between("shard", shard, 0, self.shards - 1)
            shards = range(shard, shard + 1)
        if skip_forced:
            counts = [int((~self._load("forced", each)).sum()) for each in shards]
        else:
            counts = [self.manifest.shard_rows[each] for each in shards]

        size = sum(counts) * sum(self._row[name].itemsize for name in names)
        free = psutil.virtual_memory().available
        if size > free:
            raise KachufulError(
                f"{self.folder}: those arrays take {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB "
                "of memory is free; read one shard at a time"
            )
        arrays = {name: np.empty(sum(counts), self._row[name]) for name in names}
        load = self._load_choices if skip_forced else self._load
        for name, whole in arrays.items():
            for each, part in zip(shards, np.split(whole, np.cumsum(counts)[:-1]), strict=True):
                part[:] = load(name, each)
        return arrays

    def _load_choices(self, name: str, shard: int) -> NDArray[Any]:
        loaded = self._load(name, shard)
        is_choice = ~self._load("forced", shard)
        if name in _PASSED_BACK:
            # An episode's first row starts a stretch too, or it would add to the episode before.
            ends = self._load("terminals", shard) | self._load("timeouts", shard)
            starts = np.flatnonzero(is_choice | np.roll(ends, 1))
            loaded[starts] = np.add.reduceat(loaded, starts, dtype=loaded.dtype)
        return loaded.compress(is_choice, axis=0)

    def _load(self, name: str, shard: int) -> NDArray[Any]:
        path = shard_path(self.folder, shard, hidden=name == HIDDEN)
        try:
            with path.open("rb") as file, NpzFile(file, allow_pickle=False) as stored:
                loaded: NDArray[Any] = stored[name]
        except OSError as error:
            raise KachufulError(f"{path}: can't be read: {error.strerror}") from None
        except Exception:  # the zip, its compression and NumPy's header each fail in their own way
            raise KachufulError(f'{path}: is damaged: "{name}" can\'t be read') from None
        row = self._row[name]
        shape = (self.manifest.shard_rows[shard], *row.shape)
        if loaded.shape != shape or loaded.dtype != row.base:
            raise KachufulError(
                f'{path}: does not fit {MANIFEST_NAME}: "{name}" is {loaded.dtype} of shape '
                f"{loaded.shape}, not {row.base} of shape {shape}"
            )
        return loaded


def load_dataset(folder: str | Path) -> Dataset:
    """Open a dataset's folder. No array is read until it is asked for."""
    found = locate(folder)
    if found is None:
        raise KachufulError(f"{folder}: there is no such folder")
    path = found / MANIFEST_NAME
    if not locate(path):
        raise KachufulError(f"{folder}: is not a dataset's folder, as it holds no {MANIFEST_NAME}")
    text = read_text(path, _MAX_MANIFEST_BYTES)
    try:
        stored = parse_json(text)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise KachufulError(f'its format is not "{FORMAT}"')
        check_version(stored.get("version"), VERSION)
        return Dataset(found, Manifest.parse(stored))
    except KachufulError as error:
        raise KachufulError(f"{path}: {error}") from None
