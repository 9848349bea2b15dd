"""What a dataset's folder holds: a manifest, and shards of named arrays."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kachuful_env import Rules
from kachuful_env.support import Settings, Whole
from kachuful_env.views import encoding_of

FORMAT = "kachuful-dataset"
VERSION = 1
MANIFEST_NAME = "dataset.json"
HIDDEN_FOLDER = "hidden"
HIDDEN = "hands"
"""The one array that shows what the mover can't see. It has shards of its own."""

SHARD_BYTES = 64 * 2**20
"""The most that a shard's arrays take in memory, unless one match alone takes more."""

Arrays: TypeAlias = dict[str, NDArray[Any]]


class Manifest(Settings):
    """The content of `dataset.json`."""

    format: str = FORMAT
    version: Whole = VERSION
    environment: Literal["kachuful-v0"] = "kachuful-v0"
    """Whose observations and actions these are."""
    rules: Rules
    reward: str
    seed: Whole | None
    """None for records."""
    names: tuple[str, ...]
    draws_moves: tuple[bool, ...] | None
    """For each name, whether that bot says that it draws its moves. None for records."""
    matches: Whole
    repeats: Whole
    """Matches that were left out, because records held them more than once."""
    shard_rows: Annotated[tuple[Annotated[Whole, Field(ge=1)], ...], Field(min_length=1)]


def row_type(rules: Rules) -> np.dtype[np.void]:
    """The name, the type and the shape of a row of each array."""
    encoding = encoding_of(rules)
    return np.dtype(
        [
            ("observations", np.float32, (encoding.size,)),
            ("masks", np.int8, (encoding.actions,)),
            ("actions", np.int64),
            ("forced", np.bool_),
            ("probabilities", np.float32, (encoding.actions,)),
            ("has_probabilities", np.bool_),
            ("rewards", np.float32),
            ("returns", np.float32),
            ("terminals", np.bool_),
            ("timeouts", np.bool_),
            ("hand_returns", np.float32),
            ("hand_ends", np.bool_),
            ("matches", np.int64),
            ("hand_numbers", np.int32),
            ("seats", np.int32),
            ("movers", np.int32),
            (HIDDEN, np.int8, (rules.players, encoding.cards)),
        ]
    )


def shard_path(folder: Path, shard: int, hidden: bool = False) -> Path:
    return (folder / HIDDEN_FOLDER if hidden else folder) / f"{shard:05}.npz"
