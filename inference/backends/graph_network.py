"""An n-gram model's network in ONNX Runtime, with the weights that its checkpoint has now."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ecmag.checkpoints.files import CONFIG, open_weights
from ecmag.checkpoints.graphs import TABLES, WEIGHT_PREFIX, GraphFiles, label_names
from ecmag.errors import ECMAGError
from ecmag.inference.backends.onnx_runtime import open_graph, usable_cores

# Spelling holds Python's lock, and cannot feed more threads than this.
MOST_THREADS = 4
# Processors fetch memory in pairs of 64-byte lines.
ALIGNMENT = 128


class GraphNetwork:
    """Each call runs on one thread, so that several can share the cores without waiting for each other."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], graphs: GraphFiles) -> None:
        self.threads = min(usable_cores(), MOST_THREADS)
        self._offsets, self._temperature = _calibration(folder, settings)
        weights = {WEIGHT_PREFIX + name: _aligned(file.get_tensor(name)) for name, file in open_weights(folder).items()}
        layers = {name: weight for name, weight in weights.items() if not name.startswith(WEIGHT_PREFIX + TABLES)}
        advice = "Delete it, and ECMAG will make another."
        self._words = open_graph(graphs.words, advice)
        self._comments = open_graph(graphs.comments, advice, weights=layers)
        self._word_tables, self._comment_tables = (
            {value.name: weights[value.name] for value in session.get_inputs() if value.name in weights}
            for session in (self._words, self._comments)
        )

    def embed(self, batches: list[np.ndarray]) -> list[np.ndarray]:
        return self._words.run(None, {"batches": batches, **self._word_tables})

    def read(self, batches: list[np.ndarray], vectors: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
        results = self._comments.run(
            None, {"batches": batches, "vectors": vectors, "keys": keys, **self._comment_tables}
        )
        fused = results[0][:, 0]
        fused += self._offsets
        fused /= self._temperature
        return results


def _aligned(weight: np.ndarray) -> np.ndarray:
    """A float32 copy whose rows are quick to look up: they straddle no more cache lines, and lie in huge pages."""
    memory = np.empty(weight.size * 4 + ALIGNMENT, np.uint8)
    copy = np.ndarray(weight.shape, np.float32, memory, offset=-memory.ctypes.data % ALIGNMENT)
    copy[...] = weight
    return copy


def _calibration(folder: Path, settings: Mapping[str, Any]) -> tuple[np.ndarray, float]:
    count = len(label_names(settings))
    offsets, temperature = settings.get("logit_offsets") or [0.0] * count, settings.get("temperature", 1.0)
    if len(offsets) != count or not temperature > 0:
        raise ECMAGError(
            f"Cannot use {folder / CONFIG}. Expected {count} logit_offsets and a temperature above 0, "
            f"got {offsets} and {temperature}."
        )
    return np.array(offsets, np.float32), temperature
