"""The vectors of the words that a model has met."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from ecmag.batching import batches_by_length
from ecmag.checkpoint_format import WORD_START
from ecmag.inference.backends.jobs import Jobs
from ecmag.inference.words import Alphabet, Lexicon, spans
from ecmag.preprocessing.phonetic import Speller, has_letters

# Sized so that a batch's n-gram vectors stay in the processor's cache.
CHARACTERS_A_BATCH = 4096
# Rows for all the words that a table is likely to hold. Memory is taken only as they are filled.
FIRST_CAPACITY = 200_000


class Network(Protocol):
    """An n-gram model's two stages. Each takes a list of batches, and joins their results."""

    threads: int

    def embed(self, batches: list[np.ndarray]) -> list[np.ndarray]:
        """The vectors and the keys of words, given their character ids end to end."""

    def read(self, batches: list[np.ndarray], vectors: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
        """All logits of comments, given as rows of `vectors` and `keys`. A batch's comments are of one length."""


class WordTable:
    """Arrays with a row for each word of a lexicon. Row 0 is padding, which stands in for an empty comment."""

    def __init__(self, network: Network, speller: Speller, alphabet: Alphabet) -> None:
        self.network, self.alphabet, self.lexicon = network, alphabet, Lexicon(speller)
        self._filled = 1
        self.vectors, self.keys = map(np.zeros_like, network.embed([np.array([WORD_START])]))
        # How many ids each word takes, and whether it holds a letter.
        self.sizes, self.lettered = np.zeros(1, np.int64), np.zeros(1, bool)

    def catch_up(self, jobs: Jobs) -> None:
        """Add the lexicon's new words. Their vectors and keys are there once `jobs` has done what it is given."""
        first, end = self._filled, len(self.lexicon.words)
        if first == end:
            return
        if end > len(self.keys):
            jobs.wait_for_words()
            self._grow(max(2 * end, FIRST_CAPACITY))
        words = self.lexicon.words[first:]
        spelled = self.alphabet.encode(words)
        sizes = spelled.bounds[1:] - spelled.bounds[:-1]
        self.sizes[first:end], self.lettered[first:end], self._filled = sizes, list(map(has_letters, words)), end
        for share in jobs.shares(list(batches_by_length(sizes, CHARACTERS_A_BATCH))):
            batches = [spelled.characters[spans(spelled.bounds[batch], sizes[batch])] for batch in share]
            jobs.embed(partial(self._embed, batches, first + np.concatenate(share)))

    def reader(self, batches: list[np.ndarray]) -> Callable[[], list[np.ndarray]]:
        """The job of reading comments whose words are all in the table, or on their way."""
        return partial(self.network.read, batches, self.vectors[: self._filled], self.keys[: self._filled])

    def _embed(self, batches: list[np.ndarray], rows: np.ndarray) -> None:
        self.vectors[rows], self.keys[rows] = self.network.embed(batches)

    def _grow(self, capacity: int) -> None:
        def grown(array: np.ndarray) -> np.ndarray:
            larger = np.empty((capacity, *array.shape[1:]), array.dtype)
            larger[: self._filled] = array[: self._filled]
            return larger

        self.vectors, self.keys = grown(self.vectors), grown(self.keys)
        self.sizes, self.lettered = grown(self.sizes), grown(self.lettered)
