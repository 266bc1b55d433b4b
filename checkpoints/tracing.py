"""Tracing a model to ONNX, with faster forms of the two layers that ONNX Runtime runs slowly."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

OPSET = 20


def trace(stage: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], file: Any, **options: Any) -> None:
    """Write what `stage` does with such inputs, at any size, as a graph."""
    axes = {name: {axis: f"{name}_{axis}" for axis in range(tensor.ndim)} for name, tensor in inputs.items()}
    options = {"dynamic_axes": axes} | options
    # The tracer warns of every shape that it might have fixed. Running other shapes afterwards settles that.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            stage.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            opset_version=OPSET,
            # torch.export cannot follow a number of words that depends on the text, and takes a GRU once a process.
            dynamo=False,
            **options,
        )


def logit_names(model: Any) -> list[str]:
    """The names of a graph's outputs."""
    return ["logits", "language_logits"] if model.config.languages else ["logits"]


def replace_layers(model: nn.Module, kind: type[nn.Module], replacement: Callable[[Any], nn.Module]) -> None:
    """Put a replacement in the place of each layer of a kind."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, kind):
            model.set_submodule(name, replacement(layer))


class WindowProduct(nn.Module):
    """A Conv1d as one matrix product for the batch. The original takes one for each comment."""

    def __init__(self, convolution: nn.Conv1d) -> None:
        super().__init__()
        self.weight, self.bias, [self.width] = convolution.weight, convolution.bias, convolution.kernel_size
        self.out_channels, self.window_size = convolution.out_channels, self.width * convolution.in_channels

    def forward(self, channels: Tensor) -> Tensor:
        states = channels.transpose(1, 2)
        starts = torch.arange(states.shape[1] - (self.width - 1))
        windows = states[:, starts[:, None] + torch.arange(self.width)] if self.width > 1 else states
        weight = self.weight.transpose(1, 2).flatten(1)
        responses = nn.functional.linear(windows.reshape(-1, self.window_size), weight, self.bias)
        return responses.view(states.shape[0], -1, self.out_channels).transpose(1, 2)


class _Bags(nn.Module):
    """A summing EmbeddingBag as whole-array operations. The original exports as a slow loop over words."""

    def __init__(self, bags: nn.EmbeddingBag) -> None:
        super().__init__()
        self.weight, self.num_embeddings = bags.weight, bags.num_embeddings


class ScatteredBags(_Bags):
    """For bags of any sizes."""

    def forward(self, ids: Tensor, offsets: Tensor) -> Tensor:
        starts = ids.new_zeros(ids.shape[0] + 1).scatter_add(0, offsets, torch.ones_like(offsets))
        bags = starts.cumsum(0)[:-1] - 1
        rows = nn.functional.embedding(ids, self.weight)
        return rows.new_zeros(offsets.shape[0], rows.shape[1]).scatter_add(0, bags[:, None].expand_as(rows), rows)


class PaddedBags(_Bags):
    """Ten times as fast, for bags of like size."""

    def forward(self, ids: Tensor, offsets: Tensor) -> Tensor:
        # Words end with an empty bag, so the last offset is the number of ids.
        sizes = nn.functional.pad(offsets[1:] - offsets[:-1], (0, 1))
        steps = torch.arange(sizes.max().clamp(min=1))  # type: ignore[call-overload]
        places = offsets[:, None] + steps
        # ONNX Runtime is several times as fast at `gather` as at indexing.
        padded = torch.cat([ids, steps * 0]).gather(0, places.flatten()).view_as(places)
        is_real = (steps < sizes[:, None]).to(self.weight.dtype)
        return (is_real[:, None] @ nn.functional.embedding(padded, self.weight)).flatten(1)
