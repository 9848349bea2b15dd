"""A bot that a Python file defines, with its own copies of the modules that lie beside it."""

import contextlib
import importlib.abc
import pkgutil
import runpy
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from kachuful_agents.bots.base import Bot, BotError
from kachuful_env.support import expand, quoted


def python_bot(file: str, name: str) -> Bot:
    """Run the file, and call its class or function `name` with no arguments."""
    if not name:
        raise BotError(f"{file}: name the bot's class too, as in {file}:MyBot")
    path = expand(file)
    try:
        with _NEIGHBOURS.of(path.resolve().parent):
            names = runpy.run_path(str(path))
            bot = names[name]() if name in names else None
    except Exception as error:  # whatever the file's own code raises
        raise BotError(f"{file}: {type(error).__name__}: {error}") from error
    if not isinstance(bot, Bot):
        raise BotError(f"{file}: has no class or function {quoted(name)} that makes a Bot")
    bot.name = f"{file}:{name}"
    return bot


class _Neighbours(importlib.abc.MetaPathFinder):
    """Python knows a module by its name alone, but two bots may each have a `strategy.py`."""

    def __init__(self) -> None:
        self._folders: set[Path] = set()
        self._imported_late: set[str] = set()

    @contextlib.contextmanager
    def of(self, folder: Path) -> Iterator[None]:
        """Import from `folder` first, and afterwards forget the names of what came from it."""
        _take_out(_modules_named(self._imported_late))
        beside = {each.name for each in pkgutil.iter_modules([str(folder)])}
        loaded = _modules_named(beside - sys.stdlib_module_names)
        namesakes = _take_out(
            [name for name in loaded if not _file_of(name).is_relative_to(folder)]
        )
        known = set(sys.modules)
        search_path = Counter(sys.path)
        sys.path.insert(0, str(folder))
        try:
            yield
        finally:
            new = [name for name in set(sys.modules) - known if not name.startswith("kachuful_")]
            _take_out([name for name in new if _is_own(_file_of(name), folder)])
            sys.modules.update(namesakes)
            for entry in (Counter(sys.path) - search_path).elements():
                if _is_own(Path(entry).resolve(), folder):
                    sys.path.remove(entry)
                    self._folders.add(Path(entry).resolve())
            if self not in sys.meta_path:
                sys.meta_path.append(self)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Serve an import that a bot makes as it plays, if only one file can be meant."""
        folders = [] if path else sorted(self._folders)
        specs = [PathFinder.find_spec(name, [str(folder)]) for folder in folders]
        found = [spec for spec in specs if spec]
        if len(found) > 1:
            raise BotError(
                f"{quoted(name)} lies beside several bots' files, so each must import it "
                "at its top, and not as it plays"
            )
        if not found:
            return None
        self._imported_late.add(name)
        return found[0]


def _modules_named(names: set[str]) -> list[str]:
    """The loaded modules of these names, with their submodules."""
    return [name for name in list(sys.modules) if name.partition(".")[0] in names]


def _take_out(names: list[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names}


def _file_of(module: str) -> Path:
    """Or a namespace package's folder. The root stands for a module that has neither."""
    attributes = getattr(sys.modules[module], "__dict__", {})
    places = [attributes.get("__file__"), *attributes.get("__path__", ())]
    return Path(next(filter(None, places), "/")).resolve()


def _is_own(path: Path, folder: Path) -> bool:
    """Installed packages don't count, though their environment may be inside the bot's folder."""
    installed = (Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib"))
    return path.is_relative_to(folder) and not any(map(path.is_relative_to, installed))


_NEIGHBOURS = _Neighbours()
