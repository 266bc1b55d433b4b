"""Giving a trained model another set of labels."""

import torch
from torch import nn

from ecmag.auto import ECMAGForSequenceClassification
from ecmag.ngram_encoder import EvidenceTable
from ecmag.training.label_sets import shared_labels

# Each takes 2 MB of `small`'s table. More labels than this share the columns.
MOST_NEW_COLUMNS = 32


@torch.no_grad()
def relabel(model: ECMAGForSequenceClassification, labels: list[str], *, for_anchoring: bool) -> None:
    """Make new output layers, in which a label that the model already had keeps its weights."""
    config, earlier = model.config, model.classifier
    shared = shared_labels(labels, config.labels) if config.chooses_one_label else {}
    has_table = config.encoder_type == "ngram" and "ngram" in config.branches
    columns = min(len(labels), MOST_NEW_COLUMNS) if for_anchoring and has_table else 0
    if columns:
        _widen_table(model, columns)
    model.reset_labels(labels)
    here, there = (torch.tensor(list(side), dtype=torch.long) for side in (shared, shared.values()))
    for name, head in model.heads.items():
        old = earlier.heads[name]
        if for_anchoring:  # which would hold on to random weights
            head.weight.zero_()
        head.weight[here, : old.in_features], head.bias[here] = old.weight[there], old.bias[there]
    if columns:
        model.heads["ngram"].weight[:, -columns:] = _codes(len(labels), columns)

    by_branch = (len(model.heads), -1)
    fusion, old_fusion = model.fusion.weight.unflatten(1, by_branch), earlier.fusion.weight.unflatten(1, by_branch)
    fusion[here[:, None], :, here] = old_fusion[there[:, None], :, there]
    model.fusion.bias[here] = earlier.fusion.bias[there]


def _widen_table(model: ECMAGForSequenceClassification, columns: int) -> None:
    """Add empty columns of evidence to the n-gram table, before its last, which holds the lengths."""
    encoder = model.ecmag.encoder
    old = encoder.ngram_embeddings.weight
    wider = torch.cat([old[:, :-1], old.new_zeros(len(old), columns), old[:, -1:]], 1)
    encoder.ngram_embeddings = EvidenceTable.from_pretrained(wider, freeze=not old.requires_grad, mode="sum")
    model.config.ngram_size += columns
    model.ecmag.branches["ngram"].output_size += columns


def _codes(labels: int, columns: int) -> torch.Tensor:
    """A unit vector for each label, at right angles to the others as far as the columns allow."""
    return nn.functional.normalize(nn.init.orthogonal_(torch.empty(labels, columns)))
