"""The errors and warnings that bad input brings, and the wording they share."""

import contextlib
import difflib
import inspect
import json
import logging
import reprlib
from collections.abc import Callable, Iterable, Iterator


class KachufulError(ValueError):
    """Input that can't be used. The message names the cause and is fit to show to a person."""


class IllegalMoveError(KachufulError):
    """A move that the rules forbid. The game is left as it was."""


class ViewError(KachufulError):
    """A view that is malformed, or that no legal game could have produced."""


def quoted(value: object) -> str:
    """Show a user's value briefly, on one line. Only what can't be seen is escaped."""
    if isinstance(value, str):
        text = json.dumps(value if len(value) <= 40 else value[:40] + "...", ensure_ascii=False)
        return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return reprlib.repr(value)


def counted(count: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    """`once`, `twice`, `3 times`."""
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def unknown(word: object, choices: Iterable[str]) -> str:
    """Say that `word` is not among `choices`, and offer the nearest."""
    options = list(choices)
    nearest = difflib.get_close_matches(str(word)[:40].lower(), options, n=1, cutoff=0.55)
    hint = f'did you mean "{nearest[0]}"?' if nearest else f"choose from {', '.join(options)}"
    return f"{quoted(word)} is unknown; {hint}"


def require_arguments(label: str, function: Callable[..., object], *arguments: str) -> None:
    """Refuse a user's function that can't be called with one value for each of `arguments`."""
    try:
        with contextlib.suppress(ValueError):  # a compiled function may not say what it takes
            inspect.signature(function).bind(*arguments)
    except TypeError as error:
        wanted = " and ".join(filter(None, [", ".join(arguments[:-1]), arguments[-1]]))
        raise KachufulError(f"{label}: the function must take {wanted} ({error})") from None


@contextlib.contextmanager
def warning_once(*, silent: bool = False) -> Iterator[None]:
    """A bot may be loaded many times, and each copy would warn of rules that it doesn't know."""
    logger = logging.getLogger("kachuful")
    said = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.levelno != logging.WARNING or record.getMessage() not in said
        said.add(record.getMessage())
        return new and not silent

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)
