"""Matches as JSON Lines: a header with the rules, then each deal, move and score as it came."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kachuful_env.matches.match import Match
from kachuful_env.matches.sheet import Deal, Hand, lay_out
from kachuful_env.rules import Rules
from kachuful_env.support import (
    KachufulError,
    as_name,
    check_version,
    dump_json,
    expand,
    locate,
    new_file,
    parse_json,
    quoted,
    read_json_lines,
    tidy_keys,
    unknown,
    whole_between,
)

FORMAT = "kachuful-record"
RECORD_VERSION = 3
"""Version 2 adds `by`, and 3 `fixed`. A match is written in the oldest version that holds it."""
MAX_FILE_BYTES = 2**32
MAX_LINE_LENGTH = 256 * 1024
"""Room for 16 of the longest names, even with every letter escaped."""
MAX_NAME_LENGTH = 1000

_FIELDS = {
    "format": ("version", "rules", "names", "seed", "number"),
    "fixed": ("dealer", "turned_up"),
    "deal": ("hand", "dealer", "trump", "turned_up"),
    "bid": ("seat", "changed", "by"),
    "card": ("seat", "by"),
    "points": ("scores",),
}
"""The key that tells each kind of line, and the others that it may have."""


@dataclass(frozen=True)
class Record:
    """A match, finished or not, and the name of each seat; by default `player_0` and so on."""

    match: Match
    names: Sequence[str] = ()
    stand_ins: Mapping[tuple[int, int], str] = field(default_factory=dict, hash=False)
    """Who moved in place of a seat's named player, by hand and place among its bids and cards."""

    def __post_init__(self) -> None:
        if not isinstance(self.match, Match):
            raise KachufulError(f"a record is made from a Match, not {quoted(self.match)}")
        players = self.match.rules.players
        names = self.names or [f"player_{seat}" for seat in range(players)]
        if not _is_list(names, players) or not all(
            isinstance(name, str) and len(name) <= MAX_NAME_LENGTH for name in names
        ):
            raise KachufulError(
                f"names must be {players} texts of at most {MAX_NAME_LENGTH:,} characters, "
                f"not {quoted(names)}"
            )
        object.__setattr__(self, "names", tuple(names))
        for name in self.stand_ins.values():
            _check_stand_in(name)

    def to_text(self) -> str:
        """The match so far as JSON Lines. Later play only adds lines, a first stand-in aside."""
        return "".join(dump_json(line) + "\n" for line in _lines(self))


def save_records(
    path: str | Path, records: Match | Record | Iterable[Match | Record], *, overwrite: bool = False
) -> None:
    """Write one match or several to a file, whole or not at all."""
    with new_file(expand(path), overwrite) as file:
        for each in records if isinstance(records, Iterable) else [records]:
            file.write((each if isinstance(each, Record) else Record(each)).to_text().encode())


def load_records(path: str | Path, *, start: int = 0) -> Iterator[Record]:
    """Play a file's matches through the rules one by one, passing over the first `start`.

    A match that was cut short comes back live, as it stood, and goes on with the deals that it
    would have had.
    """
    found = locate(path)
    if found is None:
        raise KachufulError(f"{path}: there is no such file")
    reader = None
    matches = 0
    lines = read_json_lines(found, MAX_FILE_BYTES)
    for number, text in lines:
        if len(text) > MAX_LINE_LENGTH:
            raise KachufulError(
                f"{path}: line {number}: is longer than the limit of {MAX_LINE_LENGTH:,} characters"
            )
        try:
            line = _parse(text)
        except KachufulError as error:
            if not _breaks_off(text) or next(lines, None):
                problem = str(error).replace("line 1 column", "column")
                advice = "" if matches else "; is it a match record?"
                raise KachufulError(f"{path}: line {number}: {problem}{advice}") from None
            if not matches:
                raise KachufulError(f"{path}: is cut short in its first line") from None
            logging.getLogger("kachuful").warning("%s: is cut short in line %d", path, number)
            break
        if "format" in line and reader:
            yield reader.record
        try:
            if "format" in line:
                matches += 1
                reader = _Reader(line) if matches > start else None
            elif reader:
                reader.read(line)
            elif not matches:
                raise KachufulError(f'a record starts with {{"format": "{FORMAT}", ...}}')
        except KachufulError as error:
            raise type(error)(f"{path}: line {number}: {error}") from None
    if not matches:
        raise KachufulError(f"{path}: is empty")
    if reader is None:
        raise KachufulError(f"{path}: holds only {matches} {'matches' if matches > 1 else 'match'}")
    yield reader.record


