"""Opening a graph in ONNX Runtime."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ecmag.errors import ECMAGError

FATAL_ONLY = 4


def usable_cores() -> int:
    """How many threads to run: OMP_NUM_THREADS, which PyTorch obeys and Ray sets, or else this process's cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_graph(path: Path, advice: str, *, threads: int = 1, weights: Mapping[str, np.ndarray] | None = None) -> Any:
    """A session on the CPU. `weights` fill in the graph's blanks, and `advice` says how to replace a damaged file."""
    # It reports to its maker unless this is set when it is first imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = FATAL_ONLY
    # It would plan, and remember, the memory for each shape of batch.
    options.enable_mem_pattern = False
    # Idle threads that spin would take their cores from preprocessing.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (weights or {}).items()}
    if values:
        options.add_external_initializers(list(values), list(values.values()))
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no closer base class
        raise ECMAGError(f"{path} is cut off or damaged. {advice} {error}") from error
