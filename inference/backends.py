"""Ways to run a checkpoint. Each maps comments to logits shaped (comment, 1 + branch, label), the fused ones first."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.inference.loading import load_model
from ecmag.inference.onnx_runner import is_export, onnx_runner

Backend = Callable[[list[str]], np.ndarray]
# Takes input_ids and attention_mask.
Runner = Callable[[np.ndarray, np.ndarray], np.ndarray]


def load_backend(folder: Path, tokenizer: ECMAGTokenizer, device: str | None) -> Backend:
    """The fastest way to run the checkpoint in `folder`."""
    if is_export(folder):
        return TokenBackend(tokenizer, onnx_runner(folder, device), budget=512)
    model = load_model(folder).to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    return TokenBackend(tokenizer, torch_runner(model))


def all_logits(model: ECMAGForSequenceClassification, **inputs: torch.Tensor) -> torch.Tensor:
    """The fused logits, then each branch's."""
    outputs = model(**inputs, output_branch_logits=True)
    return torch.cat([outputs.logits[:, None], outputs.branch_logits], 1).float()


def torch_runner(model: ECMAGForSequenceClassification) -> Runner:
    """Run a model in PyTorch."""

    @torch.inference_mode()
    def run(input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        ids, mask = (torch.from_numpy(array).to(model.device) for array in (input_ids, attention_mask))
        return all_logits(model, input_ids=ids, attention_mask=mask).cpu().numpy()

    return run


def batches_by_length(lengths: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Indices of comments of like length, longest first, with about `budget` positions in a padded batch."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


class TokenBackend:
    """Tokenizes, then runs batches of like length."""

    def __init__(self, tokenizer: ECMAGTokenizer, run: Runner, *, budget: int = 1024) -> None:
        self.tokenizer, self.run, self.budget = tokenizer, run, budget

    def __call__(self, texts: list[str]) -> np.ndarray:
        ids = self.tokenizer(texts, truncation=True, return_attention_mask=False)["input_ids"]
        batches = list(batches_by_length(np.array([len(row) for row in ids]), self.budget))
        logits = []
        for batch in batches:
            padded = self.tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="np")
            logits.append(self.run(padded["input_ids"], padded["attention_mask"]))
        return np.concatenate(logits)[np.concatenate(batches).argsort()]
