"""The branches, each of which turns a comment's vectors into a few features."""

from typing import Any

import torch
from torch import Tensor, nn

from .configuration_ecmag import ECMAGConfig

# Which positions of a batch are real, with any padding on the right. None says that all are, which is faster.
Mask = Tensor | None


class CNNT(nn.Module):
    """Filters of several widths, each max-pooled over the comment, then a dense layer."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size = config.cnn_hidden_size
        self.filters = nn.ModuleList(
            nn.Conv1d(config.hidden_size, config.num_filters, width) for width in config.filter_sizes
        )
        self.widths = config.filter_sizes
        self.dropout = nn.Dropout(config.dropout)
        self.dense = nn.Linear(config.num_filters * len(config.filter_sizes), self.output_size)

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        length = traced_length(states)
        # The zeros give a comment that is shorter than a filter its one window.
        states = nn.functional.pad(masked(states, mask), (0, 0, 0, max(self.widths) - 1))
        pooled = []
        for width, convolution in zip(self.widths, self.filters, strict=True):
            responses = convolution(states[:, : length.clamp(min=width)].transpose(1, 2)).transpose(1, 2)
            if mask is not None:
                last_start = (mask.sum(1, keepdim=True) - width).clamp(min=0)
                responses = masked(responses, torch.arange(responses.shape[1], device=mask.device) <= last_start)
            pooled.append(responses.amax(1))
        return self.dense(self.dropout(torch.cat(pooled, 1).relu())).relu()


class MHGRU(nn.Module):
    """Multi-head self-attention, then a GRU in each direction."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size = 2 * config.gru_hidden_size
        self.heads, self.head_size = config.attention_heads, config.attention_size // config.attention_heads
        self.window, self.residual = config.attention_window, config.attention_residual
        self.query_key_value = nn.Linear(config.hidden_size, 3 * config.attention_size)
        self.projection = nn.Linear(config.attention_size, config.gru_input_size)
        # Two one-way GRUs skip the padding without packed sequences, which are slow and hard to export.
        self.forward_gru = nn.GRU(config.gru_input_size, config.gru_hidden_size, batch_first=True)
        self.backward_gru = nn.GRU(config.gru_input_size, config.gru_hidden_size, batch_first=True)

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        sequence = self._attend(states, mask) if self.window is None else self._attend_in_blocks(states, mask)
        if self.residual:
            sequence = sequence + states
        if mask is None:
            return torch.cat([self.forward_gru(sequence)[1][0], self.backward_gru(sequence.flip(1))[1][0]], 1)
        last = (mask.sum(1, keepdim=True) - 1).clamp(min=0)
        backwards = take(sequence, (last - torch.arange(mask.shape[1], device=mask.device)).clamp(min=0))
        both = torch.cat([self.forward_gru(sequence)[0], self.backward_gru(backwards)[0]], 2)
        return take(both, last)[:, 0]

    def _attend(self, states: Tensor, mask: Mask) -> Tensor:
        batch, length, _ = states.shape
        # ONNX Runtime adds a dense layer's bias for free only to a flat list of vectors.
        heads = self.query_key_value(states.flatten(0, 1)).view(batch, length, 3 * self.heads, self.head_size)
        query, key, value = heads.transpose(1, 2).split(self.heads, 1)
        penalties = None if mask is None else torch.where(mask, 0, -torch.inf).to(query.dtype)[:, None, None]
        attended = nn.functional.scaled_dot_product_attention(query, key, value, penalties, scale=self.head_size**-0.5)
        return self.projection(attended.transpose(1, 2).reshape(-1, self.heads * self.head_size)).view(
            batch, length, -1
        )

    def _attend_in_blocks(self, states: Tensor, mask: Mask) -> Tensor:
        batch, length, width = states.shape
        size = traced_length(states).clamp(max=self.window)
        places = torch.arange(length + (size - length % size) % size, device=states.device)
        # Copies of the last word fill the last block, and count as padding.
        sources, is_real = places.clamp(max=length - 1), places < length
        is_real = is_real.expand(batch, -1) if mask is None else is_real & mask[:, sources]
        masks = is_real.reshape(-1, size)
        if mask is not None:  # a block of padding alone must still have something to attend to
            masks = masks | (places[:size] == 0)
        attended = self._attend(states[:, sources].reshape(-1, size, width), masks)
        return attended.reshape(batch, places.shape[0], -1)[:, :length]


class NgramBranch(nn.Module):
    """A linear model over the comment's character n-grams, scaled to unit length as TF-IDF is."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size, self.fades_after = config.ngram_size, config.ngram_fades_after

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        totals = masked(states, mask).sum(1)
        words = traced_length(states) if mask is None else mask.sum(1, keepdim=True)
        return totals[:, :-1] * evidence_scale(totals[:, -1:].detach(), words, self.fades_after).to(totals.dtype)


def evidence_scale(squared_lengths: Tensor, words: Tensor, fades_after: int | None) -> Tensor:
    """What multiplies a comment's summed evidence. It fades in a long one, whose sum would drown a closing verdict."""
    scale = squared_lengths.clamp(min=0.01).rsqrt()
    return scale * (fades_after / words.clamp(min=fades_after)).square() if fades_after else scale


class LanguageReader(nn.Module):
    """Each language's logit, from the words' strongest and mean signs: one Tamil verb makes English words Tamil."""

    SIGNS = 16

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.signs = nn.Linear(config.language_size, self.SIGNS)
        self.head = nn.Linear(2 * self.SIGNS, len(config.languages))

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        signs = masked(self.signs(states).relu(), mask)
        mean = signs.mean(1) if mask is None else signs.sum(1) / mask.sum(1, keepdim=True)
        return self.head(torch.cat([signs.amax(1), mean], 1))


BRANCH_CLASSES: dict[str, Any] = {"cnnt": CNNT, "mhgru": MHGRU, "ngram": NgramBranch}


def masked(sequence: Tensor, mask: Mask) -> Tensor:
    """The vectors, with zeros for padding."""
    return sequence if mask is None else sequence * mask[..., None]


def traced_length(sequence: Tensor) -> Any:
    """The number of positions, as a tensor: an export would fix the result of Python's `min` or `max`."""
    return torch.zeros((), dtype=torch.long, device="cpu") + sequence.shape[1]


def take(sequence: Tensor, positions: Tensor) -> Tensor:
    """Each comment's vectors at its own `positions`."""
    return sequence.gather(1, positions[..., None].expand(-1, -1, sequence.shape[2]))
