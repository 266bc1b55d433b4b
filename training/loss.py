"""Cross entropy, with a choice of remedy for imbalanced labels."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn
from transformers.modeling_outputs import SequenceClassifierOutput


@dataclass(frozen=True, kw_only=True)
class Loss:
    """Trainer's `compute_loss_func`. `priors` are the labels' shares in training."""

    priors: np.ndarray
    imbalance: str = "none"
    label_smoothing: float = 0.0

    def __call__(self, outputs: SequenceClassifierOutput, labels: Tensor, num_items_in_batch: Tensor | int) -> Tensor:
        logits = outputs.logits.float()
        priors = logits.new_tensor(self.priors)
        if self.imbalance == "logit_adjustment":
            logits = logits + priors.log()
        weights = 1 / (len(priors) * priors) if self.imbalance == "class_weights" else None
        total = nn.functional.cross_entropy(
            logits, labels, weights, reduction="sum", label_smoothing=self.label_smoothing
        )
        # The count spans processes and accumulation steps, so a step is the same however its batch is divided.
        return total / num_items_in_batch
