"""Writing a checkpoint as ONNX."""

import warnings
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.loading import ONNX_GRAPH, load_model, load_tokenizer, resolve_checkpoint
from ecmag.errors import ECMAGError, require_extra
from ecmag.inference.backends.batching import Runner, all_logits, torch_runner
from ecmag.inference.backends.onnx_runner import onnx_runner
from ecmag.tables import atomic_output

OPSET = 20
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
    onnx = require_extra("onnx", "onnx")
    require_extra("onnxruntime", "onnx")
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ECMAGError(f"{folder} already exists. Name a new or empty folder for the export.")
    checkpoint = resolve_checkpoint(model)
    with atomic_output(folder) as draft:
        original, tokenizer = load_model(checkpoint), load_tokenizer(checkpoint)
        original.config.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        expected = _probabilities(torch_runner(original), tokenizer)
        with TemporaryDirectory(dir=draft.parent) as scratch:
            _trace(original, tokenizer, Path(scratch, ONNX_GRAPH))
            gap = _check(Path(scratch), tokenizer, expected, FP32_TOLERANCE, "Use the checkpoint itself.")
            graph = onnx.load(Path(scratch, ONNX_GRAPH))
        if int8:
            from ecmag.export.onnx_int8 import quantise

            quantise(graph, is_transformer=original.config.encoder_type == "transformer")
        is_large = sum(len(tensor.raw_data) for tensor in graph.graph.initializer) > LARGEST_GRAPH
        onnx.save(graph, draft / ONNX_GRAPH, save_as_external_data=is_large, location=f"{ONNX_GRAPH}.data")
        if int8:
            gap = _check(draft, tokenizer, expected, INT8_TOLERANCE, "Export it without --int8.")
    return gap


def _check(folder: Path, tokenizer: ECMAGTokenizer, expected: np.ndarray, tolerance: float, advice: str) -> float:
    gap = float(np.abs(_probabilities(onnx_runner(folder), tokenizer) - expected).max())
    if not gap <= tolerance:
        raise ECMAGError(f"Nothing was written: the export's probabilities are {gap:.2g} from PyTorch's. {advice}")
    return gap


def _probabilities(run: Runner, tokenizer: ECMAGTokenizer) -> np.ndarray:
    batches = (tokenizer(comments, padding=True, return_tensors="np") for comments in CHECKED)
    logits = np.concatenate([run(batch["input_ids"], batch["attention_mask"])[0] for batch in batches])
    return torch.from_numpy(logits).softmax(2).numpy()


def _trace(model: ECMAGForSequenceClassification, tokenizer: ECMAGTokenizer, path: Path) -> None:
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.EmbeddingBag):
            model.set_submodule(name, _ScatteredBags(module))
    batch = tokenizer(TRACED, padding=True, return_tensors="pt")
    axes = {name: {0: "batch", 1: "length"} for name in ("input_ids", "attention_mask")}
    outputs = ["logits", "language_logits"] if model.config.languages else ["logits"]
    # The tracer warns of every shape that it might have fixed. Running other shapes afterwards settles that.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _AllLogits(model).eval(),
            tuple(batch[name] for name in axes),
            path,
            input_names=list(axes),
            output_names=outputs,
            dynamic_axes=axes | {name: {0: "batch"} for name in outputs},
            opset_version=OPSET,
            # torch.export cannot follow a number of words that depends on the text, and takes a GRU once a process.
            dynamo=False,
        )


class _AllLogits(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        return all_logits(self.model, input_ids=input_ids, attention_mask=attention_mask)


class _ScatteredBags(nn.Module):
    """A summing EmbeddingBag as whole-array operations. The original exports as a slow loop over words."""

    def __init__(self, bags: nn.EmbeddingBag) -> None:
        super().__init__()
        self.weight, self.num_embeddings = bags.weight, bags.num_embeddings

    def forward(self, ids: Tensor, offsets: Tensor) -> Tensor:
        starts = ids.new_zeros(ids.shape[0] + 1).scatter_add(0, offsets, torch.ones_like(offsets))
        bags = starts.cumsum(0)[:-1] - 1
        rows = nn.functional.embedding(ids, self.weight)
        return rows.new_zeros(offsets.shape[0], rows.shape[1]).scatter_add(0, bags[:, None].expand_as(rows), rows)
