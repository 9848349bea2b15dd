"""The points of a run's curves: margins against its baselines, and its exact exploitability."""

import contextlib
import functools
import math

from kachuful_agents import Bot, Exploitability, evaluate, exploitability, load_bot
from kachuful_agents.bots import BotLike
from kachuful_agents.exact import Tree
from kachuful_env import KachufulError, Rules
from kachuful_train.config import RunConfig
from kachuful_train.distributed import World
from kachuful_train.run.checkpoint import Progress
from kachuful_train.run.logger import Logger

CURVE_SEED = 1_000_003
"""The learning curve has deals of its own, apart from any seed that people would pick."""


class Measurer(contextlib.ExitStack):
    """Extends the curves of `progress`, and holds the baselines until it is closed."""

    def __init__(
        self, config: RunConfig, world: World, progress: Progress, logger: Logger | None
    ) -> None:
        super().__init__()
        self._config = config
        self._world = world
        self._progress = progress
        self._logger = logger
        self._baseline = functools.cache(lambda name: self.enter_context(load_bot(name)))

    def measure(self, bot: Bot) -> dict[str, float]:
        """Add a point to each curve, and return their figures. All ranks must call it together."""
        evaluation = self._config.evaluation
        figures = {f"margin/{name}": self._add_margin(bot, name) for name in evaluation.baselines}
        if self._logger and (found := exact_result(bot, self._config)):
            point = {"nash_conv": found.nash_conv, "mixed": found.mixed}
            self._progress.exploitability_curve.append(self._when() | point)
            self._logger.log_exploitability(evaluation.exploitability, found.nash_conv)
            figures[f"exploitability/{evaluation.exploitability}"] = found.nash_conv
        return figures

    def _add_margin(self, bot: Bot, opponent: str) -> float:
        """Each rank plays part of the deals."""
        config = self._config
        world = self._world
        deals = max(world.share_of(config.evaluation.deals), 2)
        seed = CURVE_SEED + world.rank
        own = evaluate(bot, self._baseline(opponent), config.base_rules, deals=deals, seed=seed)

        total, variance = world.sum([own.margin, own.margin_ci95**2])
        margin = total / world.size
        interval = math.sqrt(variance) / world.size
        point = {"opponent": opponent, "margin": margin, "margin_ci95": interval}
        self._progress.curve.append(self._when() | point)
        if self._logger:
            self._logger.log_margin(opponent, margin, interval)
        return margin

    def _when(self) -> dict[str, object]:
        return {"decisions": self._progress.decisions, "seconds": self._progress.seconds}


def require_small_game(config: RunConfig) -> None:
    """Refuse to log exploitability in a game that can't be written out whole."""
    try:
        if config.evaluation.exploitability != "none":
            tree_of(config.base_rules)
    except KachufulError as error:
        raise KachufulError(f"evaluation.exploitability: {error}") from None


def exact_result(bot: BotLike, config: RunConfig) -> Exploitability | None:
    """The bot's exploitability, if the config asks for it."""
    judged = config.evaluation.exploitability
    if judged == "none":
        return None
    return exploitability(bot, tree_of(config.base_rules), mixed=judged == "mixed")


@functools.lru_cache(maxsize=1)
def tree_of(rules: Rules) -> Tree:
    """The latest is kept, since a run needs it at every point and it can take a minute to build."""
    return Tree(rules)
