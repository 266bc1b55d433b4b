"""Running a model on batches of token ids."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer

# From input_ids and attention_mask to what `all_logits` gives.
Runner = Callable[[np.ndarray, np.ndarray], np.ndarray]


def all_logits(model: ECMAGForSequenceClassification, **inputs: torch.Tensor) -> torch.Tensor:
    """The fused logits, then each branch's, shaped (comment, 1 + branch, label)."""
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

    def __init__(self, tokenizer: ECMAGTokenizer, run: Runner, *, budget: int) -> None:
        self.tokenizer, self.run, self.budget = tokenizer, run, budget

    def __call__(self, texts: list[str]) -> np.ndarray:
        ids = self.tokenizer(texts, truncation=True, return_attention_mask=False)["input_ids"]
        batches = list(batches_by_length(np.array([len(row) for row in ids]), self.budget))
        logits = []
        for batch in batches:
            padded = self.tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="np")
            logits.append(self.run(padded["input_ids"], padded["attention_mask"]))
        return np.concatenate(logits)[np.concatenate(batches).argsort()]
