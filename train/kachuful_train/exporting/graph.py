"""Writing a policy as a bot file: one ONNX graph from a view's arrays to probabilities."""

import io
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from kachuful_agents import load_bot
from kachuful_agents.bot_file import OUTPUTS, Metadata, describe_training
from kachuful_env import BatchEnv, KachufulError, Rules, View, ViewBatch
from kachuful_env.support import write_atomically
from kachuful_env.views import ARRAY_AXES
from kachuful_train.features import Arrays
from kachuful_train.models import Model, NetworkFactory
from kachuful_train.run import CHECKPOINT_NAME, Checkpoint

OPSET = 18


class _ModelPolicy(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.features, self.network = model.features, model.network

    def forward(self, arrays: Arrays) -> tuple[Tensor, Tensor, Tensor]:
        tokens = self.features(arrays)
        return self.network(tokens), tokens.legal, tokens.bidding


class _Graph(nn.Module):
    """Gives a policy the inputs and outputs of the contract."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        arrays = {name: array.long() for name, array in zip(ARRAY_AXES, inputs, strict=True)}
        logits, legal, bidding = self.policy(arrays)
        # The product makes illegal moves exactly 0, whatever a runtime's softmax leaves there.
        chances = logits.masked_fill(~legal, -1e9).softmax(1) * legal
        bids, cards = chances * bidding[:, None], chances * ~bidding[:, None]
        return bids[:, : arrays["payoff"].shape[1]], cards[:, : arrays["hand"].shape[1]]


def write_bot_file(policy: nn.Module, rules: Rules, about: Metadata, path: Path) -> None:
    """Trace `policy` on views under `rules` and save it.

    The policy maps `Arrays` to `[views, MOVES]` logits and legality, and `[views]` bidding.
    """
    inputs = tuple(map(torch.from_numpy, _sample_views(rules).arrays().values()))
    axes = {
        name: {index: axis for index, axis in enumerate(named) if isinstance(axis, str)}
        for name, named in ARRAY_AXES.items()
    }
    axes |= {OUTPUTS[0]: {0: "batch", 1: "counts"}, OUTPUTS[1]: {0: "batch", 1: "slots"}}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter is many times quicker than the default, and embeds no local paths.
        torch.onnx.export(
            _Graph(policy).eval(),
            inputs,
            buffer,  # type: ignore[arg-type]
            input_names=list(ARRAY_AXES),
            output_names=list(OUTPUTS),
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(graph, about.to_properties())
    write_atomically(path, graph.SerializeToString())


def origin(**facts: Any) -> dict[str, Any]:
    """The `origin` of a file's metadata: this release, and whatever else is known."""
    return {"kachuful": metadata.version("kachuful"), **facts}


def export(
    checkpoint: str | Path, path: str | Path, *, network: NetworkFactory | None = None
) -> None:
    """Write the bot file of a checkpoint, or of a run's folder."""
    if Path(path).suffix.lower() == Path(CHECKPOINT_NAME).suffix:
        raise KachufulError(f"{path}: is named as a checkpoint; a bot file's name ends in .onnx")
    stored = Checkpoint.load(checkpoint)
    config, model = stored.config, Model(stored.config.network, network)
    stored.load_into(model)
    about = Metadata(
        trained_on=describe_training(r for stage in config.staged() for r in stage.rule_sets()[0]),
        origin=origin(method="PPO", seed=config.seed, decisions=stored.progress.total),
    )
    write_bot_file(_ModelPolicy(model), config.base_rules, about, Path(path))


def _sample_views(rules: Rules) -> ViewBatch:
    """Views from every stage of a match, so that the trace takes every path."""
    env, bot = BatchEnv(rules, 2, seed=0), load_bot("random")
    views: list[View] = []
    while not env.done.any() and len(views) < 256:
        views.append(env.views()[0])
        env.play(bot.act(env.views()))
    return ViewBatch.of(views)
