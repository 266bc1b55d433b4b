"""The table of comments, spelled and indexed once for every model that trains on it."""

from collections import Counter

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ecmag.inference.words import Alphabet, index_words, spans
from ecmag.ngram_encoder import FIRST_TOKENS, NgramEncoder, lay_out
from ecmag.tables.labels import LABELS
from ecmag.training.calibration import label_priors

MAX_WORDS = 96
MIN_CHARACTER_COUNT = 3


class Corpus:
    """Comments are named by their row numbers."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self.labels = table, table.label.to_numpy()
        self.index = index_words(table.text)
        self.lengths = self.index.counts.clip(max=MAX_WORDS)
        self.vocabulary = self._characters_outside_dev()
        alphabet = Alphabet({token: number for number, token in enumerate(self.vocabulary)})
        self.spelled = alphabet.encode(self.index.words)
        self._words = np.append(-1, self.index.rows)

    def rows(self, sources: list[str] | tuple[str, ...], *splits: str) -> np.ndarray:
        """The comments of these sources and splits."""
        return np.flatnonzero(self.table.source.isin(sources) & self.table.split.isin(splits))

    def priors(self, source: str) -> np.ndarray:
        """Each label's share of a source's training split."""
        return label_priors(self.labels[self.rows([source], "train")], len(LABELS))

    def batches(self, rows: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Shuffled batches of comments of like length."""
        pools = np.array_split(rng.permutation(rows), -(-len(rows) // (100 * size)))
        pools = [pool[self.lengths[pool].argsort(kind="stable")] for pool in pools]
        batches = [pool[start : start + size] for pool in pools for start in range(0, len(pool), size)]
        return [batches[number] for number in rng.permutation(len(batches))]

    def words(self, rows: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """A padded batch of word numbers, with -1 for padding, and its mask."""
        positions, mask = lay_out(torch.from_numpy(self.index.starts[rows]), torch.from_numpy(self.lengths[rows]))
        return self._words[positions.numpy()], mask

    def spell(self, words: np.ndarray) -> Tensor:
        """The character ids of these words, end to end."""
        starts, ends = self.spelled.bounds[words], self.spelled.bounds[words + 1]
        return torch.from_numpy(self.spelled.characters[spans(starts, ends - starts)])

    def encode(self, encoder: NgramEncoder, words: np.ndarray) -> Tensor:
        """The encoder's states for a padded batch of word numbers."""
        distinct, places = np.unique(np.append(-1, words), return_inverse=True)
        vectors, keys = encoder.embed_words(self.spell(distinct[1:]))
        return encoder.arrange(vectors, keys, torch.from_numpy(places[1:].reshape(words.shape)))

    def _characters_outside_dev(self) -> list[str]:
        outside_dev = np.repeat((self.table.split != "dev").to_numpy(), self.index.counts)
        uses = np.bincount(self.index.rows[outside_dev], minlength=len(self.index.words)).clip(max=MIN_CHARACTER_COUNT)
        # A word holds most of its characters twice, once in each spelling.
        counts = Counter("".join(word * count for word, count in zip(self.index.words, uses.tolist(), strict=True)))
        common = sorted(character for character, count in counts.items() if count >= 2 * MIN_CHARACTER_COUNT)
        return list(dict.fromkeys([*FIRST_TOKENS, *common, "<mask>"]))
