"""Choosing the fastest way to run a checkpoint."""

from pathlib import Path

import torch

from ecmag.auto import ECMAGTokenizer
from ecmag.checkpoints.loading import load_model
from ecmag.inference.backends.batching import TokenBackend, torch_runner
from ecmag.inference.backends.onednn import use_onednn
from ecmag.inference.backends.onnx_runner import is_export, onnx_runner
from ecmag.inference.backends.outputs import Backend
from ecmag.inference.backends.word_backend import WordBackend

# Tokens in a batch. A processor is fastest while a transformer's activations stay in its cache.
CPU_BUDGET, GPU_BUDGET, CHARACTER_BUDGET = 512, 16_384, 32_768


def load_backend(folder: Path, tokenizer: ECMAGTokenizer, device: str | None) -> Backend:
    """A function from comments to their fused logits and each branch's."""
    if is_export(folder):
        budget = CHARACTER_BUDGET if tokenizer.preprocessing.preset == "phonetic" else CPU_BUDGET
        return TokenBackend(tokenizer, onnx_runner(folder, device), budget=budget)
    model = load_model(folder)
    if model.config.encoder_type == "ngram":
        # Most of its work is on text, so it goes to a GPU only when asked.
        model = model.to(device or "cpu")
        if tokenizer.preprocessing.preset == "phonetic" and tokenizer.truncation_side == "right":
            return WordBackend(model, tokenizer)
        return TokenBackend(tokenizer, torch_runner(model), budget=CHARACTER_BUDGET)
    model = use_onednn(model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")))
    return TokenBackend(tokenizer, torch_runner(model), budget=CPU_BUDGET if model.device.type == "cpu" else GPU_BUDGET)
