"""The loops that the teacher's networks and the students share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ecmag.builders.bundled.corpus import Corpus


def optimise(groups: list[dict[str, Any]], batches: list[np.ndarray], loss: Callable[[np.ndarray], Tensor]) -> None:
    """AdamW over the batches, with each group's rate rising for a tenth of them and then falling to zero."""
    optimizer = torch.optim.AdamW(groups, fused=True)
    total = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.1 * total), (total - step) / (0.9 * total))
    )
    for rows in tqdm(batches, leave=False, disable=None):
        optimizer.zero_grad()
        loss(rows).backward()
        optimizer.step()
        schedule.step()


@torch.inference_mode()
def apply(function: Callable[[np.ndarray], Tensor], corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """A function's outputs for these comments, in order, computed in batches of like length."""
    order = corpus.lengths[rows].argsort(kind="stable")
    batches = np.array_split(rows[order], -(-len(rows) // 512))
    return np.concatenate([function(batch).float().numpy() for batch in batches])[order.argsort()]
