"""The loops that the teacher and the students share. They use a GPU where there is one."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ecmag.batching import batches_by_length
from ecmag.ngram_encoder import lay_out

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WARM_UP = 0.06
# cuDNN's attention makes a new plan for each shape of batch, which costs more than it saves.
torch.backends.cuda.enable_cudnn_sdp(False)


class Runs:
    """Many runs of numbers, such as the token ids of comments, end to end on the device."""

    def __init__(self, values: np.ndarray, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self._values = torch.from_numpy(np.append(np.int32(0), values)).to(DEVICE)
        self._counts = torch.tensor(lengths, device=DEVICE)
        self._starts = self._counts.cumsum(0) - self._counts

    @classmethod
    def join(cls, parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> Self:
        """From several pairs of values and lengths."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def padded(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """These runs as a batch padded with zeros, and its mask."""
        positions, mask = lay_out(self._starts[rows], self._counts[rows])
        return self._values[positions].long(), mask

    def joined(self, rows: Tensor) -> Tensor:
        """These runs end to end."""
        counts = self._counts[rows]
        shifts = (self._starts[rows] - (counts.cumsum(0) - counts)).repeat_interleave(counts)
        return self._values[1 + shifts + torch.arange(len(shifts), device=DEVICE)].long()


def shuffled_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Batches of like length in random order. Those of very long rows are smaller, to bound the memory."""
    order = np.lexsort((rng.random(len(lengths)), lengths))
    costs = np.maximum(1, lengths[order] / (3 * lengths.mean())).cumsum()
    batches = np.split(order, np.flatnonzero(np.diff(costs // size)) + 1)
    return [batches[number] for number in rng.permutation(len(batches))]


def optimise(groups: list[dict[str, Any]], batches: list[np.ndarray], loss: Callable[[Tensor], Tensor]) -> None:
    """AdamW over the batches, with each group's rate rising at first and then falling to zero."""
    optimizer = torch.optim.AdamW(groups, fused=True)
    weights, total = [weight for group in optimizer.param_groups for weight in group["params"]], len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * total + 1), (total - step) / ((1 - WARM_UP) * total))
    )
    for rows in tqdm(batches, leave=False, mininterval=10):
        optimizer.zero_grad()
        loss(torch.from_numpy(rows).to(DEVICE)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()


@torch.inference_mode()
def apply(function: Callable[[Tensor], Tensor], lengths: np.ndarray) -> Tensor:
    """A function's outputs for every row, in order, computed in batches of like length."""
    batches = list(batches_by_length(lengths, 65_536 if DEVICE.type == "cuda" else 4096))
    outputs = torch.cat([function(torch.from_numpy(rows).to(DEVICE)) for rows in batches])
    return outputs[np.concatenate(batches).argsort()]
