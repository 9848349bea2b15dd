"""Rooms on disk: each match as a record that can be shared, and who sits where kept apart."""

import contextlib
import logging
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from kachuful_app.table.options import Options
from kachuful_app.table.people import Person, seat_names
from kachuful_app.table.room import Room
from kachuful_app.table.sitting import Sitting
from kachuful_env import KachufulError, Rules
from kachuful_env.matches import load_records
from kachuful_env.support import (
    MAX_SETTINGS_BYTES,
    Settings,
    check_version,
    dump_json,
    parse_json,
    quoted,
    read_text,
    sole_writer,
    write_atomically,
)

ROOM_VERSION = 2
"""In version 1 there were no latecomers, and people sat in the order of their list."""

_log = logging.getLogger("kachuful")


class _RoomFile(Settings):
    version: int
    host_key: str
    people: list[Person]
    rules: Rules
    level: str
    hints: bool
    matches: Annotated[int, Field(ge=0)]
    playing: bool
    """Whether the room is at its latest match, rather than in the lobby."""
    names: tuple[str, ...] = ()
    """Of that match's seats."""
    ended_early: bool = False


class Storage:
    """Keeps `CODE-N.jsonl` for a room's Nth match, and `open/CODE.json` while the room is open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open = folder / "open"
        self._lock = contextlib.ExitStack()
        self._written: dict[str, dict[Path, int]] = {}

    def __enter__(self) -> Self:
        try:
            self._open.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise KachufulError(f"{self.folder}: can't hold rooms: {error.strerror}") from None
        refusal = "another table is using it; choose another folder with --rooms"
        self._lock.enter_context(sole_writer(self._open, refusal))
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.close()

    def has_used(self, code: str) -> bool:
        """Whether a new room with this code would overwrite anything."""
        return self._room_path(code).exists() or any(self.folder.glob(f"{code}-*.jsonl"))

    def save(self, room: Room) -> None:
        """Write what has changed: the record first, so that no room names one that is missing."""
        texts = {}
        if sitting := room.sitting:
            texts[self._record_path(room)] = sitting.record.to_text()
        stored = _RoomFile(
            version=ROOM_VERSION,
            host_key=room.host_key,
            people=room.people,
            rules=room.rules,
            level=room.level,
            hints=room.hints,
            matches=room.matches,
            playing=sitting is not None,
            names=tuple(room.names),
            ended_early=sitting is not None and sitting.ended_early,
        )
        texts[self._room_path(room.code)] = dump_json(stored.to_dict(), indent=2) + "\n"
        written = self._written.setdefault(room.code, {})
        for path, text in texts.items():
            if written.get(path) != hash(text):
                write_atomically(path, text.encode())
                written[path] = hash(text)

    def close(self, room: Room) -> None:
        """Forget who sat where. The room's records stay."""
        self._written.pop(room.code, None)
        self._room_path(room.code).unlink(missing_ok=True)

    def load(self) -> list[Room]:
        """Every open room. One that can't be read is reported, and left on disk as it is."""
        rooms = []
        for path in sorted(self._open.glob("*.json")):
            try:
                rooms.append(self._load(path))
            except KachufulError as error:
                _log.warning("room %s stays closed: %s", quoted(path.stem), error)
        return rooms

    def _load(self, path: Path) -> Room:
        data = parse_json(read_text(path, MAX_SETTINGS_BYTES))
        if isinstance(data, dict):
            check_version(data.get("version"), ROOM_VERSION)
        stored = _RoomFile.parse(data, str(path))
        if stored.version == 1:
            for seat, person in enumerate(stored.people):
                person.seat = seat
        room = Room(
            code=path.stem,
            host_key=stored.host_key,
            people=stored.people,
            options=Options(stored.rules),
            level=stored.level,
            hints=stored.hints,
            matches=stored.matches,
            active=path.stat().st_mtime,
        )
        if stored.playing:
            record_path = self._record_path(room)
            record = next(load_records(record_path))
            room.options.rules = rules = record.match.rules
            named = len(stored.names) == rules.players
            room.sitting = Sitting(
                match=record.match,
                number=room.matches,
                names=stored.names if named else seat_names(room.people, rules.players),
                record_names=record.names,
                stand_ins=dict(record.stand_ins),
                ended_early=stored.ended_early,
            )
            room.active = max(room.active, record_path.stat().st_mtime)
        seats = [each.seat for each in room.people if each.seat is not None or not stored.playing]
        if len(set(seats) & set(range(room.rules.players))) < len(seats):
            raise KachufulError(f"{path}: doesn't give each of its people a seat of their own")
        return room

    def _room_path(self, code: str) -> Path:
        return self._open / f"{code}.json"

    def _record_path(self, room: Room) -> Path:
        return self.folder / f"{room.code}-{room.matches}.jsonl"
