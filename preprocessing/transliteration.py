"""Latin letters to the native script, offline.

An n-gram model proposes spellings, and a list of native words chooses among them.
"""

from bisect import bisect_left
from functools import lru_cache, partial
from os.path import commonprefix
from pathlib import Path

import numpy as np

from .transliteration_ngrams import CACHE_SIZE, NgramModel
from .transliteration_script import Script

LONGEST_WORD = 48  # anything longer is read in pieces, which keeps the time linear

# In the n-gram model's units, for each sound of a spelling:
SOUND_BONUS = 4  # so that skipping letters is no cheap way to a short, frequent word
STEM_BONUS = 6  # more, while it runs as a known word does

NGRAM_ARRAYS = ("tokens", "last_tokens", "child_counts", "costs", "backoff_costs")


def resource_path(language: str) -> Path:
    """The bundled model file of a language."""
    return Path(__file__).parent / "resources" / f"transliteration-{language}.npz"


class Transliterator:
    """Writes romanised words in the script of the model file at `path`. A wider beam is slower."""

    def __init__(self, path: str | Path, *, beam_size: int = 8, beam_nats: int = 6) -> None:
        self.path = Path(path)
        self._beam = {"beam_size": beam_size, "beam_nats": beam_nats}
        with np.load(self.path) as arrays:
            self._script = Script(str(arrays["language"]))
            self._ngrams = NgramModel(**{name: arrays[name] for name in NGRAM_ARRAYS})
            self._words = self._script.unpack(arrays["words"].tobytes())
            self._word_bonuses = arrays["word_bonuses"].data
        self._best_sounds = lru_cache(CACHE_SIZE)(self._find_best_sounds)

    def __reduce__(self) -> tuple[partial, tuple[()]]:
        return partial(type(self), self.path, **self._beam), ()

    def transliterate_word(self, word: str) -> str:
        """The likeliest native spelling of a word of the letters a to z."""
        pieces = (word[start : start + LONGEST_WORD] for start in range(0, len(word), LONGEST_WORD))
        return self._script.from_sounds("".join(map(self._best_sounds, pieces)))

    def _find_best_sounds(self, word: str) -> str:
        costs = self._ngrams.search(word, **self._beam)
        return min(costs, key=lambda sounds: costs[sounds] - self._familiarity(sounds), default=word)

    def _familiarity(self, sounds: str) -> int:
        """What a spelling gains by starting as a known word does, and by being a frequent one."""
        at = bisect_left(self._words, sounds, 1, len(self._words) - 1)
        stem = max(len(commonprefix((sounds, known))) for known in self._words[at - 1 : at + 1])  # noqa: RUF071
        frequency_bonus = self._word_bonuses[at] if self._words[at] == sounds else 0
        return SOUND_BONUS * len(sounds) + STEM_BONUS * stem + frequency_bonus
