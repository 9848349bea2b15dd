"""The code that a user may add to the method."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from kachuful_env import KachufulError
from kachuful_env.envs import RewardFunction
from kachuful_env.support import quoted, require_arguments
from kachuful_train.models import NetworkFactory
from kachuful_train.ppo.losses import Loss
from kachuful_train.ppo.targets import Target

_OUR_LOSSES = ("policy", "entropy", "value", "outcome")
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
"""As a config spells its keys."""


@dataclass(frozen=True)
class Parts:
    """The arguments of `train` that have these names. Every worker gets a copy."""

    network: NetworkFactory | None = None
    reward: RewardFunction | None = None
    losses: Mapping[str, Loss] = field(default_factory=dict)
    targets: Mapping[str, Target] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.reward is not None and not callable(self.reward):
            raise KachufulError(
                f"reward= takes a function; {quoted(self.reward)} goes in the config"
            )
        _require_named_functions("losses", self.losses, "a Minibatch")
        _require_named_functions("targets", self.targets, "the Decisions")
        for name in self.losses.keys() & _OUR_LOSSES:
            raise KachufulError(f"losses: {quoted(name)} is one of ours; choose another name")
        if self.targets and not self.losses:
            raise KachufulError("targets: can't take effect, since no `losses` are given")


def _require_named_functions(argument: str, functions: object, takes: str) -> None:
    if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
        raise KachufulError(f'{argument}= takes functions by name, as in {{"mine": function}}')
    for name, function in functions.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise KachufulError(
                f"{argument}: {quoted(name)} must be lower-case words joined by underscores"
            )
        require_arguments(f"{argument}: {quoted(name)}", function, takes)
