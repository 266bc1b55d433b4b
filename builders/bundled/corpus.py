"""Comments spelled once, for a student to train on."""

import string
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ecmag.builders.bundled.optimisation import Runs
from ecmag.inference.words import Alphabet, index_words
from ecmag.ngram_encoder import FIRST_TOKENS, NgramEncoder
from ecmag.preprocessing.phonetic import LAST_LATIN_LETTER, Speller
from ecmag.preprocessing.signs import EMPTY, FULL

FEWEST_USES = 3
DEVANAGARI = "".join(map(chr, range(0x0900, 0x0980)))


class Spelled(NamedTuple):
    """The distinct words as runs of character ids, and the comments as runs of those words' numbers."""

    characters: np.ndarray
    word_lengths: np.ndarray
    words: np.ndarray
    comment_lengths: np.ndarray


def choose_characters(texts: Iterable[str]) -> list[str]:
    """The tokenizer's vocabulary. Letters of other scripts stay unknown, which is all that a model needs of them."""
    counts = Counter("".join(texts).lower())
    symbols = [
        character
        for character, count in sorted(counts.items())
        if count >= FEWEST_USES and character.isprintable() and not character.isspace()
        if character <= LAST_LATIN_LETTER or (character > "\u2000" and not character.isalnum())
    ]
    always = string.ascii_letters + string.digits + string.punctuation + DEVANAGARI + FULL + EMPTY + "🔗"
    return list(dict.fromkeys([*FIRST_TOKENS, *always, *symbols, "<mask>"]))


def spell(texts: Iterable[str], characters: list[str]) -> Spelled:
    """Comments as the tokenizer with this vocabulary would give them."""
    index = index_words(texts, Speller())
    words = Alphabet({token: number for number, token in enumerate(characters)}).encode(index.words)
    return Spelled(words.characters.astype(np.int32), np.diff(words.bounds), index.rows.astype(np.int32), index.counts)


class Corpus:
    """Comments are named by their row numbers, across all the parts."""

    def __init__(self, parts: Sequence[Spelled]) -> None:
        # Words are numbered from 1, since 0 is padding.
        firsts = np.cumsum([1, *(len(part.word_lengths) for part in parts[:-1])]).tolist()
        self._words = Runs.join([(part.characters, part.word_lengths) for part in parts])
        self._comments = Runs.join(
            [(part.words + n, part.comment_lengths) for part, n in zip(parts, firsts, strict=True)]
        )
        self.lengths = self._comments.lengths

    def encode(self, encoder: NgramEncoder, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's states for a batch of comments, and their mask."""
        words, mask = self._comments.padded(rows)
        distinct, places = torch.cat([words.new_zeros(1), words.flatten()]).unique(return_inverse=True)
        vectors, keys = encoder.embed_words(self._words.joined(distinct[1:] - 1))
        return encoder.arrange(vectors, keys, places[1:].view_as(words)), mask
