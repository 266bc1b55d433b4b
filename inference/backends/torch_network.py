"""Running a model in PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification
from ecmag.checkpoints.stages import CommentStage, Stage, WordStage
from ecmag.inference.backends.outputs import join


def on_arrays(stage: Stage) -> Callable[..., list[np.ndarray]]:
    """A stage as a function of NumPy arrays, wherever its model is."""

    @torch.inference_mode()
    def run(*arrays: Any) -> list[np.ndarray]:
        tensors = stage(*(torch.as_tensor(array, device=stage.model.device) for array in arrays))
        return [tensor.cpu().numpy() for tensor in tensors]

    return run


class TorchNetwork:
    """An n-gram model's network, for a GPU or where no graph can be had."""

    threads = 1  # PyTorch shares out the work itself

    def __init__(self, model: ECMAGForSequenceClassification) -> None:
        self._device, self._words, self._comments = (
            model.device,
            on_arrays(WordStage(model)),
            on_arrays(CommentStage(model)),
        )

    def embed(self, batches: list[np.ndarray]) -> list[np.ndarray]:
        return join(map(self._words, batches))

    def read(self, batches: list[np.ndarray], vectors: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
        table = [torch.as_tensor(array, device=self._device) for array in (vectors, keys)]
        return join(self._comments(rows, *table) for rows in batches)
