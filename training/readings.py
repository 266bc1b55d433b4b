"""What a model's output layers are given for each comment. It is computed once, and fitted many times."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.batching import batches_by_length
from ecmag.training.evidence import Entries, Evidence, entries_of

# Ids in a batch, by the encoder's type. An n-gram model's are characters, and one comment may have 65,536.
BATCH_IDS = {"ngram": 32_768, "transformer": 2048}


class Readings(NamedTuple):
    """The branches' features side by side and, where the model has them, the languages' logits and the evidence."""

    features: Tensor
    languages: Tensor | None
    evidence: Evidence | None


@torch.no_grad()
def read(
    model: ECMAGForSequenceClassification, tokenizer: ECMAGTokenizer, texts: Sequence[str], *, progress: bool
) -> Readings:
    """Run the encoder and the branches over the comments. The results are on the CPU."""
    config, encoder, tokens = model.config, model.ecmag.encoder, dict(tokenizer(list(texts), truncation=True))
    has_table = config.encoder_type == "ngram" and "ngram" in config.branches and config.trainable_encoder_layers != 0
    batches = list(batches_by_length(np.array([*map(len, tokens["input_ids"])]), BATCH_IDS[config.encoder_type]))
    features: list[Tensor] = []
    languages, entries = [], []
    with model.eval().classifier.register_forward_pre_hook(lambda _, inputs: features.append(inputs[0].cpu())):
        for rows in tqdm(batches, desc="Reading", unit=" batches", leave=False, disable=not progress):
            padded = tokenizer.pad({name: [column[row] for row in rows] for name, column in tokens.items()})
            inputs = {name: torch.tensor(np.array(ids), device=model.device) for name, ids in padded.items()}
            languages.append(model(**inputs, output_language_logits=True).language_logits)
            if has_table:
                part = entries_of(encoder, inputs["input_ids"].cpu())
                entries.append(part._replace(comments=torch.from_numpy(rows).int()[part.comments]))
    order = np.concatenate(batches).argsort()
    return Readings(
        torch.cat(features)[order],
        torch.cat(languages).cpu()[order] if config.languages else None,
        Evidence(encoder, Entries(*map(torch.cat, zip(*entries, strict=True))), len(texts)) if has_table else None,
    )
