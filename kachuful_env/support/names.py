"""Telling the name of something that comes with the package from the path of a user's own."""

from collections.abc import Callable, Collection
from pathlib import Path

from kachuful_env.support.errors import KachufulError, quoted, unknown
from kachuful_env.support.files import locate
from kachuful_env.support.settings import as_name

BUILT_IN = "builtin:"
"""Before a name, says that it is ours whatever the working folder holds."""


def shipped_name(
    source: str | Path, shipped: Collection[str], fits: Callable[[Path], bool] = Path.exists
) -> str | None:
    """The one of `shipped` that `source` means, or None if it means a path.

    A `Path` is always a path. A bare name is refused if it is also a path that `fits`, which says
    whether a file or folder could be the kind of thing that is wanted.
    """
    if not isinstance(source, str):
        return None
    text = source.strip()
    is_marked = text.lower().startswith(BUILT_IN)
    word = text[len(BUILT_IN) :] if is_marked else text
    name = next((each for each in shipped if _letters(each) == _letters(word)), None)
    if is_marked and name is None:
        raise KachufulError(f"{BUILT_IN} {unknown(word, shipped)}")
    if name and not is_marked and (path := locate(text)) and fits(path):
        raise KachufulError(
            f"{quoted(text)} is both built in and a path here; "
            f"write ./{text} for yours, or {BUILT_IN}{name} for ours"
        )
    return name


def _letters(word: str) -> str:
    return as_name(word).replace("_", "")
