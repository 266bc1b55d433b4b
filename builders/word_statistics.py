"""Build the paper preset's word statistics: python -m ecmag.builders.word_statistics DATA_FOLDER"""

import argparse
import gzip
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ecmag.builders.data import DataFolder
from ecmag.builders.word_lists import ALSO_ENGLISH, AMBIGUOUS, ROMANISED
from ecmag.errors import require_extra
from ecmag.preprocessing.paper_lexicon import (
    ELONGATION,
    SHORTEST_TYPO,
    SURELY_ENGLISH,
    VOWELS,
    TypoCorrector,
    english_odds,
    trigrams,
)
from ecmag.preprocessing.preprocessing_files import RESOURCES, WORD_STATISTICS
from ecmag.preprocessing.scripts import LANGUAGES

CREDIT = (
    "CC BY-SA 4.0. English counts are from wordfreq (Robyn Speer, 2022, doi 10.5281/zenodo.7199437; CC BY-SA 4.0), "
    "which credits its own sources. Romanised counts are from the training splits of DravidianCodeMix (Chakravarthi "
    "et al., 2022; CC BY 4.0), kamalaak/youtube_comments on GitHub (MIT), HopeEDI (Chakravarthi, 2020; CC BY 4.0) "
    "and, for Telugu, comments that a language model wrote."
)
BILLION = 10**9  # every count is of uses in a billion words
RAREST_ENGLISH = 150
RARE = 3_000  # below this, English word lists are full of names, foreign words and typos
ROMANISED_WORDS = 15_000
LATIN_WORD = re.compile("[a-z]+")


def count_words(data: DataFolder, language: str) -> Counter[str]:
    """How many training and unlabelled comments hold each word in Latin letters."""
    texts = data.labelled_texts(language) + data.unlabelled(language)[::8]  # so that those don't drown the rest
    counts = Counter(word for text in texts for word in sorted(set(LATIN_WORD.findall(text.lower()))))
    return Counter({word: count for word, count in counts.items() if not ELONGATION.search(word)})


def fit_trigram_odds(english: Iterable[str], romanised: Iterable[str]) -> dict[str, float]:
    """Naive Bayes weights that tell the two kinds of spelling apart."""
    ours, theirs = (Counter(gram for word in words for gram in trigrams(word)) for words in (english, romanised))
    our_total, their_total, smoothing = ours.total(), theirs.total(), 1e-5
    return {
        gram: round(math.log((ours[gram] / our_total + smoothing) / (theirs[gram] / their_total + smoothing)), 1)
        for gram in ours + theirs
    }


def choose_english(listed: Mapping[str, int], odds: Mapping[str, float]) -> dict[str, int]:
    """The dictionary: wordfreq's words, less the rare ones that look romanised or misspelt."""
    corrector = TypoCorrector(listed)

    def is_english(word: str, count: int) -> bool:
        if count >= RARE or word in ALSO_ENGLISH:
            return True
        if count < RAREST_ENGLISH or english_odds(word, odds) < (-1 if count >= RARE / 10 else 2):
            return False
        could_be_typo = count < RARE / 3 and len(word) > SHORTEST_TYPO and english_odds(word, odds) >= SURELY_ENGLISH
        intended = corrector.intended(word) if could_be_typo else None
        return intended is None or listed[intended] < 100 * count

    return {word: count for word, count in listed.items() if is_english(word, count)}


def choose_romanised(
    counts: Counter[str], language: str, english: Mapping[str, int], odds: Mapping[str, float]
) -> dict[str, int]:
    """A language's commonest words that are neither English nor misspelt English."""
    corrector = TypoCorrector(english)

    def is_romanised(word: str, count: int) -> bool:
        if word in english or not VOWELS.search(word):
            return False
        intended = corrector.intended(word) if english_odds(word, odds) >= SURELY_ENGLISH else None
        return count > 1 if intended is None else count > counts[intended]  # "pinneed" is commoner than "pinned"

    words = [word for word, count in counts.most_common() if is_romanised(word, count)][:ROMANISED_WORDS]
    total = counts.total()
    return {word: max(counts[word], 1) * BILLION // total for word in {*words, *ROMANISED, *AMBIGUOUS[language]}}


def pack(counts: Mapping[str, int]) -> dict[int, str]:
    """Words grouped by their count to two figures, which compresses well."""
    groups = defaultdict(list)
    for word in sorted(counts):
        groups[int(float(f"{counts[word]:.2g}"))].append(word)
    return {count: " ".join(words) for count, words in groups.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=DataFolder, help="the data folder")
    data = parser.parse_args().data
    frequencies = require_extra("wordfreq", "rebuild").get_frequency_dict("en")
    listed = {word: round(share * BILLION) for word, share in frequencies.items() if LATIN_WORD.fullmatch(word)}
    comments = {language: count_words(data, language) for language in LANGUAGES}
    odds = fit_trigram_odds(
        (word for word, count in listed.items() if count >= RARE),
        (word for counts in comments.values() for word in counts if word not in listed),
    )
    english = choose_english(listed, odds)
    statistics = {
        "credit": CREDIT,
        "english": pack(english),
        "romanised": {name: pack(choose_romanised(counts, name, english, odds)) for name, counts in comments.items()},
        "ambiguous": {language: sorted(words) for language, words in AMBIGUOUS.items()},
        "trigram_odds": odds,
    }
    content = json.dumps(statistics, sort_keys=True, separators=(",", ":")).encode()
    (RESOURCES / WORD_STATISTICS).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