def _lines(record: Record) -> Iterator[dict[str, Any]]:
    match = record.match
    # The first hand's deal has a line in any case.
    fixed = match._deals if len(match._deals) > 1 else []
    version = 2 if record.stand_ins else 1
    yield {
        "format": FORMAT,
        "version": 3 if fixed else version,
        "rules": match.rules.to_dict(),
        "names": record.names,
        "seed": match.seed,
        "number": match.number,
    }
    for deal in fixed:
        yield {"dealer": deal.dealer} | _turned_up(deal) | {"fixed": deal.hands}
    scores = [0] * match.rules.players
    for hand in match.sheet if match.over else [*match.sheet, match.hand]:
        deal = hand.deal
        opening = {"hand": hand.number + 1, "dealer": deal.dealer, "trump": hand.trump}
        yield opening | _turned_up(deal) | {"deal": deal.hands}
        for place, line in _move_lines(match, hand):
            stand_in = record.stand_ins.get((hand.number, place))
            yield line if stand_in is None else line | {"by": stand_in}
        if hand.points is not None:
            scores = [total + points for total, points in zip(scores, hand.points, strict=True)]
            yield {"points": hand.points, "scores": scores}


def _turned_up(deal: Deal) -> dict[str, str]:
    return {} if deal.turned_up is None else {"turned_up": deal.turned_up}


def _move_lines(match: Match, hand: Hand) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line with its move's place in the hand, which a changed bid keeps."""
    bidders = itertools.takewhile(lambda seat: hand.bids[seat] is not None, hand.bidding_order)
    for place, seat in enumerate(bidders):
        first, *later = [*match._withdrawn_bids.get((hand.number, seat), []), hand.bids[seat]]
        yield place, {"seat": seat, "bid": first}
        for bid in later:
            yield place, {"seat": seat, "bid": bid, "changed": True}
    for place, (seat, card) in enumerate(hand.plays, len(hand.bids)):
        yield place, {"seat": seat, "card": card}


def _check_stand_in(name: object) -> None:
    if not isinstance(name, str) or len(name) > MAX_NAME_LENGTH:
        raise KachufulError(
            f"a stand-in's name must be a text of at most {MAX_NAME_LENGTH:,} characters, "
            f"not {quoted(name)}"
        )


def _parse(text: str) -> dict[str, Any]:
    line = parse_json(text.strip().replace("\N{NO-BREAK SPACE}", " "))
    if not isinstance(line, dict):
        raise KachufulError(f"must be a JSON object, not {quoted(line)}")
    return tidy_keys(line)


def _breaks_off(text: str) -> bool:
    """Whether a line that can't be read begins like a whole one, but doesn't end like one."""
    return text.lstrip().startswith("{") and not (text.endswith("\n") and text.rstrip()[-1] == "}")


