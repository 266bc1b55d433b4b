"""Writing a checkpoint as ONNX."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from torch import nn

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.files import ONNX_GRAPH
from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.checkpoints.locating import resolve_checkpoint
from ecmag.checkpoints.stages import WholeModel
from ecmag.checkpoints.tracing import ScatteredBags, logit_names, replace_layers, trace
from ecmag.errors import ECMAGError
from ecmag.export.onnx_int8 import store_in_bytes
from ecmag.inference.backends.token_backend import Runner, export_runner
from ecmag.inference.backends.torch_network import on_arrays
from ecmag.tables import atomic_output

# A protobuf file holds 2 GB. Larger weights go in a second file.
LARGEST_GRAPH = 2_000_000_000
# How far a probability may be from PyTorch's.
FP32_TOLERANCE, INT8_TOLERANCE = 1e-4, 0.2
TRACED = ["Padam semma mass", "ok", "Trailer adipoli aayittundu chetta"]
# Other shapes than the traced one: empty, unpadded, cut to length, and a larger batch.
CHECKED = [
    [""],
    ["Cinema thumba chennagide 🔥"],
    ["paattu nalla irukku aana kathai slow " * 100, ""],
    ["படம் சூப்பர்", "മോശം പടം", "ಚೆನ್ನಾಗಿದೆ ಗುರು", "a", "Worst movie, waste of money!!!", "2 days to go", "👍"],
]


def export(model: str | PathLike[str], folder: str | PathLike[str], *, int8: bool = False) -> float:
    """Write a model to a new folder as ONNX. Returns the largest gap found between its probabilities and PyTorch's."""
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ECMAGError(f"{folder} already exists. Name a new or empty folder for the export.")
    checkpoint = resolve_checkpoint(model)
    with atomic_output(folder) as draft:
        original, tokenizer = load_model(checkpoint), load_tokenizer(checkpoint)
        original.config.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        expected = _probabilities(on_arrays(WholeModel(original)), tokenizer)
        with TemporaryDirectory(dir=draft.parent) as scratch:
            _trace(original, tokenizer, Path(scratch, ONNX_GRAPH))
            gap = _check(Path(scratch), tokenizer, expected, FP32_TOLERANCE, "Use the checkpoint itself.")
            graph = onnx.load(Path(scratch, ONNX_GRAPH))
        if int8:
            store_in_bytes(graph)
        is_large = sum(len(tensor.raw_data) for tensor in graph.graph.initializer) > LARGEST_GRAPH
        onnx.save(graph, draft / ONNX_GRAPH, save_as_external_data=is_large, location=f"{ONNX_GRAPH}.data")
        if int8:
            gap = _check(draft, tokenizer, expected, INT8_TOLERANCE, "Export it without --int8.")
    return gap


def _check(folder: Path, tokenizer: ECMAGTokenizer, expected: np.ndarray, tolerance: float, advice: str) -> float:
    gap = float(np.abs(_probabilities(export_runner(folder), tokenizer) - expected).max())
    if not gap <= tolerance:
        raise ECMAGError(f"Nothing was written: the export's probabilities are {gap:.2g} from PyTorch's. {advice}")
    return gap


def _probabilities(run: Runner, tokenizer: ECMAGTokenizer) -> np.ndarray:
    """Those of every output, in one flat array."""
    batches = (tokenizer(comments, padding=True, return_tensors="np") for comments in CHECKED)
    outputs = (logits for batch in batches for logits in run(*map(batch.get, tokenizer.model_input_names)))
    return torch.cat([torch.from_numpy(logits).softmax(-1).flatten() for logits in outputs]).numpy()


def _trace(model: ECMAGForSequenceClassification, tokenizer: ECMAGTokenizer, path: Path) -> None:
    replace_layers(model, nn.EmbeddingBag, ScatteredBags)
    batch, outputs = tokenizer(TRACED, padding=True, return_tensors="pt"), logit_names(model)
    inputs = {name: batch[name] for name in tokenizer.model_input_names}
    axes = {name: {0: "batch", 1: "characters" if name == "character_ids" else "length"} for name in inputs}
    axes |= {name: {0: "batch"} for name in outputs}
    trace(WholeModel(model), inputs, outputs, path, dynamic_axes=axes)
