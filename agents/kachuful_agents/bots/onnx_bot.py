"""A trained bot: one ONNX file, run by onnxruntime or, if the network is ours, by kernels."""

import functools
import hashlib
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from kachuful_agents.bot_file import (
    CHECKSUM_KEY,
    MAX_FILE_BYTES,
    OUTPUTS,
    PORTABLE_KEY,
    PORTABLE_VERSION,
    UNREADABLE,
    VALUE_OUTPUTS,
    Metadata,
    check_checksum,
    check_self_contained,
    outside,
    portable_input,
)
from kachuful_agents.bots.base import Bot, BotError, ValueArrays, sample_moves, within_legal
from kachuful_agents.bots.target_score import with_hands_left
from kachuful_agents.inference import FastNetwork, fast_network
from kachuful_env import KachufulError, ViewBatch, ViewError
from kachuful_env.engine import MAX_HAND, MAX_PLAYERS, MOVES, NONE, Floats, Ints
from kachuful_env.support import check_version
from kachuful_env.views import ARRAY_AXES, rule_hashes, view_records

_CHUNK = 128
"""Views per run of the graph: enough to spread its overhead, few enough to stay in cache."""

_KEPT_SESSIONS = 4

_LENGTHS = range(1, MAX_HAND * MAX_PLAYERS + 1)
"""Of any axis of an input."""

_log = logging.getLogger("kachuful")


class UnplayableError(BotError):
    """A view whose rules are outside those that a bot file requires."""

    def __init__(self, bot: str, problem: str, row: int) -> None:
        super().__init__(bot, problem, row)
        self.bot = bot
        self.problem = problem
        self.row = row

    def __str__(self) -> str:
        return f"{self.bot}: {self.problem}"