def _is_list(value: object, length: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == length


def _check_fields(line: dict[str, Any]) -> str:
    """The kind of a line, all of whose fields belong to that kind."""
    kind = next((key for key in _FIELDS if key in line), None)
    if kind is None:
        raise KachufulError('has none of "deal", "bid", "card" and "points"')
    for key in line:
        if key != kind and key not in _FIELDS[kind]:
            raise KachufulError(unknown(key, _FIELDS[kind]))
    return kind


class _Reader:
    """Plays the lines of one match into a `Match`, which judges them."""

    def __init__(self, header: dict[str, Any]) -> None:
        if as_name(str(header["format"])) != as_name(FORMAT):
            raise KachufulError(f'the format is {quoted(header["format"])}, not "{FORMAT}"')
        check_version(header.get("version"), RECORD_VERSION)
        _check_fields(header)
        # Parsed rather than loaded, so that a record can't name another file.
        rules = Rules.parse(header.get("rules"), "rules")
        self.match = Match(rules, seed=header.get("seed", 0), number=header.get("number", 0))
        self.stand_ins: dict[tuple[int, int], str] = {}
        self.record = Record(self.match, header.get("names", ()), self.stand_ins)
        self.dealt = self.moves = 0
        self.ahead = self.match._table.copy()

    def read(self, line: dict[str, Any]) -> None:
        kind = _check_fields(line)
        if kind == "points":
            self._check_score(line)
        elif self.match.over:
            raise KachufulError("the match is over")
        elif kind == "fixed":
            self._fix(line)
        elif kind == "deal":
            self._deal(line)
        elif self.dealt == len(self.match._finished):
            raise KachufulError(f"hand {self.dealt + 1} has not been dealt")
        else:
            self._move(kind, line)

    def _fix(self, line: dict[str, Any]) -> None:
        if self.dealt:
            raise KachufulError("deals are fixed before the first hand is dealt")
        self.match._fix_deal(self._read_deal(line, "fixed"), self.ahead)

    def _read_deal(self, line: dict[str, Any], kind: str) -> Deal:
        hands = line[kind]
        if not isinstance(hands, list) or not all(isinstance(hand, list) for hand in hands):
            raise KachufulError(f"the deal must list each seat's cards, not {quoted(hands)}")
        dealer = whole_between("the dealer", line.get("dealer"), 0, self.match.rules.players - 1)
        return Deal(dealer, tuple(map(tuple, hands)), line.get("turned_up"))

    def _deal(self, line: dict[str, Any]) -> None:
        match = self.match
        if self.dealt > len(match._finished):
            raise KachufulError(f"hand {self.dealt} is not played out")
        self.dealt = self.dealt + 1
        self.moves = 0
        if line.get("hand", self.dealt) != self.dealt:
            raise KachufulError(f"this is hand {self.dealt}, not {quoted(line['hand'])}")
        lay_out(self._read_deal(line, "deal"), match._table, match.rules.deck)
        if self.dealt <= len(match._deals) and match.hand.deal != match._deals[self.dealt - 1]:
            raise KachufulError(f"this is not the deal that was fixed for hand {self.dealt}")
        trump = match.view().trump or "none"
        if as_name(str(line.get("trump", trump))) != trump:
            raise KachufulError(f"the trump is {trump} by the rules, not {quoted(line['trump'])}")

    def _move(self, kind: str, line: dict[str, Any]) -> None:
        match = self.match
        seat = whole_between("the seat", line.get("seat"), 0, match.rules.players - 1)
        if line.get("changed"):
            match.change_bid(seat, line[kind])
        elif seat != match.turn:
            raise KachufulError(f"it is seat {match.turn}'s turn, not seat {seat}'s")
        elif isinstance(line[kind], str) != (kind == "card"):
            raise KachufulError(f"{quoted(line[kind])} is not a {kind}")
        else:
            match.move(line[kind])
            self.moves += 1
        place = self.dealt - 1, self.moves - 1
        self.stand_ins.pop(place, None)
        if (stand_in := line.get("by")) is not None:
            _check_stand_in(stand_in)
            self.stand_ins[place] = stand_in

    def _check_score(self, line: dict[str, Any]) -> None:
        sheet = self.match.sheet
        if not sheet or len(sheet) < self.dealt:
            raise KachufulError(f"hand {len(sheet) + 1} is scored before it is played out")
        for name, right in ("points", list(sheet[-1].points or ())), ("scores", self.match.scores):
            if line.get(name, right) != right:
                raise KachufulError(f"the rules give the {name} {right}, not {quoted(line[name])}")
