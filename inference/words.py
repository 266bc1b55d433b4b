"""Many comments as rows of one list of distinct words, so that a word's work is done once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ecmag.ngram_encoder import UNKNOWN, WORD_START
from ecmag.preprocessing.phonetic import Speller


class WordIndex(NamedTuple):
    """Comment `i` is the `counts[i]` words at `rows[starts[i]:]`, in the phonetic preset's spelling."""

    words: list[str]
    rows: np.ndarray
    starts: np.ndarray
    counts: np.ndarray


def index_words(texts: Iterable[str], speller: Speller) -> WordIndex:
    """Spell each distinct piece of text once, and list each distinct word once."""
    lengths = [0]

    def split(text: str) -> list[str]:
        # Each list is dropped at once: keeping them all sets off Python's garbage collector.
        pieces = speller.repair(text).split()
        lengths.append(len(pieces))
        return pieces

    chunks, chunk_rows = _number(chain.from_iterable(map(split, texts)))
    # A line break ends each chunk's words. It gets the number 0.
    words, spelled = _number(filter(None, ["\n", *speller.spell_chunks(chunks).split(" "), "\n"]))
    breaks = np.flatnonzero(spelled == 0)
    sizes = (np.diff(breaks) - 1)[chunk_rows]
    rows = spelled[spans(breaks[chunk_rows] + 1, sizes)] - 1
    bounds = np.append(0, sizes.cumsum())[np.cumsum(lengths)]
    return WordIndex(words[1:], rows, bounds[:-1], np.diff(bounds))


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts`, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)


class SpelledWords:
    """Words as character ids. Word `i` is `characters[bounds[i] : bounds[i + 1]]`, and opens with WORD_START."""

    def __init__(self, characters: np.ndarray) -> None:
        self.characters = characters
        self.bounds = np.append(np.flatnonzero(characters == WORD_START), len(characters))


class Alphabet:
    """A vocabulary of single characters, looked up for many words at once. It gives the tokenizer's ids."""

    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        known = {ord(token): index for token, index in vocabulary.items() if len(token) == 1} | {ord(" "): WORD_START}
        self._ids = np.full(max(known) + 2, UNKNOWN)
        self._ids[list(known)] = list(known.values())

    def encode(self, words: list[str]) -> SpelledWords:
        """The words' character ids."""
        ids = self._ids.take(np.frombuffer(" ".join(["", *words]).encode("utf-32-le"), np.uint32), mode="clip")
        # The tokenizer gives a run of unknown characters one id.
        return SpelledWords(np.delete(ids, np.flatnonzero((ids[1:] == UNKNOWN) & (ids[:-1] == UNKNOWN))))


def _number(items: Iterable[str]) -> tuple[list[str], np.ndarray]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), rows
