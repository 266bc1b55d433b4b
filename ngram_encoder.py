"""The small encoder: one vector for each word, summed from the word's hashed character n-grams."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .checkpoint_format import UNKNOWN, WORD_START
from .configuration_ecmag import ECMAGConfig

# A character vocabulary opens with these. No n-gram reaches across a word's start, or the script mark within it.
FIRST_TOKENS = ("<s>", "<pad>", "</s>", "<unk>", "▁", "·", "அ", "ಅ", "അ", "అ", "¤")
MULTIPLIER, HASH_MASK, PRIME = 2_654_435_761, 2**30 - 1, 2**31 - 1
# A word has dozens of n-grams, which would drown the one feature of the word itself, and of a pair of words.
WHOLE_WORD_WEIGHT = 3.5


class HashedWords(NamedTuple):
    """Word `i` has the n-grams `ngrams[offsets[i] : offsets[i + 1]]`, and its sound hashes to `keys[i]`."""

    ngrams: Tensor
    offsets: Tensor
    keys: Tensor


def hash_words(characters: Tensor, config: ECMAGConfig) -> HashedWords:
    """Hash a flat run of character ids, in which each word opens with WORD_START."""
    # One more WORD_START closes the last word, and the others give every position a full window.
    window = nn.functional.pad(characters, (0, config.max_ngram_length), value=WORD_START)
    is_letter = (window >= config.first_letter_id) | (window == UNKNOWN)

    def shifted(values: Tensor, shift: int) -> Tensor:
        return values[shift : (shift + 1 - config.max_ngram_length) or None]

    # For each length, the hash of the n-gram at each position, and whether all but its two ends are letters.
    is_start = shifted(window, 0) == WORD_START
    hashes, is_ngram = [shifted(window, 0)], [~is_start]
    unbroken = nn.functional.pad(characters >= 0, (0, 1))  # only the closing position starts nothing
    for shift in range(1, config.max_ngram_length):
        hashes.append((hashes[-1] * MULTIPLIER + shifted(window, shift)) & HASH_MASK)
        is_ngram.append(unbroken)
        unbroken = unbroken & shifted(is_letter, shift)

    shortest = config.min_ngram_length - 1
    kept = torch.stack(is_ngram[shortest:], 1)
    ngrams = torch.stack(hashes[shortest:], 1).view(-1)[kept.view(-1).nonzero()[:, 0]]
    counts = kept.sum(1)
    offsets = (counts.cumsum(0) - counts)[is_start.nonzero()[:, 0]]
    return HashedWords(ngrams, offsets, _hash_sounds(hashes[1], shifted(is_letter, 0), is_start))


def _hash_sounds(letter_pairs: Tensor, is_letter: Tensor, is_start: Tensor) -> Tensor:
    """A word's sound follows its last break. The letter pairs there are summed, squared so that their order counts."""
    running_sums = (letter_pairs * letter_pairs % PRIME * is_letter).cumsum(0)
    breaks = (~is_letter).nonzero()[:, 0]
    word_ends = is_start[breaks].nonzero()[1:, 0]
    return (running_sums[breaks[word_ends]] - running_sums[breaks[word_ends - 1]]) & HASH_MASK


def hash_pairs(keys: Tensor, next_keys: Tensor) -> Tensor:
    """Hash neighbouring words. The last word's neighbour has the key 0."""
    return (keys * MULTIPLIER + next_keys) % PRIME


class EvidenceTable(nn.EmbeddingBag):
    """Each n-gram's features for the n-gram branch, then its share of the comment's squared length."""


class NgramEncoder(nn.Module):
    """Turns character ids into word vectors, with the n-gram branch's evidence in the last columns."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.config = config
        self.word_embeddings = nn.EmbeddingBag(config.word_buckets, config.word_size + config.language_size, mode="sum")
        self.ngram_embeddings = EvidenceTable(config.ngram_buckets, config.ngram_size + 1, mode="sum")

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The padded word vectors of each comment, and the mask of its real words."""
        words_so_far = (attention_mask & (input_ids == WORD_START)).long().cumsum(1)
        real, counts = attention_mask & (input_ids >= UNKNOWN) & (words_so_far > 0), words_so_far[:, -1]
        rows, mask = lay_out(counts.cumsum(0) - counts, counts)
        return self.arrange(*self.embed_words(input_ids.masked_select(real)), rows), mask

    def embed_words(self, characters: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's vector, followed by its evidence, and its key. Row 0 is padding, and the words follow."""
        ngrams, offsets, keys = hash_words(characters, self.config)
        words = self.word_embeddings(ngrams & (self.word_embeddings.num_embeddings - 1), offsets)[:-1]
        evidence = self.ngram_embeddings(ngrams & (self.ngram_embeddings.num_embeddings - 1), offsets)[:-1]
        sizes = (offsets[1:] - offsets[:-1]).clamp(min=1).to(words.dtype)
        vectors = torch.cat([words * sizes.rsqrt()[:, None], evidence + self._evidence(keys)], 1)
        return nn.functional.pad(vectors, (0, 0, 1, 0)), nn.functional.pad(keys, (1, 0))

    def arrange(self, vectors: Tensor, keys: Tensor, rows: Tensor) -> Tensor:
        """Put the words at `rows` in a batch, adding the evidence of each pair of neighbours."""
        states, keys = nn.functional.embedding(rows, vectors), keys.gather(0, rows.flatten()).view_as(rows)
        pairs = self._evidence(hash_pairs(keys, nn.functional.pad(keys[:, 1:], (0, 1)))) * (rows > 0)[..., None]
        return states + nn.functional.pad(pairs, (self.word_embeddings.weight.shape[1], 0))

    def _evidence(self, hashes: Tensor) -> Tensor:
        table = self.ngram_embeddings
        return WHOLE_WORD_WEIGHT * nn.functional.embedding(hashes & (table.num_embeddings - 1), table.weight)


def lay_out(starts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Pad runs of words into a batch: each word's position from 1, with 0 for padding, and the mask.

    An empty comment keeps one place of padding unmasked, so that the branches have something to read.
    """
    lengths = counts.clamp(min=1)
    steps = torch.arange(lengths.max(), device=counts.device)  # type: ignore[call-overload]
    return torch.where(steps < counts[:, None], starts[:, None] + steps + 1, 0), steps < lengths[:, None]