class OnnxBot(Bot):
    """Plays its likeliest move, or at a `temperature` above 0 draws one by hashing the view."""

    def __init__(self, path: Path, temperature: float = 0.0, seed: int = 0) -> None:
        self.name = str(path)
        self.temperature = temperature
        self.draws_moves = temperature > 0
        self.seed = seed
        try:
            self._content = _read(path)
            self._session = _open(self._content)
            properties = self._session.get_modelmeta().custom_metadata_map
            self.metadata = Metadata.from_properties(properties)
            check_checksum(self._content, properties)
            self._inputs = {each.name: each.shape for each in self._session.get_inputs()}
            self._portable = PORTABLE_KEY in properties
            if self._portable:
                check_version(properties[PORTABLE_KEY], PORTABLE_VERSION)
                if not all(n in _LENGTHS for shape in self._inputs.values() for n in shape):
                    raise KachufulError("is damaged: its inputs' shapes are not a portable file's")
            for name in self._inputs:
                if name not in ARRAY_AXES:
                    raise KachufulError(f'needs an input "{name}" that this release lacks')
            outputs = {each.name for each in self._session.get_outputs()}
            self.has_values = outputs.issuperset(VALUE_OUTPUTS)
            # Whoever edits a graph must remove its checksum. Files without values never had one.
            self._is_edited = self.has_values and CHECKSUM_KEY not in properties
            for name in set(OUTPUTS) - outputs:
                raise KachufulError(f'is damaged: it has no output "{name}"')
        except UnicodeDecodeError:
            raise BotError(f"{path}: is damaged: it holds text that is not UTF-8") from None
        except KachufulError as error:
            raise BotError(f"{path}: {error}") from None
        self._checked: set[int] = set()
        self._warned = False

    def __getstate__(self) -> dict[str, Any]:
        """The file's content stands for the session, so a copy doesn't need the file."""
        return vars(self) | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _session=_open(state["_content"]))

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def act(self, views: ViewBatch) -> Ints:
        return self.act_with_probabilities(views)[0]

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        self._check_rules(views)
        views = self._with_guess(views)
        if self._network is None:
            return self._choose(views, self._graph_probabilities(views))
        return self._choose(views, self._network.probabilities(views))

    def act_with_values(self, views: ViewBatch) -> tuple[Ints, Floats, ValueArrays | None]:
        if not self.has_values:
            return *self.act_with_probabilities(views), None
        self._check_rules(views)
        outputs = self._run(self._with_guess(views), OUTPUTS + VALUE_OUTPUTS)
        legal = views.legal()
        points = np.where(legal, outputs["points"], 0)
        makes = np.where(legal, outputs["makes"], 0)
        win = np.where(view_records(views)["hands_left"] == NONE, -1, outputs["win"])
        values = ValueArrays(points, makes, win)
        if not all(np.isfinite(array).all() for array in values):
            raise BotError(f"{self.name}: is damaged: its values are not numbers")
        return *self._choose(views, _probabilities(outputs)), values

    @functools.cached_property
    def _network(self) -> FastNetwork | None:
        """The network without the graph round it, if this is a file that our trainer wrote."""
        if self._portable or self._is_edited:
            return None
        return fast_network(self._content, self._graph_probabilities)

    def _with_guess(self, views: ViewBatch) -> ViewBatch:
        """Only a bot that learned from standings can use a guess at the length of the match."""
        return with_hands_left(views) if "standings" in self.metadata.trained_on else views

    def _graph_probabilities(self, views: ViewBatch) -> Floats:
        return _probabilities(self._run(views, OUTPUTS))

    def _choose(self, views: ViewBatch, probabilities: Floats) -> tuple[Ints, Floats]:
        sound = abs(probabilities.sum(axis=1) - 1) < 0.01
        if not sound.all():
            row = sound.argmin()
            if not views.legal()[row].any():
                raise ViewError(f"view {row} has no move: its match is over, or it is not its turn")
            raise BotError(f"{self.name}: is damaged: its probabilities do not add up to 1")
        probabilities = within_legal(probabilities, views)
        if not self.temperature:
            return probabilities.argmax(axis=1), probabilities
        relative = probabilities / probabilities.max(axis=1, keepdims=True)
        weights = relative.astype(np.float64) ** (1 / self.temperature)
        tempered = weights / weights.sum(axis=1, keepdims=True)
        return sample_moves(tempered, views, self.seed), tempered

    def _run(self, views: ViewBatch, names: tuple[str, ...]) -> dict[str, Floats]:
        """The named outputs, those by move padded with zeros to `[views, MOVES]`."""
        count = len(views)
        chunk = 1 if self._portable else _CHUNK
        outputs: dict[str, Floats] = {
            name: np.zeros(count if name == "win" else (count, MOVES), np.float32) for name in names
        }
        for start in range(0, count, chunk):
            rows = slice(start, start + chunk)
            arrays = (views if count <= chunk else views.take(np.arange(count)[rows])).arrays()
            try:
                inputs = {
                    name: portable_input(arrays[name], shape) if self._portable else arrays[name]
                    for name, shape in self._inputs.items()
                }
                parts = self._session.run(names, inputs)
                for whole, part in zip(outputs.values(), parts, strict=True):
                    whole[rows, *map(slice, part.shape[1:])] = part
            except Exception as error:  # onnxruntime's errors share no narrower base
                raise BotError(f"{self.name}: is damaged: {str(error)[:200]}") from None
        return outputs

    def _check_rules(self, views: ViewBatch) -> None:
        """Refuse rules that the file can't play, and say once if it wasn't trained on these."""
        if self._warned and not self.metadata.requires:
            return
        keys = rule_hashes(views)
        if "payoff" in self.metadata.trained_on and not self._warned:
            # Those hashes count all tables of payoffs as one.
            keys ^= np.array([hash(each.tobytes()) for each in views.arrays()["payoff"]], np.int64)
        for key in set(keys.tolist()) - self._checked:
            row = int((keys == key).argmax())
            view = views[row]
            if refused := outside(self.metadata.requires, view):
                raise UnplayableError(self.name, f"can't play with {'; '.join(refused)}", row)
            if not self._warned and (new := self.metadata.untrained(view)):
                _log.warning("%s was not trained with %s", self.name, "; ".join(new))
                self._warned = True
            self._checked.add(key)


def _probabilities(outputs: dict[str, Floats]) -> Floats:
    """Bids have probability only while bidding, and cards only in play."""
    both: Floats = np.add(*(outputs[name] for name in OUTPUTS))
    return both


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise KachufulError(f"is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise KachufulError(f"can't be read: {error.strerror}") from None


@functools.lru_cache(_KEPT_SESSIONS)
def _open(content: bytes) -> Any:
    """A session never changes and is slow to open, so bots of the same content share one."""
    check_self_contained(content)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # The content was checked as ONNX, so it must not be taken for onnxruntime's own format.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception:  # onnxruntime's errors share no narrower base
        _refuse_by_metadata(content)
        raise KachufulError(UNREADABLE) from None


def _refuse_by_metadata(content: bytes) -> None:
    """A newer format may hold a graph that this onnxruntime can't open, and is not damaged."""
    import onnx

    try:
        model = onnx.load_from_string(content)
    except Exception:  # protobuf's errors depend on its backend
        return
    if model.metadata_props:
        Metadata.from_properties({each.key: each.value for each in model.metadata_props})
