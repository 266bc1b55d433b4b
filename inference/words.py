"""Many comments as rows of one list of distinct words, so that a word's work is done once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from ecmag.checkpoint_format import UNKNOWN, WORD_START
from ecmag.preprocessing.phonetic import MAX_CHUNK_LENGTH, Speller, is_cut_short

# From a comment's chunks to those that are worth spelling.
Head = Callable[[list[str]], list[str]]


class WordIndex(NamedTuple):
    """Comment `i` is the `counts[i]` words at `rows[starts[i]:]`, in the phonetic preset's spelling."""

    words: list[str]
    rows: np.ndarray
    starts: np.ndarray
    counts: np.ndarray


class Lexicon:
    """Gives each word a row of `words`, where it stands spelled, and remembers the chunks of text that it has seen."""

    def __init__(self, speller: Speller) -> None:
        self.speller = speller
        # Row 0 is no word. It marks the end of a chunk.
        self.words = [""]
        # The characters of the chunks that it remembers.
        self.size = 0
        self._chunk_numbers, self._word_rows = _Numbering(), _Numbering()
        self._word_rows.number(["\n"])
        # Chunk `i` is the words `rows[ends[i] + 1 : ends[i + 1]]`.
        self._rows, self._ends = array("q", [0]), array("q", [0])

    def index(self, texts: Iterable[str], head: Head = list) -> tuple[WordIndex, list[int]]:
        """The comments' words, and which hold a chunk too long to be spelled whole. `head` may cut a long comment."""
        chunks_so_far, cut_short = [0], []

        def comments() -> Iterator[list[str]]:
            # Each list is dropped at once, which keeps the work in the cache and spares the garbage collector.
            for text in map(self.speller.repair, texts):
                chunks = text.split()
                if len(text) > MAX_CHUNK_LENGTH:
                    chunks = head(chunks)
                    if is_cut_short(chunks):
                        cut_short.append(len(chunks_so_far) - 1)
                chunks_so_far.append(chunks_so_far[-1] + len(chunks))
                yield chunks

        chunks, unseen = self._chunk_numbers.number(chain.from_iterable(comments()))
        if unseen:
            self._learn(unseen)
        ends = np.frombuffer(self._ends, np.int64)
        firsts = ends[chunks] + 1
        sizes = ends[chunks + 1] - firsts
        bounds = running_totals(sizes)[chunks_so_far]
        rows = np.frombuffer(self._rows, np.int64)[spans(firsts, sizes)]
        return WordIndex(self.words, rows, bounds[:-1], bounds[1:] - bounds[:-1]), cut_short

    def add(self, spelled: str) -> int:
        """The row of a piece of a spelled word."""
        [row], unseen = self._word_rows.number([f" {spelled}"])  # no typed word holds a space
        if unseen:
            self.words.append(spelled)
            self.size += len(unseen[0])
        return row

    def _learn(self, chunks: list[str]) -> None:
        rows, unseen = self._word_rows.number([*self.speller.split_chunks(chunks), "\n"])
        if unseen:
            self.words += self.speller.spell_words(unseen)
        self._ends.frombytes(((rows == 0).nonzero()[0] + len(self._rows)).tobytes())
        self._rows.frombytes(rows.tobytes())
        self.size += sum(map(len, chunks))


class _Numbering:
    """Numbers strings from 0, as they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)

    def number(self, items: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """The items' numbers, and the items that are new, in order."""
        known = len(self._numbers)
        numbers = np.fromiter(map(self._numbers.__getitem__, items), np.int64)
        return numbers, list(islice(reversed(self._numbers), len(self._numbers) - known))[::-1]


def index_words(texts: Iterable[str], speller: Speller) -> WordIndex:
    """Some comments on their own, with each distinct spelling listed once."""
    index, _ = Lexicon(speller).index(texts)
    merged, words = _Numbering().number(index.words[1:])
    return index._replace(words=words, rows=merged[index.rows - 1])


def running_totals(values: np.ndarray) -> np.ndarray:
    """The sum of the values before each place, and then of them all."""
    totals = np.zeros(len(values) + 1, np.int64)
    values.cumsum(out=totals[1:])
    return totals


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts`, end to end."""
    shifts = (starts + sizes - sizes.cumsum()).repeat(sizes)
    return shifts + np.arange(len(shifts))


class SpelledWords:
    """Words as character ids. Word `i` is `characters[bounds[i] : bounds[i + 1]]`, and opens with WORD_START."""

    def __init__(self, characters: np.ndarray) -> None:
        self.characters = characters
        self.bounds = np.concatenate([(characters == WORD_START).nonzero()[0], [len(characters)]])


class Alphabet:
    """A vocabulary of single characters, looked up for many words at once. It gives the tokenizer's ids."""

    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        known = {ord(token): index for token, index in vocabulary.items() if len(token) == 1} | {ord(" "): WORD_START}
        self._ids = np.full(max(known) + 2, UNKNOWN, np.int32)
        self._ids[list(known)] = list(known.values())

    def encode(self, words: list[str]) -> SpelledWords:
        """The words' character ids."""
        ids, has_own_id = self._look_up(" ".join(["", *words]))
        return SpelledWords(ids[has_own_id].astype(np.int64))

    def shorten(self, word: str, size: int) -> str:
        """The start of a longer word that takes `size` ids, WORD_START included."""
        return word[: self._look_up(word)[1].nonzero()[0][size - 1]]

    def _look_up(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        ids = self._ids.take(np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip")
        # The tokenizer gives a run of unknown characters one id.
        has_own_id = ids != UNKNOWN
        has_own_id[1:] = has_own_id[1:] | has_own_id[:-1]
        has_own_id[:1] = True
        return ids, has_own_id
