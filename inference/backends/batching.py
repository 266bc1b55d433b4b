"""Running a model on batches of token ids."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.inference.backends.outputs import Outputs
from ecmag.preprocessing.phonetic import has_letters, speller

# From input_ids and attention_mask to what `all_logits` gives.
Runner = Callable[[np.ndarray, np.ndarray], list[np.ndarray]]


def all_logits(model: ECMAGForSequenceClassification, **inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """The fused logits, then each branch's, shaped (comment, 1 + branch, label); and any languages' logits."""
    outputs = model(**inputs, output_branch_logits=True, output_language_logits=True)
    logits = torch.cat([outputs.logits[:, None], outputs.branch_logits], 1).float()
    return (logits,) if outputs.language_logits is None else (logits, outputs.language_logits.float())


def torch_runner(model: ECMAGForSequenceClassification) -> Runner:
    """Run a model in PyTorch."""

    @torch.inference_mode()
    def run(input_ids: np.ndarray, attention_mask: np.ndarray) -> list[np.ndarray]:
        ids, mask = (torch.from_numpy(array).to(model.device) for array in (input_ids, attention_mask))
        return [logits.cpu().numpy() for logits in all_logits(model, input_ids=ids, attention_mask=mask)]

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

    def __call__(self, texts: list[str]) -> Outputs:
        encoded = self.tokenizer(texts, truncation=True, return_attention_mask=False)
        ids, cut = encoded["input_ids"], np.array([bool(encoding.overflowing) for encoding in encoded.encodings])
        spell = speller(self.tokenizer.preprocessing_version)
        if self.tokenizer.preprocessing.preset == "phonetic":
            cut |= list(map(spell.cuts, texts))
        batches = list(batches_by_length(np.array([len(row) for row in ids]), self.budget))
        logits = []
        for batch in batches:
            padded = self.tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="np")
            logits.append(self.run(padded["input_ids"], padded["attention_mask"]))
        return Outputs(*in_order(logits, batches), np.array([has_letters(spell(text)) for text in texts]), cut)


def in_order(results: list[list[np.ndarray]], batches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The batches' logits and languages' logits, in the comments' order."""
    order = np.concatenate(batches).argsort()
    logits, *languages = (np.concatenate(parts)[order] for parts in zip(*results, strict=True))
    return logits, languages[0] if languages else np.empty((len(logits), 0), logits.dtype)
