"""Choosing the fastest way to run a checkpoint. PyTorch is imported only if there is no other."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ecmag.checkpoints.files import is_export, open_weights
from ecmag.checkpoints.graphs import GraphFiles, find_graphs, graph_cache
from ecmag.checkpoints.spelling import read_spelling
from ecmag.errors import ECMAGError
from ecmag.inference.backends.graph_network import GraphNetwork
from ecmag.inference.backends.outputs import Backend
from ecmag.inference.backends.word_backend import WordBackend
from ecmag.inference.backends.word_table import Network


def load_backend(folder: Path, settings: Mapping[str, Any], device: str | None) -> Backend:
    """The backend for a checkpoint or an export, whose config holds `settings`."""
    if settings.get("encoder_type") == "ngram" and not is_export(folder) and (spelling := read_spelling(folder)):
        return WordBackend(_load_network(folder, settings, device), spelling)
    _require_torch(folder)
    from ecmag.inference.backends.token_backend import load_token_backend

    return load_token_backend(folder, device)


def _load_network(folder: Path, settings: Mapping[str, Any], device: str | None) -> Network:
    # NumPy has no bfloat16.
    types = {file.get_slice(name).get_dtype() for name, file in open_weights(folder).items()}
    can_run_graphs = device in (None, "cpu") and "BF16" not in types and find_spec("onnxruntime")
    if can_run_graphs and (graphs := find_graphs(folder) or _trace_once(folder)):
        return GraphNetwork(folder, settings, graphs)
    _require_torch(folder)
    from ecmag.checkpoints.loading import load_model
    from ecmag.inference.backends.torch_network import TorchNetwork

    return TorchNetwork(load_model(folder).to(device or "cpu"))


def _trace_once(folder: Path) -> GraphFiles | None:
    """Graphs for a new architecture, kept for the next time. None without the tools, or a cache to write in."""
    with suppress(ModuleNotFoundError, OSError):
        from ecmag.checkpoints.saving_graphs import trace_graphs

        return trace_graphs(folder, graph_cache())
    return None


def _require_torch(folder: Path) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise ECMAGError(
            f"{folder} needs PyTorch and transformers, which this install lacks. In ECMAG's folder, run: pip install ."
        )
