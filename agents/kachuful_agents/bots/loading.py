"""From a BOT as people write it to a bot."""

import contextlib
import math
import re
import shlex
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from kachuful_agents.bots.base import Bot, BotError
from kachuful_agents.bots.command_bot import DEFAULT_TIMEOUT, CommandBot
from kachuful_agents.bots.heuristic import HeuristicBot
from kachuful_agents.bots.montecarlo import DEFAULT_SAMPLES, MAX_SAMPLES, MonteCarloBot
from kachuful_agents.bots.onnx_bot import OnnxBot
from kachuful_agents.bots.points_bot import for_points
from kachuful_agents.bots.python_file import python_bot
from kachuful_agents.bots.random_bot import RandomBot
from kachuful_agents.bots.search_bot import MasterBot, SearchBot, read_budget, require_searchable
from kachuful_agents.bots.solved_bot import SolvedBot, is_solved_file
from kachuful_env.rules import read_seed
from kachuful_env.support import (
    BUILT_IN,
    KachufulError,
    as_name,
    locate,
    quoted,
    shipped_name,
    unknown,
    whole_between,
)

SHIPPED_WEIGHTS = ("reference", "champion")
"""The bots that ship with a checkpoint too."""
SHIPPED_BOTS = ("easy", "medium", *SHIPPED_WEIGHTS)
BUILT_IN_BOTS = ("random", "heuristic", "montecarlo", *SHIPPED_BOTS, "master")

_POINTS_THEN_BUDGET = r"(?i)^((?:builtin:)?(?:master|search\s*:.+))(:\s*points\s*)(:[-+\d\s.]+s?)$"

BotLike = Bot | str | Path


def shipped_file(name: str) -> Path:
    """The path of a file in the package's checkpoints."""
    return Path(str(resources.files("kachuful_agents.checkpoints") / name))


def _built_in_name(text: str) -> str | None:
    """The built-in bot that `text` names. A name that a bot in this folder has too is refused."""
    try:
        return shipped_name(text, BUILT_IN_BOTS, _could_be_a_bot)
    except KachufulError as error:
        raise BotError(f"bot {error}") from None


def load_bot(
    bot: BotLike, *, seed: int = 0, temperature: float = 0.0, timeout: float = DEFAULT_TIMEOUT
) -> Bot:
    """Load a built-in bot by name, an `.onnx` file, a run's folder, `FILE.py:NAME` or `cmd:…`.

    Args:
        bot: Which bot; a `Bot` is returned as it is. `montecarlo:N` sets its samples,
            `BOT:points` hides the standings from any bot, and `search:BOT:N` adds search to it.
            `master` is search on the champion. For either, N is deals, or seconds as in `0.5s`.
        seed: Hashed with each view and its deal for whatever the bot leaves to chance.
        temperature: Above 0, a trained bot draws its moves; 1 follows its probabilities.
        timeout: The seconds that an outside program may take over a reply.
    """
    if isinstance(bot, Bot):
        return bot
    if not isinstance(bot, str | Path):
        raise BotError(f"a bot is a name, a path or a Bot, not {quoted(bot)}")
    if not 0 <= temperature < math.inf:
        raise BotError(f"temperature must be 0 or more, not {temperature}")
    if not 0 < timeout <= 86_400:
        raise BotError(f"timeout must be above 0 and at most 86400 seconds, not {timeout}")
    seed = read_seed(seed)
    text = str(bot).strip()
    # A search on a bot that plays for points plays for points, whichever suffix comes first.
    text = re.sub(_POINTS_THEN_BUDGET, r"\1\3\2", text) if isinstance(bot, str) else text
    inner, _, suffix = text.rpartition(":")
    if isinstance(bot, str) and inner and _plain_name(suffix) == "points":
        return for_points(load_bot(inner, seed=seed, temperature=temperature, timeout=timeout))
    start = len(BUILT_IN) if text.lower().startswith(BUILT_IN) else 0
    head, colon, argument = text[start:].partition(":")
    kind = _plain_name(head) if isinstance(bot, str) and colon else ""
    if kind == "cmd":
        return CommandBot(argument, timeout)
    if kind == "search":
        return _search_bot(argument.strip(), seed, temperature, timeout)
    if in_python := re.fullmatch(r"(.+\.py)(?::(\w*))?", text):
        return python_bot(*in_python.groups(""))

    name = _built_in_name(text[:start] + head) if isinstance(bot, str) else None
    loaded: Bot
    if name == "montecarlo":
        samples = argument.strip() if colon else DEFAULT_SAMPLES
        loaded = MonteCarloBot(whole_between("montecarlo's samples", samples, 1, MAX_SAMPLES), seed)
    elif name == "master":
        champion = load_bot(f"{BUILT_IN}champion", seed=seed, temperature=temperature)
        loaded = MasterBot(champion, read_budget(argument if colon else None), seed)
    elif name == "random" and not colon:
        loaded = RandomBot(seed)
    elif name == "heuristic" and not colon:
        loaded = HeuristicBot()
    elif name in SHIPPED_BOTS and not colon:
        loaded = OnnxBot(shipped_file(f"{name}.onnx"), temperature, seed)
    else:
        path = _bot_file(text)
        return SolvedBot(path, seed) if is_solved_file(path) else OnnxBot(path, temperature, seed)
    loaded.name = f"{name}{colon}{argument.strip()}"
    return loaded


