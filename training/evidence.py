"""The n-gram branch as a linear model: which rows of its table each comment sums, and with what weights."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from ecmag.branches import evidence_scale
from ecmag.checkpoint_format import UNKNOWN, WORD_START
from ecmag.ngram_encoder import WHOLE_WORD_WEIGHT, NgramEncoder, hash_pairs, hash_words


class Entries(NamedTuple):
    """A change to row `buckets[i]` of the table moves comment `comments[i]` by `weights[i]` times as much."""

    comments: Tensor
    buckets: Tensor
    weights: Tensor


def entries_of(encoder: NgramEncoder, ids: Tensor) -> Entries:
    """The rows that the encoder sums for each comment of a batch, scaled as the n-gram branch scales that sum."""
    is_start, size = ids == WORD_START, encoder.config.ngram_buckets
    words = hash_words(ids[(ids >= UNKNOWN) & (is_start.cumsum(1) > 0)], encoder.config)
    owners = is_start.nonzero()[:, 0]
    next_keys = pad(words.keys[1:] * (owners[1:] == owners[:-1]), (0, 1))[: len(owners)]
    comments = torch.cat([owners.repeat_interleave(words.offsets.diff()), owners, owners])
    buckets = torch.cat([words.ngrams, words.keys, hash_pairs(words.keys, next_keys)]) % size
    counts = pad(torch.ones(len(words.ngrams)), (0, 2 * len(owners)), value=WHOLE_WORD_WEIGHT)

    cells, places = (comments * size + buckets).unique(return_inverse=True)
    comments, buckets, counts = cells // size, cells % size, torch.zeros(len(cells)).index_add(0, places, counts)
    squares = counts * encoder.ngram_embeddings.weight[:, -1].cpu()[buckets]
    squared_lengths = torch.zeros(len(ids)).index_add(0, comments, squares)
    scales = evidence_scale(squared_lengths, is_start.sum(1), encoder.config.ngram_fades_after)
    return Entries(comments.int(), buckets.int(), counts * scales[comments])


class SparseMatrix:
    """Multiplies a dense matrix from the left."""

    def __init__(self, rows: Tensor, columns: Tensor, values: Tensor, height: int) -> None:
        order, sizes = rows.argsort(stable=True), rows.bincount(minlength=height)
        self.columns, self.values, self.offsets = columns[order].int(), values[order], (sizes.cumsum(0) - sizes).int()

    def __matmul__(self, dense: Tensor) -> Tensor:
        return embedding_bag(self.columns, dense, self.offsets, mode="sum", per_sample_weights=self.values)


class Evidence:
    """The entries of all comments, over only those `buckets` of the table that they use."""

    def __init__(self, encoder: NgramEncoder, entries: Entries, comments: int) -> None:
        is_used = entries.buckets.bincount(minlength=1) > 0
        self.buckets, places = is_used.nonzero()[:, 0], (is_used.cumsum(0).int() - 1)[entries.buckets]
        self.to_comments = SparseMatrix(entries.comments, places, entries.weights, comments)
        self.to_buckets = SparseMatrix(places, entries.comments, entries.weights, len(self.buckets))
        self._entries = entries._replace(buckets=places)
        squared_idf = encoder.ngram_embeddings.weight.detach()[:, -1].cpu()
        # The table has 0 for an n-gram that was too rare to count.
        self.model_idf = squared_idf.where(squared_idf > 0, squared_idf.max())[self.buckets].sqrt()

    def idf_among(self, rows: Tensor) -> Tensor:
        """Each bucket's IDF in the comments that `rows` marks, or 0 if only one has it. It gives them length 1."""
        _, places, weights = (column[rows[self._entries.comments]] for column in self._entries)
        frequencies = places.bincount(minlength=len(self.buckets))
        idf = (((rows.sum() + 1) / (frequencies + 1)).log() + 1) * (frequencies > 1)
        return idf * ((weights * idf[places]).square().sum() / rows.sum()).clamp(min=1e-6).rsqrt()
