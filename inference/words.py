"""Many comments as rows of one list of distinct words, so that a word's work is done once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count, filterfalse, islice
from typing import NamedTuple

import numpy as np

from ecmag.checkpoint_format import UNKNOWN, WORD_START
from ecmag.preprocessing.phonetic import MAX_CHUNK_LENGTH, Speller, is_cut_short

# Rows are kept as the bytes of 64-bit integers, since joining bytes is far faster than joining lists.
ROW_BYTES = 8
# No run of rows holds these bytes: a row's last byte is always 0.
CHUNK_END = b"\xff" * ROW_BYTES
# How many comments' pieces `index_words` holds at a time.
COMMENTS_A_STEP = 4096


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
        self.words: list[str] = []
        # The characters of the chunks that it remembers.
        self.size = 0
        self._rows_of_chunk: dict[str, bytes] = {}
        self._row_of_word = {"\n": CHUNK_END}

    def index(self, texts: list[str]) -> tuple[WordIndex, list[int]]:
        """The comments' words, and which comments hold a chunk that is too long to be spelled whole."""
        repaired = list(map(self.speller.repair, texts))
        comments = list(map(str.split, repaired))
        if unseen := dict.fromkeys(filterfalse(self._rows_of_chunk.__contains__, chain.from_iterable(comments))):
            self._learn(list(unseen))
        look_up = self._rows_of_chunk.__getitem__
        packed = [b"".join(map(look_up, chunks)) for chunks in comments]
        counts = np.fromiter(map(len, packed), np.int64, len(packed)) // ROW_BYTES
        rows = np.frombuffer(bytearray().join(packed), "<i8")
        cut = [at for at, text in enumerate(repaired) if len(text) > MAX_CHUNK_LENGTH and is_cut_short(comments[at])]
        return WordIndex(self.words, rows, counts.cumsum() - counts, counts), cut

    def add(self, spelled: str) -> int:
        """The new row of a word that no chunk spells."""
        self.words.append(spelled)
        self.size += len(spelled) + 1
        return len(self.words) - 1

    def _learn(self, chunks: list[str]) -> None:
        words = self.speller.split_chunks(chunks)
        if unseen := list(dict.fromkeys(filterfalse(self._row_of_word.__contains__, words))):
            rows = np.arange(len(self.words), len(self.words) + len(unseen), dtype="<i8")
            self._row_of_word.update(zip(unseen, rows.view(f"V{ROW_BYTES}").tolist(), strict=True))
            self.words += self.speller.spell_words(unseen)
        packed = b"".join(map(self._row_of_word.__getitem__, words))
        self._rows_of_chunk.update(zip(chunks, packed.split(CHUNK_END), strict=True))
        self.size += sum(map(len, chunks))


def index_words(texts: Iterable[str], speller: Speller) -> WordIndex:
    """Any number of comments, with each distinct spelling listed once."""
    lexicon, remaining = Lexicon(speller), iter(texts)
    steps = [lexicon.index([])[0]]
    while step := list(islice(remaining, COMMENTS_A_STEP)):
        steps.append(lexicon.index(step)[0])
    numbers: dict[str, int] = defaultdict(count().__next__)
    merged = np.fromiter(map(numbers.__getitem__, lexicon.words), np.int64)
    rows, counts = np.concatenate([step.rows for step in steps]), np.concatenate([step.counts for step in steps])
    return WordIndex(list(numbers), merged[rows], counts.cumsum() - counts, counts)


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts`, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)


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
