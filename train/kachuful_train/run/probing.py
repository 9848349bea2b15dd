"""Trying a user's network, targets and losses on fixed decisions, before any work."""

import functools
import zlib

import numpy as np
import torch
from torch import Tensor

from kachuful_env import BatchEnv, KachufulError, Rules
from kachuful_env.support import quoted
from kachuful_train.config import Config
from kachuful_train.features import draw_standings
from kachuful_train.models import Model, ModelBot, masked_log_softmax
from kachuful_train.ppo import Decisions, Minibatch, Parts, further_loss, gather_targets, hands_at
from kachuful_train.run.digest import TABLES, Answers, Mover, Probe, spread

_PROJECTIONS = 8


def part_probes(config: Config, parts: Parts, rule_sets: list[Rules]) -> dict[str, Probe]:
    """For the digest. Our own network needs no trying, as the config says all about it."""
    probes: dict[str, Probe] = {"network": lambda: "ours"}
    if parts.network is None and not parts.losses:
        return probes

    bench = _Bench(config, parts, rule_sets)
    if bench.model.has_own_network:
        probes["network"] = bench.network_answers
    for name in parts.targets:
        probes[f"target `{name}`"] = functools.partial(bench.target_answers, name)
    for name in parts.losses:
        probes[f"loss `{name}`"] = functools.partial(bench.loss_answers, name)
    return probes


class _Bench:
    """A model with fixed weights, at fixed decisions. Stored answers rest on both."""

    def __init__(self, config: Config, parts: Parts, rule_sets: list[Rules]) -> None:
        self._parts = parts
        self.model = Model.seeded(0, config.network, parts.network, config.plays_to_win).eval()
        for name, weight in self.model.named_parameters():
            inputs = weight[0].numel() if weight.dim() > 1 else 4
            weight.data.copy_(_noise(name, *weight.shape) / inputs**0.5)

        env = _under_way(rule_sets)
        views = env.views()
        tokens = self.model.describe(views)
        self._decisions = Decisions(
            views=views,
            tokens=tokens,
            hands=hands_at(env, torch.arange(TABLES)),
            log_probabilities=masked_log_softmax(_noise("old", *tokens.legal.shape), tokens.legal),
            moves=torch.from_numpy(Mover().act(views)).long(),
            policy=ModelBot(self.model),
        )
        self._targets: dict[str, Tensor] = {}

    def network_answers(self) -> Answers:
        tokens = self._decisions.tokens
        said = self.model.predict(tokens)
        outputs = [said.logits[tokens.legal], said.outcomes, said.win_logit]
        outputs += [said.extras[name] for name in sorted(said.extras)]
        return [number for each in outputs if each is not None for number in _sketch(each)]

    @torch.no_grad()
    def target_answers(self, name: str) -> Answers:
        self._targets |= gather_targets({name: self._parts.targets[name]}, self._decisions)
        return _sketch(self._targets[name])

    @torch.enable_grad()
    def loss_answers(self, name: str) -> Answers:
        """The targets must have been asked first."""
        tokens = self._decisions.tokens
        prediction = self.model.predict(tokens)
        batch = Minibatch(
            tokens=tokens,
            prediction=prediction,
            log_probabilities=masked_log_softmax(prediction.logits, tokens.legal),
            old_log_probabilities=self._decisions.log_probabilities,
            moves=self._decisions.moves,
            advantages=_noise("advantages", *tokens.legal.shape) * tokens.legal,
            targets=self._targets,
            weights=_noise("weights", TABLES).softmax(0),
        )
        loss = further_loss(name, self._parts.losses[name], batch)
        if not loss.requires_grad:
            raise KachufulError(
                f"losses: {quoted(name)} can't take effect, since it has no gradient; "
                "work it out from the minibatch's `log_probabilities` or `prediction`"
            )
        return _sketch(loss)


def _under_way(rule_sets: list[Rules]) -> BatchEnv:
    """Tables that have made from none to many moves."""
    env = BatchEnv(spread(rule_sets), seed=0, episode="hand", skip_forced=True)
    mover = Mover()
    for first in range(1, TABLES):
        rows = np.arange(first, TABLES)
        env.play(mover.act(env.views(rows)), rows)
        env.reset(env.done)
    draw_standings(env)
    return env


def _noise(name: str, *shape: int) -> Tensor:
    """From NumPy's old generator, whose numbers are promised never to change."""
    generator = np.random.RandomState(zlib.crc32(name.encode()))
    return torch.as_tensor(generator.standard_normal(shape), dtype=torch.float32)


def _sketch(tensor: Tensor) -> list[float]:
    """A few numbers that tell a tensor's size and direction, however large or small it is."""
    # Squashed, or the log-probabilities of illegal moves would drown the rest.
    numbers = tensor.detach().double().flatten().nan_to_num().asinh()
    size = numbers.norm() + 1e-12
    directions = _noise("directions", _PROJECTIONS, len(numbers)).double()
    return [size.log().item(), *(directions @ numbers / size).tolist()]
