"""From a trained checkpoint to what was trained: the branches, and how the encoder's dense layers moved."""

from pathlib import Path

import torch
from torch import Tensor
from transformers import PreTrainedModel

from ecmag.checkpoints.assembling import ENCODER
from ecmag.checkpoints.files import open_weights

# A randomised SVD finds a matrix of low rank exactly, given a few more directions than it has.
SPARE_DIRECTIONS = 8


def trained_weights(checkpoint: Path, original: PreTrainedModel, rank: int) -> dict[str, Tensor]:
    """In float16. A dense layer's update, of the `rank` that it trained with, is its NAME.up times its NAME.down."""
    pretrained, packed = original.state_dict(), {}
    for name, file in open_weights(checkpoint, "pt").items():
        weight = file.get_tensor(name)
        if not name.startswith(ENCODER):
            packed[name] = weight
        elif (update := weight - pretrained[name.removeprefix(ENCODER)]).any():
            left, sizes, right = torch.svd_lowrank(update, rank + SPARE_DIRECTIONS)
            packed[f"{name}.up"] = (left * sizes.sqrt())[:, :rank]
            packed[f"{name}.down"] = (right * sizes.sqrt())[:, :rank].T
    return {name: weight.half().contiguous() for name, weight in packed.items()}
