"""Faster float32 dense layers on the CPU, for predicting only."""

import torch
from torch import Tensor, nn

from ecmag.auto import ECMAGForSequenceClassification


def use_onednn(model: ECMAGForSequenceClassification) -> ECMAGForSequenceClassification:
    """Move the encoder's dense layers from MKL to oneDNN, which is twice as fast on AMD processors."""
    if model.device.type == "cpu" and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        encoder = model.base_model.encoder
        for name, module in list(encoder.named_modules()):
            if isinstance(module, nn.Linear):
                encoder.set_submodule(name, _Dense(module))
    return model


class _Dense(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight.detach().to_mkldnn(), layer.bias

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states.to_mkldnn(), self.weight, self.bias).to_dense()
