"""Builds one language's model file."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ecmag.builders.data import DataFolder
from ecmag.builders.transliteration.alignment import align
from ecmag.builders.transliteration.corpus import count_native_words, count_roman_words, read_word_pairs
from ecmag.builders.transliteration.ngrams import to_steps, train_ngrams
from ecmag.preprocessing.transliteration import Transliterator
from ecmag.preprocessing.transliteration_script import Script
from ecmag.tables import atomic_output

NGRAM_COUNT = 560_000
WORD_COUNT = 150_000
COMMENT_WEIGHT = 4  # a word in a comment counts as this many in the word lists, which are formal
FREQUENCY_WEIGHT = 0.6
COLLOQUIAL_WORD_COUNT = 5000
COLLOQUIAL_WEIGHT = 2
FEWEST_SOUNDS_PER_LETTER = 0.7  # with fewer, letters were skipped to reach some short, common word

LICENCE = (
    "CC BY-SA 4.0. Learned from Dakshina (Roark et al., 2020; CC BY-SA 4.0), Aksharantar (AI4Bharat; CC BY and CC0), "
    "and the comments that ECMAG's small model credits."
)


def train_transliterator(data: DataFolder, language: str, path: Path) -> None:
    """Learn from the word lists, then again with the comments' frequent words as that first model reads them."""
    script = Script(language)
    pairs = read_word_pairs(data, language)
    comment_words = count_native_words(data, language)
    counts = Counter({word: COMMENT_WEIGHT * count for word, count in comment_words.items()})
    counts.update(native for _, native in pairs.elements())
    word_list = _pack_words(counts, script)

    def save(examples: list[tuple[str, str]], target: Path) -> None:
        ngrams = train_ngrams(
            align([(roman, script.to_sounds(native)) for roman, native in examples]), size=NGRAM_COUNT
        )
        with atomic_output(target) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, language=language, licence=LICENCE, **ngrams, **word_list)

    with TemporaryDirectory() as folder:
        draft = Path(folder, "draft.npz")
        save(list(pairs), draft)
        # The lists hold no slang, so only a wide beam finds a slang word's spelling among the comments' own.
        transliterate = Transliterator(draft, beam_size=60, beam_nats=12).transliterate_word
    frequent = count_roman_words(data, language).most_common(COLLOQUIAL_WORD_COUNT)
    colloquial = [
        (roman, native)
        for roman, _ in frequent
        if (native := transliterate(roman)) in comment_words
        and len(script.to_sounds(native)) >= FEWEST_SOUNDS_PER_LETTER * len(roman)
    ]
    save([*pairs, *colloquial * COLLOQUIAL_WEIGHT], path)


def _pack_words(counts: Counter[str], script: Script) -> dict[str, np.ndarray]:
    by_sounds = {script.to_sounds(word): count for word, count in reversed(counts.most_common(WORD_COUNT))}
    words = sorted(by_sounds)
    return {
        "words": np.frombuffer(script.pack(words), np.uint8),
        "word_bonuses": to_steps(FREQUENCY_WEIGHT * np.log([by_sounds[word] for word in words])),
    }