def open_bot(
    bot: BotLike, timeout: float = DEFAULT_TIMEOUT, temperature: float = 0.0
) -> contextlib.AbstractContextManager[Bot]:
    """For a `with` that closes the bot only if it was loaded here. A `Bot` stays its owner's."""
    if isinstance(bot, Bot):
        return contextlib.nullcontext(bot)
    return load_bot(bot, temperature=temperature, timeout=timeout)


def open_bots(
    stack: contextlib.ExitStack,
    bots: Sequence[BotLike],
    timeout: float = DEFAULT_TIMEOUT,
    temperature: float = 0.0,
) -> list[Bot]:
    """`open_bot` for each, until `stack` closes. One that is listed twice is loaded once."""
    keys = [bot if isinstance(bot, str | Path) else id(bot) for bot in bots]
    distinct = dict(zip(keys, bots, strict=True))
    opened = {
        key: stack.enter_context(open_bot(bot, timeout, temperature))
        for key, bot in distinct.items()
    }
    return [opened[key] for key in keys]


def _search_bot(text: str, seed: int, temperature: float, timeout: float) -> Bot:
    """From the `BOT` or `BOT:N` that follows `search:`."""
    numbered = re.fullmatch(r"(.*):([-+\d\s.]*|[-+\d\s.]+[sS])", text)
    inner = numbered[1] if numbered else text
    budget = read_budget(numbered[2] if numbered else None)
    if not inner or _plain_name(inner.partition(":")[0]) == "search":
        raise BotError("search: needs a bot that isn't itself a search, as in search:champion")
    bot = load_bot(inner, seed=seed, temperature=temperature, timeout=timeout)
    require_searchable(bot)
    search = SearchBot(bot, budget, seed)
    search.name = f"search:{text}"
    return search


def _plain_name(text: str) -> str:
    return as_name(text).replace("_", "")


def _could_be_a_bot(path: Path) -> bool:
    return path.is_file() or any(path.glob("bot.onnx")) or any(path.glob("*.safetensors"))


def _bot_file(text: str) -> Path:
    try:
        path = locate(text)
    except KachufulError as error:
        raise BotError(str(error)) from None
    if path is not None and path.is_dir():
        if not (path / "bot.onnx").exists():
            raise BotError(f"{text}: holds no bot.onnx; `kachuful export` writes one from a run")
        return path / "bot.onnx"
    if path is not None and path.suffix.lower() == ".safetensors" and not is_solved_file(path):
        command = shlex.join(["kachuful", "export", text, "--out", f"{path.stem}.onnx"])
        raise BotError(f"{text}: is a checkpoint, not a bot file; `{command}` writes one from it")
    if path is not None:
        return path
    if Path(text).suffix or len(Path(text).parts) > 1:
        raise BotError(f"{text}: there is no such file or folder")
    head, colon, suffix = text.partition(":")
    if colon and _plain_name(head) in BUILT_IN_BOTS:
        raise BotError(f"bot {quoted(text)}: after the colon, {unknown(suffix, ['points'])}")
    raise BotError(
        f"bot {unknown(text, BUILT_IN_BOTS)} (or give a path, search:BOT or cmd:COMMAND)"
    )
