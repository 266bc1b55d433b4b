"""Which script a comment's romanised words belong in."""

import re
from collections import Counter
from functools import lru_cache
from io import BytesIO
from zlib import crc32

import numpy as np

from .scripts import LANGUAGES, block

# The columns of the weights. English, Hindi and the rest are not transliterated.
GUESSES = (*LANGUAGES, None)
BUCKETS, NGRAM_LENGTHS = 2**16, range(2, 6)
CACHE_SIZE = 2**16
# Longer runs are no words, and are read in pieces.
LATIN_WORD = re.compile("[a-z]{1,40}")
SCRIPT_OF_LETTER = {letter: language for language in LANGUAGES for letter in block(language)}


def buckets(word: str) -> list[int]:
    """The rows of the weights that a word's character n-grams hash to."""
    marked = f"^{word}$".encode()
    return [
        crc32(marked[at : at + length]) % BUCKETS for length in NGRAM_LENGTHS for at in range(len(marked) - length + 1)
    ]


def native_script(text: str) -> str | None:
    """The one of our scripts that a text has most letters of, if it has any."""
    letters = Counter(filter(None, map(SCRIPT_OF_LETTER.get, text)))
    return max(letters, key=letters.__getitem__, default=None)


class LanguageGuesser:
    """Goes by a comment's native letters, and without any, by a linear model of its Latin words."""

    def __init__(self, weights_file: bytes) -> None:
        self._weights = np.load(BytesIO(weights_file))["weights"]
        self._scores = lru_cache(CACHE_SIZE)(lambda word: self._weights[buckets(word)].sum(0))

    def __call__(self, text: str) -> str | None:
        """The language of a comment in lower case, or None if it has nothing to transliterate."""
        words = LATIN_WORD.findall(text)
        if not words:
            return None
        return native_script(text) or GUESSES[np.argmax(sum(map(self._scores, words)))]
