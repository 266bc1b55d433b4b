"""Low-rank updates (LoRA) for a transformer's dense layers. They exist only while it trains."""

import torch
from torch import Tensor, nn


class LowRankLinear(nn.Module):
    """A frozen dense layer plus the product of two thin matrices, which starts as zero."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.layer = layer.requires_grad_(False)
        bound = layer.in_features**-0.5
        self.down = nn.Parameter(layer.weight.new_empty(rank, layer.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(layer.weight.new_zeros(layer.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.updated_weight(), self.layer.bias)

    def updated_weight(self) -> Tensor:
        return torch.addmm(self.layer.weight, self.up, self.down)


def add_low_rank(encoder: nn.Module, rank: int) -> None:
    """Freeze an encoder, and give an update to each dense layer of it that would have trained."""
    layers = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    layers = {name: layer for name, layer in layers.items() if layer.weight.requires_grad}
    encoder.requires_grad_(False)
    for name, layer in layers.items():
        encoder.set_submodule(name, LowRankLinear(layer, rank))


@torch.no_grad()
def merge_low_rank(encoder: nn.Module) -> None:
    """Add any updates to their layers, which leaves an ordinary encoder."""
    for name, update in list(encoder.named_modules()):
        if isinstance(update, LowRankLinear):
            update.layer.weight.copy_(update.updated_weight())
            encoder.set_submodule(name, update.layer)
