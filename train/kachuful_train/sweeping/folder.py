"""A sweep's folder: where each run lies, and which runs belong to the sweep."""

import csv
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kachuful_env import KachufulError
from kachuful_env.support import (
    check_version,
    dump_json,
    locate,
    parse_json,
    read_text,
    write_atomically,
)
from kachuful_train.run import holds_run, read_result

_LISTING_NAME = "sweep.json"
_LISTING_VERSION = 1
_MAX_BYTES = 16 * 1024**2


class Listing(NamedTuple):
    """The runs of a finished sweep."""

    folders: dict[str, Path]
    """Of each variant, by its name and in its order."""
    seeds: tuple[int, ...]

    def run(self, name: str, seed: int) -> Path:
        return self.folders[name] / f"seed-{seed}"

    def runs(self, name: str) -> tuple[Path, ...]:
        return tuple(self.run(name, seed) for seed in self.seeds)


def listing_of(out: Path, names: Iterable[str], seeds: Iterable[int]) -> Listing:
    return Listing({name: out / _folder_name(name) for name in names}, tuple(seeds))


def write_listing(out: Path, listing: Listing) -> None:
    stored = {"version": _LISTING_VERSION, "variants": [*listing.folders], "seeds": listing.seeds}
    write_atomically(out / _LISTING_NAME, dump_json(stored, indent=2).encode() + b"\n")


def require_none_dropped(out: Path, listing: Listing) -> None:
    """Refuse a listing that leaves out runs of the one in `out`."""
    try:
        earlier = _from_file(out) or listing
    except KachufulError:  # a damaged listing is mended by writing it again
        return
    kept = {run for name in listing.folders for run in listing.runs(name)}
    for name in earlier.folders:
        for run in earlier.runs(name):
            if run not in kept and holds_run(run):
                raise KachufulError(
                    f"{run}: would drop out of the sweep; "
                    "ask for its variant and seed too, or choose another --out"
                )


def read_listing(out: Path) -> Listing:
    """An older sweep has no listing, but its CSV or its folders say the same."""
    listing = _from_file(out) or _from_folders(out)
    if not listing.folders or len(listing.seeds) < 2:
        raise KachufulError(f"{out}: holds no finished sweep")
    for name in listing.folders:
        for run in listing.runs(name):
            if not holds_run(run):
                raise KachufulError(f"{run}: is missing; run the sweep's own command again")
    return listing


def _folder_name(name: str) -> str:
    """A name that some file system might refuse or confuse is respelled, and given a hash."""
    plain = re.sub(r"[^a-z0-9_.=+,-]|^\.", "_", name.replace(" ", ","))[:100]
    if plain != name.replace(" ", ",") or "," in name:
        plain += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return plain


def _from_file(out: Path) -> Listing | None:
    if not (path := locate(out / _LISTING_NAME) or locate(out / "sweep.csv")):
        return None
    text = read_text(path, _MAX_BYTES)
    try:
        if path.name == _LISTING_NAME:
            stored = parse_json(text)
            check_version(stored["version"], _LISTING_VERSION)
            return listing_of(out, stored["variants"], map(int, stored["seeds"]))
        rows = list(csv.DictReader(text.splitlines()))
        seeds = [int(head.removeprefix("seed_")) for head in rows[0] if head.startswith("seed_")]
        return listing_of(out, [row["variant"] for row in rows], seeds)
    except KachufulError as error:
        raise KachufulError(f"{path}: {error}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, csv.Error):
        raise KachufulError(f"{path}: is damaged; run the sweep's own command again") from None


def _from_folders(out: Path) -> Listing:
    """Nothing here tells a run that diverged from one that was stopped, so all must have ended."""
    runs = sorted(run for run in out.glob("*/seed-*") if re.fullmatch(r"seed-\d+", run.name))
    for run in runs:
        if read_result(run) is None:
            raise KachufulError(f"{run}: has not finished; run the sweep's own command again")
    folders = {run.parent.name.replace(",", " "): run.parent for run in runs}
    seeds = {int(run.name.removeprefix("seed-")) for run in runs}
    return Listing(folders, tuple(sorted(seeds)))
