"""The small encoder: one vector for each word, summed from the word's hashed character n-grams."""

import torch
from torch import Tensor, nn

from .configuration_ecmag import ECMAGConfig

# A character vocabulary starts <s>, <pad>, </s>, <unk>, then the mark that opens each word.
UNKNOWN, WORD_START = 3, 4
MULTIPLIER, MODULUS = 1_000_003, 2**31 - 1


class NgramEncoder(nn.Module):
    """Turns character ids into word vectors. A word's vector does not depend on its neighbours."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.max_ngram_length = config.max_ngram_length
        self.word_embeddings = nn.EmbeddingBag(config.word_buckets, config.word_size, mode="sum")
        self.ngram_embeddings = nn.EmbeddingBag(config.ngram_buckets, config.ngram_size, mode="sum")

    def embed_words(self, characters: Tensor) -> Tensor:
        """One row for each word in a flat run of character ids, where every word opens with WORD_START."""
        characters = nn.functional.pad(characters, (0, 1), value=WORD_START)
        window = nn.functional.pad(characters, (0, self.max_ngram_length), value=WORD_START)
        hashes, inside = [characters + 1], [characters != WORD_START]
        for shift in range(1, self.max_ngram_length):
            following = window[shift : shift + characters.shape[0]]
            hashes.append((hashes[-1] * MULTIPLIER + following + 1) % MODULUS)
            previous = window[shift - 1 : shift - 1 + characters.shape[0]]
            inside.append(torch.ones_like(inside[0]) if shift == 1 else inside[-1] & (previous != WORD_START))
        keep = torch.stack(inside, 1)
        ngrams, counts = torch.stack(hashes, 1)[keep], keep.sum(1)
        offsets = (counts.cumsum(0) - counts)[characters == WORD_START]
        sizes = (torch.cat([offsets[1:], counts.sum(0, keepdim=True)]) - offsets)[:, None]
        words = self.word_embeddings(ngrams % self.word_embeddings.num_embeddings, offsets)
        evidence = self.ngram_embeddings(ngrams % self.ngram_embeddings.num_embeddings, offsets)
        return torch.cat([words * sizes.to(words.dtype).rsqrt(), evidence, sizes.to(words.dtype)], 1)[:-1]

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The padded word vectors of each comment, and the mask of its real words."""
        real = attention_mask.bool() & (input_ids >= UNKNOWN)
        counts = (real & (input_ids == WORD_START)).sum(1)
        return lay_out(self.embed_words(input_ids[real]), counts)


def lay_out(words: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Deal consecutive word vectors out to comments of `counts` words. An empty comment gets one zero vector."""
    lengths = counts.clamp(min=1)
    positions = torch.arange(lengths.max(), device=counts.device)  # type: ignore[call-overload]
    rows = torch.where(positions < counts[:, None], (counts.cumsum(0) - counts)[:, None] + positions + 1, 0)
    return nn.functional.embedding(rows, nn.functional.pad(words, (0, 0, 1, 0))), positions < lengths[:, None]
