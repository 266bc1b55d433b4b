"""Giving a transformer model an n-gram model as its last branch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification


class Blend(NamedTuple):
    """The joined logits are the offsets plus each answer times its trust. `sure_confidence` is the config's."""

    transformer_trust: float
    # In the n-gram model's fused answer, then in each of its branches' own.
    ngram_trusts: Sequence[float]
    offsets: Sequence[float]
    sure_confidence: float | None


@torch.no_grad()
def join_models(
    transformer: ECMAGForSequenceClassification, ngrams: ECMAGForSequenceClassification, blend: Blend
) -> ECMAGForSequenceClassification:
    """One model from two that have the same labels. It shares their weights."""
    settings = {"branches": [*transformer.config.branches, "ngram"], "sure_confidence": blend.sure_confidence}
    config = ECMAGConfig(**transformer.config.to_dict() | settings | {"ngram_config": ngrams.config})
    identity = torch.eye(config.num_labels)
    fusion = torch.cat([blend.transformer_trust * transformer.fusion.weight, identity], 1)
    bias = blend.transformer_trust * transformer.fusion.bias + torch.tensor(blend.offsets)
    if config.languages and "other_language" in config.labels:
        # The language alone decides this label, as it does in the n-gram model.
        other = config.label2id["other_language"]
        fusion[other], bias[other] = 0, 0
    weights = transformer.state_dict() | ngrams.state_dict(prefix="ngram_model.")
    head = torch.cat([trust * identity for trust in blend.ngram_trusts], 1)
    weights |= {"heads.ngram.weight": head, "heads.ngram.bias": torch.zeros(config.num_labels)}
    weights |= {"fusion.weight": fusion, "fusion.bias": bias, "fusion.is_tuned": torch.tensor([False])}
    return ECMAGForSequenceClassification.from_pretrained(None, config=config, state_dict=weights)
