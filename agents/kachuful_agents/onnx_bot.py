"""A trained bot: one ONNX file, run by onnxruntime."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from kachuful_agents.bot import Bot, BotError, sample_moves
from kachuful_agents.bot_file import MAX_FILE_BYTES, OUTPUTS, Metadata, outside
from kachuful_env import KachufulError, ViewBatch
from kachuful_env.layout import MOVES, Floats, Ints
from kachuful_env.view_batch import ARRAY_AXES

_CHUNK = 512
"""Views per run of the graph: enough to spread its overhead, few enough to stay in cache."""


_log = logging.getLogger("kachuful")


class OnnxBot(Bot):
    """Plays its likeliest move, or at a `temperature` above 0 draws one by hashing the view."""

    def __init__(self, path: Path, temperature: float = 0.0, seed: int = 0) -> None:
        self.name, self.temperature, self.seed = str(path), temperature, seed
        try:
            self._session = _open(path)
            properties = self._session.get_modelmeta().custom_metadata_map
            self.metadata = Metadata.from_properties(properties)
            self._inputs = [each.name for each in self._session.get_inputs()]
            for name in self._inputs:
                if name not in ARRAY_AXES:
                    raise KachufulError(f'needs an input "{name}" that this release lacks')
        except KachufulError as error:
            raise BotError(f"{path}: {error}") from None
        self._checked: set[int] = set()
        self._warned = False

    def act(self, views: ViewBatch) -> Ints:
        return self.act_with_probabilities(views)[0]

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        self._check_rules(views)
        probabilities = np.zeros((len(views), MOVES), np.float32)
        for start in range(0, len(views), _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, len(views)))
            chunk = views if len(rows) == len(views) else views.take(rows)
            self._run(chunk, probabilities[start : start + _CHUNK])
        if not self.temperature:
            return probabilities.argmax(axis=1), probabilities
        relative = probabilities / probabilities.max(axis=1, keepdims=True)
        weights = relative.astype(np.float64) ** (1 / self.temperature)
        tempered = weights / weights.sum(axis=1, keepdims=True)
        return sample_moves(tempered, views, self.seed), tempered

    def _run(self, views: ViewBatch, probabilities: Floats) -> None:
        arrays = views.arrays()
        try:
            outputs = self._session.run(OUTPUTS, {name: arrays[name] for name in self._inputs})
            # Bids have probability only while bidding, and cards only in play.
            for output in outputs:
                probabilities[:, : output.shape[1]] += output
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise BotError(f"{self.name}: is damaged: {str(error)[:200]}") from None
        if not np.isfinite(probabilities).all():
            raise BotError(f"{self.name}: is damaged: its probabilities are not numbers")

    def _check_rules(self, views: ViewBatch) -> None:
        """Refuse rules that the file can't play, and say once if it wasn't trained on these."""
        if self._warned and not self.metadata.requires:
            return
        keys = views._situations()
        for key in set(keys.tolist()) - self._checked:
            view = views[int((keys == key).argmax())]
            if refused := outside(self.metadata.requires, view):
                raise BotError(f"{self.name}: can't play with {'; '.join(refused)}")
            if not self._warned and (new := outside(self.metadata.trained_on, view)):
                _log.warning("%s was not trained with %s", self.name, "; ".join(new))
                self._warned = True
            self._checked.add(key)


def _open(path: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise KachufulError(f"is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        # From bytes, so that a file can't name other files for onnxruntime to read.
        content = path.read_bytes()
    except OSError as error:
        raise KachufulError(f"can't be read: {error.strerror}") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception:  # onnxruntime's errors share no narrower base
        raise KachufulError("is damaged, or is not an ONNX file") from None
