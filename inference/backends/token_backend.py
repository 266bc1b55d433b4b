"""The way to run any model: through its tokenizer."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from ecmag.auto import ECMAGTokenizer
from ecmag.batching import batches_by_length
from ecmag.checkpoints.files import ONNX_GRAPH, is_export
from ecmag.checkpoints.loading import load_config, load_model, load_tokenizer
from ecmag.checkpoints.stages import WholeModel
from ecmag.errors import ECMAGError
from ecmag.inference.backends.onednn import use_onednn
from ecmag.inference.backends.onnx_runtime import open_graph
from ecmag.inference.backends.outputs import Outputs, in_order, join
from ecmag.inference.backends.torch_network import on_arrays
from ecmag.preprocessing.phonetic import has_letters, is_cut_short, speller

# From the tokenizer's arrays, in the order of its model_input_names, to all logits.
Runner = Callable[..., list[np.ndarray]]

# Tokens in a batch. A processor is fastest while a transformer's activations stay in its cache.
CPU_BUDGET, GPU_BUDGET, CHARACTER_BUDGET = 512, 16_384, 32_768
# Comments tokenized at a time, which bounds the memory that a call takes beyond its input and output.
CHUNK_SIZE = 16_384


class TokenBackend:
    """Tokenizes each distinct comment, then runs batches of like length."""

    explained_at_once = 16

    def __init__(self, tokenizer: ECMAGTokenizer, run: Runner, *, budget: int) -> None:
        self.tokenizer, self.run, self.budget = tokenizer, run, budget
        self.speller = speller(tokenizer.preprocessing_version)

    def __call__(self, texts: list[str]) -> Outputs:
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        distinct, rows = list(places), [places[text] for text in texts]
        scored = join(self._score(distinct[at : at + CHUNK_SIZE]) for at in range(0, len(distinct), CHUNK_SIZE))
        return Outputs(*(array[rows] for array in scored))

    def preprocess(self, texts: list[str]) -> list[str]:
        return list(map(self.tokenizer.preprocess, texts))

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, truncation=True)

    def _score(self, texts: list[str]) -> list[np.ndarray]:
        encoded = self.tokenizer(texts, truncation=True, return_attention_mask=False)
        ids, cut = encoded["input_ids"], np.array([bool(encoding.overflowing) for encoding in encoded.encodings])
        if self.tokenizer.preprocessing.preset == "phonetic":
            cut |= [is_cut_short(self.speller.repair(text).split()) for text in texts]
        batches, results = list(batches_by_length(np.array([len(row) for row in ids]), self.budget)), []
        for batch in batches:
            rows = {name: [column[index] for index in batch] for name, column in encoded.items()}
            padded = self.tokenizer.pad(rows, return_tensors="np")
            results.append(self.run(*map(padded.get, self.tokenizer.model_input_names)))
        return [np.array([has_letters(self.speller(text)) for text in texts]), cut, *in_order(results, batches)]


def load_token_backend(folder: Path, device: str | None) -> TokenBackend:
    """A checkpoint in PyTorch, or an export in ONNX Runtime."""
    is_ngram, tokenizer = load_config(folder).encoder_type == "ngram", load_tokenizer(folder)
    if is_export(folder):
        if device not in (None, "cpu"):
            raise ECMAGError(
                f"An ONNX export runs on the CPU. For {device}, give the checkpoint that {folder} came from."
            )
        return TokenBackend(tokenizer, export_runner(folder), budget=CHARACTER_BUDGET if is_ngram else CPU_BUDGET)
    if is_ngram:
        # Most of its work is on text, so it goes to a GPU only when asked.
        model, budget = load_model(folder).to(device or "cpu"), CHARACTER_BUDGET
    else:
        model = use_onednn(load_model(folder).to(device or ("cuda" if torch.cuda.is_available() else "cpu")))
        budget = CPU_BUDGET if model.device.type == "cpu" else GPU_BUDGET
    return TokenBackend(tokenizer, on_arrays(WholeModel(model)), budget=budget)


def export_runner(folder: Path) -> Runner:
    """Run an export on as many threads as PyTorch would use."""
    session = open_graph(folder / ONNX_GRAPH, "Export the model again.", threads=torch.get_num_threads())
    names = [value.name for value in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
