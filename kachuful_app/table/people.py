"""Who is at a table: their names, and the secret tokens that they are known by."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass

from kachuful_app.table.limits import MAX_NAME_LENGTH
from kachuful_app.terminal import JOINERS
from kachuful_env import KachufulError

_BOT_NAMES = (
    *("Asha", "Bruno", "Chitra", "Dev", "Elif", "Farid", "Gita", "Hana"),
    *("Ivo", "Jaya", "Kofi", "Lena", "Mira", "Nils", "Omar", "Pia"),
)


@dataclass
class Person:
    name: str
    key: str
    """The hash of the person's token."""
    replaced: bool = False
    """Whether a bot is playing for them."""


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
    name = " ".join(kept.split())
    if not name.strip(JOINERS + " "):
        raise KachufulError("Type a name, so that the others know who you are.")
    if len(name) > MAX_NAME_LENGTH:
        raise KachufulError(f"A name can be at most {MAX_NAME_LENGTH} characters long.")
    return name


def seat_names(people: list[Person], seats: int) -> list[str]:
    """The people's names, and then a different one for each bot."""
    taken = {person.name.casefold() for person in people}
    free = [name for name in _BOT_NAMES if name.casefold() not in taken]
    return [*(person.name for person in people), *free][:seats]
