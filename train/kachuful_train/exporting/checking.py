"""A trace records one path through the code, so each file is compared with its module."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from kachuful_agents import BotError, load_bot
from kachuful_agents.bot_file import OUTPUTS
from kachuful_agents.bots import within_legal
from kachuful_env import BatchEnv, KachufulError, Rules, View, ViewBatch
from kachuful_env.engine import Floats
from kachuful_train.features import draw_standings

_TOLERANCE = 1e-3
"""Of a probability, between torch and the exported file."""

_TABLES = 8


@torch.no_grad()
def check_file(path: Path, policy: nn.Module, rule_sets: Sequence[Rules]) -> None:
    """Refuse a file unless it answers as `policy` does, on views that were not traced."""
    try:
        bot = load_bot(path)
    except BotError as error:
        raise _refusal("onnxruntime can't open it") from error
    bot.name = "the exported bot"  # its path is a temporary one
    for views in _batches(rule_sets):
        outputs = policy({name: torch.from_numpy(each) for name, each in views.arrays().items()})
        expected: Floats = np.zeros(views.legal().shape)
        for name in OUTPUTS:
            expected[:, : outputs[name].shape[1]] += outputs[name].numpy()
        if not np.isfinite(expected).all():
            raise KachufulError("the module's logits are NaN or infinite")
        expected = within_legal(expected, views)
        try:
            chances = bot.act_with_probabilities(views)[1]
            assert chances is not None
        except BotError as error:
            raise _refusal("it fails to run") from error
        errors = abs(chances - expected).max(axis=1)
        wrong = int((errors > _TOLERANCE).sum())
        if wrong:
            raise _refusal(f"{wrong} of {len(views)} positions differ")


def _batches(rule_sets: Sequence[Rules]) -> list[ViewBatch]:
    """Hands played at random: all together, then a few and one at a time, in narrower arrays."""
    spread = [rule_sets[table * len(rule_sets) // _TABLES] for table in range(_TABLES)]
    env = BatchEnv(spread, seed=1, episode="hand")
    bot = load_bot("builtin:random")
    draw_standings(env)
    views: list[View] = []
    while not env.done.all():
        turn = env.views(~env.done)
        views += turn
        env.play(bot.act(turn), ~env.done)
    return [ViewBatch.of(some) for some in (views, views[:3], views[:1], views[-1:])]


def _refusal(problem: str) -> KachufulError:
    return KachufulError(
        f"the exported graph does not play as the module does ({problem}), so no file was written; "
        "forward() must not draw random numbers, branch on its input's values, fix a size "
        "(use x.shape[0], not len(x)) or write twice to one index (sum with index_add)"
    )
