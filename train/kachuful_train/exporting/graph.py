"""Writing a policy as a bot file: one ONNX graph from a view's arrays to probabilities."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from kachuful_agents import load_bot
from kachuful_agents.bot_file import (
    CHECKSUM_KEY,
    OUTPUTS,
    PORTABLE_KEY,
    PORTABLE_VERSION,
    Metadata,
    checksum,
    describe_training,
)
from kachuful_env import BatchEnv, KachufulError, Rules, View, ViewBatch, load_rules
from kachuful_env.rules import RulesLike
from kachuful_env.support import BUILT_IN, new_path, shipped_name
from kachuful_env.views import ARRAY_AXES
from kachuful_train.distributed import one_thread
from kachuful_train.exporting.checking import check_file
from kachuful_train.exporting.levels import LEVELS, Handicapped, read_level
from kachuful_train.exporting.policy import policy_of
from kachuful_train.exporting.portable import FromFloats, fixed_arrays, limits, simplified
from kachuful_train.exporting.tracing import mended_exporter
from kachuful_train.features import Arrays
from kachuful_train.models import Network, NetworkFactory
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint, withdraw_result

OPSET = 18


_OUTPUT_AXES = {OUTPUTS[0]: ("batch", "counts"), OUTPUTS[1]: ("batch", "slots")}


class _Graph(nn.Module):
    """Gives a policy the inputs and outputs of the contract."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.policy(dict(zip(ARRAY_AXES, inputs, strict=True))).values())


@one_thread()
def write_bot_file(
    policy: nn.Module,
    rule_sets: Sequence[Rules],
    about: Metadata,
    path: Path,
    overwrite: bool = False,
    portable: bool = False,
) -> None:
    """Save `policy`, which maps `Arrays` to outputs by name, if the file then plays as it does."""
    try:
        graph = _trace(policy, rule_sets[0], portable)
    except RuntimeError as error:
        reason = str(error).partition("\n")[0][:300]  # the rest is torch's whole graph
        raise KachufulError(f"the module can't be traced to ONNX: {reason}") from error
    marks = {}
    if portable:
        graph = simplified(graph)
        about = replace(about, requires=limits(rule_sets[0]))
        marks[PORTABLE_KEY] = str(PORTABLE_VERSION)
    marks[CHECKSUM_KEY] = checksum(graph.SerializeToString())
    onnx.helper.set_model_props(graph, about.to_properties() | marks)
    with new_path(path, overwrite) as partial:
        partial.write_bytes(graph.SerializeToString())
        check_file(partial, policy, rule_sets)
        withdraw_result(path, partial.read_bytes())


@torch.no_grad()
def _trace(policy: nn.Module, rules: Rules, portable: bool) -> onnx.ModelProto:
    policy = FromFloats(policy) if portable else policy
    arrays = fixed_arrays(rules) if portable else _sample_arrays(rules)
    outputs = {name: _OUTPUT_AXES.get(name, ("batch",)) for name in policy.eval()(arrays)}
    axes = {
        name: {index: axis for index, axis in enumerate(named) if isinstance(axis, str)}
        for name, named in (ARRAY_AXES | outputs).items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), mended_exporter(OPSET):
        # The tracing exporter is many times quicker than the default, and embeds no local paths.
        torch.onnx.export(
            _Graph(policy).eval(),
            tuple(arrays.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(ARRAY_AXES),
            output_names=list(outputs),
            dynamic_axes=None if portable else axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def origin(**facts: Any) -> dict[str, Any]:
    """The `origin` of a file's metadata: this release, and whatever else is known."""
    return {"kachuful": metadata.version("kachuful"), **facts}


def export(
    checkpoint: str | Path,
    path: str | Path,
    *,
    network: NetworkFactory | None = None,
    overwrite: bool = False,
    level: str | None = None,
    portable: bool = False,
    rules: RulesLike = None,
) -> None:
    """Write the bot file of a checkpoint, or of a run's folder; `level` gives it faults.

    A `portable` file has fixed shapes, with room for the players and the largest hand of `rules`.
    """
    room = load_rules(rules)
    if not portable and room != Rules():
        raise KachufulError("only a portable file takes rules; an ordinary one plays any")
    if portable and network not in (None, Network):
        raise KachufulError("a network of your own can't be made portable")
    if Path(path).suffix.lower() == Path(CHECKPOINT_NAME).suffix:
        raise KachufulError(f"{path}: is named as a checkpoint; a bot file's name ends in .onnx")
    policy, rule_sets, about = load_policy(checkpoint, network, level)
    write_bot_file(
        policy, [room] if portable else rule_sets, about, Path(path), overwrite, portable
    )


def load_policy(
    source: str | Path, network: NetworkFactory | None = None, level: str | None = None
) -> tuple[nn.Module, list[Rules], Metadata]:
    """All that a bot file is written from: the policy, the rules that it is for, and metadata."""
    source, level = source_and_level(source, level)
    stored = Checkpoint.load(source)
    model = stored.model(network)
    stages = stored.stages
    rule_sets = [rules for stage in stages for rules in stage.rule_sets()[0]]
    trained_on = describe_training(dict.fromkeys(rule_sets))
    if any(any(stage.random_scorings()) for stage in stages):
        del trained_on["scoring"]
        trained_on.pop("payoff", None)
    if model.knows_standings and level is None:
        trained_on["standings"] = [True]

    made_by = origin(method="PPO", seed=stored.config.seed, decisions=stored.progress.total)
    if model.has_own_network:
        made_by["network"] = type(model.network).__name__
    policy = policy_of(model)
    if level is not None:
        if model.predict(model.describe(BatchEnv(tables=1, seed=0).views())).outcomes is None:
            raise KachufulError(f"{source}: has no values, which a level needs; see network.stakes")
        made_by["level"] = level
        policy = Handicapped(policy, LEVELS[level])
    return policy, rule_sets, Metadata(trained_on, origin=made_by)


def source_and_level(source: str | Path, level: str | None = None) -> tuple[str | Path, str | None]:
    """`medium` and `easy` are the champion at those levels."""
    name = shipped_name(source, LEVELS)
    if name:
        source = f"{BUILT_IN}champion"
        level = level or name
    return source, None if level is None else read_level(level)


def _sample_arrays(rules: Rules) -> Arrays:
    """Views from every stage of a match, so that the trace takes every path."""
    env = BatchEnv(rules, 2, seed=0)
    bot = load_bot(f"{BUILT_IN}random")
    views: list[View] = []
    while not env.done.any() and len(views) < 256:
        views.append(env.views()[0])
        env.play(bot.act(env.views()))
    return {name: torch.from_numpy(each) for name, each in ViewBatch.of(views).arrays().items()}
