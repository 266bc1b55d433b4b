"""Cross entropy, with a choice of remedy for imbalanced labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import SequenceClassifierOutput


@dataclass(frozen=True, kw_only=True)
class Loss:
    """Trainer's `compute_loss_func`. `priors` are the labels' shares in training, where `absent` ones have none."""

    priors: np.ndarray
    absent: tuple[int, ...] = ()
    imbalance: str = "none"
    label_smoothing: float = 0.0

    def __call__(self, outputs: SequenceClassifierOutput, labels: Tensor, num_items_in_batch: Tensor | int) -> Tensor:
        logits = outputs.logits.float()
        priors = logits.new_tensor(self.priors)
        if self.absent:
            labels = sparing_targets(labels, logits.detach().softmax(1), self.absent)
            priors[list(self.absent)] = 1 / len(priors)  # not to be taken for rare
        if self.imbalance == "logit_adjustment":
            logits = logits + priors.log()
        weights = 1 / (len(priors) * priors) if self.imbalance == "class_weights" else None
        total = nn.functional.cross_entropy(
            logits, labels, weights, reduction="sum", label_smoothing=self.label_smoothing
        )
        # The count spans processes and accumulation steps, so a step is the same however its batch is divided.
        return total / num_items_in_batch


def sparing_targets(labels: Tensor, probabilities: Tensor, absent: Sequence[int]) -> Tensor:
    """Targets in which each `absent` label keeps its probability: leaving it out is no lesson against it."""
    kept = torch.zeros_like(probabilities)
    kept[:, list(absent)] = probabilities[:, list(absent)]
    return kept + (1 - kept.sum(1, keepdim=True)) * nn.functional.one_hot(labels, kept.shape[1])
