"""From the branches' features to logits, and from those to a loss."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from .configuration_ecmag import OTHER_LANGUAGES, ECMAGConfig

SAVED_PARTS = ("heads.", "fusion.")


class Fusion(nn.Linear):
    """The dense layer over the branches' concatenated predictions."""

    # Whether any training came after the config's sure_confidence was fitted. As a weight, it follows an adapter.
    is_tuned: Tensor | None


class OutputLayers(nn.Module):
    """A head for each branch, and their fusion. They are one module so that PEFT trains and saves them."""

    def __init__(self, config: ECMAGConfig, sizes: Mapping[str, int]) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.heads: Any = nn.ModuleDict({name: nn.Linear(sizes[name], config.num_labels) for name in config.branches})
        self.fusion = Fusion(len(self.heads) * config.num_labels, config.num_labels)
        self.fusion.register_buffer("is_tuned", torch.zeros(1, dtype=torch.bool) if config.ngram_config else None)

    def forward(self, features: Tensor, *, chooses_one_label: bool) -> tuple[Tensor, Tensor]:
        """The fused logits, and the branches' own, shaped (comment, branch, label)."""
        if self.training and self.fusion.is_tuned is not None:
            self.fusion.is_tuned.fill_(True)
        parts = features.split([head.in_features for head in self.heads.values()], 1)
        # The n-gram branch has a feature or a few for each label, and dropping them would drop the label.
        votes = [
            head(part if name == "ngram" else self.dropout(part))
            for (name, head), part in zip(self.heads.items(), parts, strict=True)
        ]
        if chooses_one_label:
            votes = [vote.log_softmax(1) for vote in votes]
        return self.fusion(torch.cat(votes, 1)), torch.stack(votes, 1)


def save_without_prefix(model: nn.Module, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """A state_dict hook: in a checkpoint, the layers of a model's `classifier` are plain `heads` and `fusion`."""
    _rename(weights, f"{prefix}classifier.", prefix)


def load_without_prefix(model: nn.Module, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """The load_state_dict hook that undoes it."""
    _rename(weights, prefix, f"{prefix}classifier.")


def _rename(weights: dict[str, Tensor], old: str, new: str) -> None:
    for name in [name for name in weights if name.startswith(tuple(old + part for part in SAVED_PARTS))]:
        weights[new + name.removeprefix(old)] = weights.pop(name)


def follow_language(logits: Tensor, languages: Tensor, config: ECMAGConfig) -> Tensor:
    """Put other_language as far above the best sentiment as the best foreign language is above the best of ours.

    Fusion's own logit for that label is added to this, so fine-tuning can still change what the label means.
    """
    foreign = [index for index, name in enumerate(config.languages) if name in OTHER_LANGUAGES]
    ours = [index for index, name in enumerate(config.languages) if name not in OTHER_LANGUAGES]
    # A sentiment's label says nothing of the language, so it sends no gradient there.
    margin = (languages[:, foreign].amax(1) - languages[:, ours].amax(1)).detach()
    is_other = logits.new_tensor([label == "other_language" for label in config.labels])
    best = logits.masked_fill(is_other.bool(), -torch.inf).amax(1)
    return logits + is_other * (best + margin)[:, None]


def infer_problem_type(labels: Tensor, num_labels: int) -> str:
    """As transformers' own models do, for a config that names none."""
    if num_labels == 1:
        return "regression"
    return "multi_label_classification" if labels.is_floating_point() else "single_label_classification"


def mean_loss(logits: Tensor, labels: Tensor, problem_type: str) -> Tensor:
    """The usual loss for each kind of problem."""
    logits, labels = logits.float(), labels.to(logits.device)
    if problem_type == "single_label_classification":
        return nn.functional.cross_entropy(logits, labels if labels.is_floating_point() else labels.long().flatten())
    loss = nn.functional.mse_loss if problem_type == "regression" else nn.functional.binary_cross_entropy_with_logits
    return loss(logits, labels.float().view_as(logits))
