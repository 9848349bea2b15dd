"""Who is at a table: their names, their seats, and the secret tokens that they are known by."""

import hashlib
import re
import secrets
import unicodedata
from dataclasses import dataclass
from typing import Literal

from kachuful_app.table.limits import MAX_NAME_LENGTH
from kachuful_app.terminal import JOINERS
from kachuful_env import KachufulError

Wish = int | Literal["next"]
"""What a latecomer may ask for: a bot's seat, or a place in the next match."""

_BOT_NAMES = (
    *("Asha", "Bruno", "Chitra", "Dev", "Elif", "Farid", "Gita", "Hana"),
    *("Ivo", "Jaya", "Kofi", "Lena", "Mira", "Nils", "Omar", "Pia"),
)
_BLANKS = re.compile(
    "[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufff8\ufffc\U0001d159"
    "\U000e0000-\U000e00ff\U000e01f0-\U000e0fff]"
)
"""Characters that Unicode doesn't class as spaces, but that fonts draw as nothing."""


@dataclass
class Person:
    name: str
    key: str
    """The hash of the person's token."""
    replaced: bool = False
    """Whether a bot is playing for them."""
    seat: int | None = None
    """None for a latecomer."""
    admitted: bool = True
    """False until the host has let a latecomer in."""
    wish: Wish | None = None
    """What the host has yet to answer."""


def new_token() -> str:
    return secrets.token_urlsafe(24)


def key_of(token: str) -> str:
    """What the server keeps in place of a token, and from which it can't be recovered."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def read_name(text: str) -> str:
    """A name in any script, without the characters that steer a terminal or a line of text."""
    kept = "".join(
        char
        for char in unicodedata.normalize("NFC", text)
        if char.isspace() or char in JOINERS or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    name = " ".join(_BLANKS.sub(" ", kept).split())
    if all(unicodedata.category(char) in ("Cf", "Mn", "Me", "Zs") for char in name):
        raise KachufulError("Type a name, so that the others know who you are.")
    if len(name) > MAX_NAME_LENGTH:
        raise KachufulError(f"A name can be at most {MAX_NAME_LENGTH} characters long.")
    return name


def seat_names(people: list[Person], seats: int) -> list[str]:
    """A different name for each seat: its person's, or else a bot's."""
    names = {person.seat: person.name for person in people if person.seat is not None}
    taken = {name.casefold() for name in names.values()}
    free = (name for name in _BOT_NAMES if name.casefold() not in taken)
    return [names.get(seat) or next(free) for seat in range(seats)]


def without_level(record_name: str) -> str:
    """What the table calls someone whom a record calls `Asha (medium)`."""
    first = record_name.partition(" (")[0]
    return first if first in _BOT_NAMES else record_name
