"""Running an ONNX export."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from ecmag.checkpoints.loading import ONNX_GRAPH, WEIGHTS, WEIGHTS_INDEX
from ecmag.errors import ECMAGError, require_extra

ERRORS_ONLY = 3


def is_export(folder: Path) -> bool:
    """Whether `folder` holds an ONNX graph in place of weights."""
    return (folder / ONNX_GRAPH).is_file() and not any((folder / name).is_file() for name in (WEIGHTS, WEIGHTS_INDEX))


def onnx_runner(folder: Path, device: str | None = None) -> Callable[[np.ndarray, np.ndarray], list[np.ndarray]]:
    """Run an export in ONNX Runtime, on as many threads as PyTorch would use."""
    if device not in (None, "cpu"):
        raise ECMAGError(f"An ONNX export runs on the CPU. For {device}, give the checkpoint that {folder} came from.")
    onnxruntime = require_extra("onnxruntime", "onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = ERRORS_ONLY
    # Idle threads that spin would take their cores from preprocessing.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(folder / ONNX_GRAPH, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no closer base class
        raise ECMAGError(f"{folder / ONNX_GRAPH} is cut off or damaged. Export the model again. {error}") from error

    def run(input_ids: np.ndarray, attention_mask: np.ndarray) -> list[np.ndarray]:
        return session.run(None, {"input_ids": input_ids, "attention_mask": attention_mask})

    return run
