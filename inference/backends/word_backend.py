"""The fast way to run a model with the n-gram encoder."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise

import numpy as np

from ecmag.batching import batches_by_length
from ecmag.checkpoints.spelling import Spelling
from ecmag.inference.backends.jobs import Jobs, ThreadedJobs
from ecmag.inference.backends.outputs import Outputs, in_order
from ecmag.inference.backends.word_table import Network, WordTable
from ecmag.inference.words import Alphabet, WordIndex, running_totals

# Sized so that a batch's arrays stay in the processor's cache.
WORDS_A_BATCH = 4096
# The network reads one part of the comments while the next is spelled, and is never more than a few parts behind.
CHARACTERS_A_PART, PARTS_IN_HAND = 400_000, 3
# Below this, starting threads costs more than they save.
CHARACTERS_FOR_THREADS = 4000
# The table starts afresh once it remembers this much text: the distinct words of 130,000 comments, in about 130 MB.
CHARACTERS_REMEMBERED = 2_000_000
# A comment of more chunks than this, which is rare, is measured so many at a time before its words are kept.
CHUNKS_A_STEP = 1000


class WordBackend:
    """Spells, hashes and embeds each distinct word once, and leaves the tokenizer out."""

    explained_at_once = 2048

    def __init__(self, network: Network, spelling: Spelling) -> None:
        self.network, self.speller, self.limit = network, spelling.speller, spelling.limit
        self.alphabet = Alphabet(spelling.vocabulary)
        # A call takes the table and gives it back, so no other thread sees it half filled, and an error discards it.
        self._idle_table: deque[WordTable] = deque(maxlen=1)

    def __call__(self, texts: list[str]) -> Outputs:
        table = self._take_table()
        if sum(map(len, texts)) < CHARACTERS_FOR_THREADS:
            arrays = self._start(texts, table, Jobs())()
        else:
            arrays, table = self._score_in_parts(texts, table)
        self._idle_table.append(table)
        return Outputs(*arrays)

    def preprocess(self, texts: list[str]) -> list[str]:
        table = self._take_table()
        index = table.lexicon.index(texts)[0]
        words = list(map(index.words.__getitem__, index.rows.tolist()))
        self._idle_table.append(table)
        return [" ".join(words[start:end]) for start, end in pairwise([0, *index.counts.cumsum().tolist()])]

    def encode(self, text: str) -> list[int]:
        return self._ids(self._head(self.speller.repair(text).split()))[: self.limit].tolist()

    def _ids(self, chunks: list[str]) -> np.ndarray:
        return self.alphabet.encode(self.speller.spell_chunks(chunks).split()).characters

    def _head(self, chunks: list[str]) -> list[str]:
        """A comment's first chunks, once they hold more ids than the model reads, so that the rest cost nothing."""
        count = 0
        for end in range(CHUNKS_A_STEP, len(chunks), CHUNKS_A_STEP):
            count += len(self._ids(chunks[end - CHUNKS_A_STEP : end]))
            if count > self.limit:
                return chunks[:end]
        return chunks

    def _take_table(self) -> WordTable:
        try:
            table = self._idle_table.pop()
        except IndexError:
            return self._new_table()
        return self._unless_full(table)

    def _unless_full(self, table: WordTable) -> WordTable:
        return self._new_table() if table.lexicon.size > CHARACTERS_REMEMBERED else table

    def _new_table(self) -> WordTable:
        return WordTable(self.network, self.speller, self.alphabet)

    def _score_in_parts(self, texts: list[str], table: WordTable) -> tuple[list[np.ndarray], WordTable]:
        """The comments' outputs, and the table as it is afterwards. A part of like lengths makes few, full batches."""
        parts = list(batches_by_length(np.fromiter(map(len, texts), np.int64, len(texts)), CHARACTERS_A_PART))
        started, finished = deque[Callable[[], list[np.ndarray]]](), []
        with closing(ThreadedJobs(self.network.threads)) as jobs:
            for part in parts:
                table = self._unless_full(table)
                started.append(self._start([texts[index] for index in part.tolist()], table, jobs))
                if len(started) > PARTS_IN_HAND:
                    finished.append(started.popleft()())
            finished += [finish() for finish in started]
        return in_order(finished, parts), table

    def _start(self, texts: list[str], table: WordTable, jobs: Jobs) -> Callable[[], list[np.ndarray]]:
        """Spell comments and hand them to the network. Returns a function that waits for their outputs."""
        index, cut_short = table.lexicon.index(texts, self._head)
        table.catch_up(jobs)
        has_words = _totals(table.lettered, index) > 0
        cut = _totals(table.sizes, index) > self.limit
        for comment in cut.nonzero()[0].tolist():
            self._truncate(comment, index, table)
        table.catch_up(jobs)
        cut[cut_short] = True
        shares = jobs.shares(list(batches_by_length(index.counts, WORDS_A_BATCH, same_length=True)))
        results = [jobs.read(table.reader([_rows(index, batch) for batch in share])) for share in shares]
        batches = [batch for share in shares for batch in share]
        return lambda: [has_words, cut, *in_order([result() for result in results], batches)]

    def _truncate(self, comment: int, index: WordIndex, table: WordTable) -> None:
        """Cut a comment after `limit` ids, as the tokenizer does. What is left of a word that is cut is a new word."""
        rows = index.rows[index.starts[comment] :][: index.counts[comment]]
        ends = table.sizes[rows].cumsum()
        last = ends.searchsorted(self.limit)
        index.counts[comment] = last + 1
        if excess := ends[last] - self.limit:
            stump = self.alphabet.shorten(index.words[rows[last]], table.sizes[rows[last]] - excess)
            rows[last] = table.lexicon.add(stump)


def _totals(values: np.ndarray, index: WordIndex) -> np.ndarray:
    """The sum of a value over each comment's words."""
    running = running_totals(values[index.rows])
    return running[index.starts + index.counts] - running[index.starts]


def _rows(index: WordIndex, batch: np.ndarray) -> np.ndarray:
    """The words of comments of one length. An empty comment is one place of padding."""
    length = index.counts[batch[0]]
    return index.rows[index.starts[batch, None] + np.arange(length)] if length else np.zeros((len(batch), 1), np.int64)
