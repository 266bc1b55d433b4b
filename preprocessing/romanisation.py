"""The native scripts in Latin letters, by rule, much as commenters type them."""

from collections.abc import Iterable, Mapping

from .scripts import BLOCK_SIZE, FIRST_CODE_POINTS, LANGUAGES

VOWELS = "a aa i ii u uu ru lu e e e ai o o o au"
CONSONANTS = "k kh g gh ng ch chh j jh nj t th d dh n th th dh dh n n p ph b bh m y r r l l zh v sh sh s h"
VOWEL_SIGNS = "aa i ii u uu ru ru e e e ai o o o au"
ERASE = "\b"  # A vowel sign or a virama erases the consonant's own "a".
BY_OFFSET = {
    0x02: "m",
    0x03: "h",
    **dict(enumerate(VOWELS.split(), 0x05)),
    **{offset: consonant + "a" for offset, consonant in enumerate(CONSONANTS.split(), 0x15)},
    **{offset: ERASE + vowel for offset, vowel in enumerate(VOWEL_SIGNS.split(), 0x3E)},
    0x4D: ERASE,
    0x57: ERASE + "au",
}
MALAYALAM_CHILLUS = dict(enumerate("nnrllk", 0x0D7A))

# Letters that are not said as they are written, in every version of the preprocessing and from version 2.
CLUSTERS = {"ன்ற": "ndra", "ற்ற": "tra", "ங்க": "nga", "ஞ்ச": "nja", "റ്റ": "tta", "ന്റ": "nta", "ങ്ങ": "nga", "ഞ്ഞ": "nja"}
CLUSTERS |= {"ങ്ക": "nka", "ഞ്ച": "ncha", "ಂತ": "ntha", "ಂದ": "ndha", "ಂಡ": "nda", "ಂಗ": "nga", "ಂಟ": "nta"}
LATER_CLUSTERS = {"ஃப": "fa", "ಂಕ": "nka", "ಂಚ": "ncha", "ಂಜ": "nja", "ంత": "ntha", "ంద": "ndha", "ండ": "nda"}
LATER_CLUSTERS |= {"ంగ": "nga", "ంట": "nta", "ంక": "nka", "ంచ": "ncha", "ంజ": "nja"}


class Romaniser:
    """Romanises the scripts of some languages, and leaves all else as it is."""

    def __init__(self, languages: Iterable[str], clusters: Mapping[str, str]) -> None:
        starts = [FIRST_CODE_POINTS[language] for language in languages]
        native = {start + offset: latin for start in starts for offset, latin in BY_OFFSET.items()} | MALAYALAM_CHILLUS
        # A list translates faster than a dict.
        self._latin = [native.get(point, chr(point)) for point in range(max(starts) + BLOCK_SIZE)]
        self._clusters = clusters

    def __call__(self, text: str) -> str:
        for cluster, latin in self._clusters.items():
            if cluster[0] in text:  # far quicker than looking for the whole, and most texts lack most scripts
                text = text.replace(cluster, latin)
        return text.translate(self._latin).replace("a" + ERASE, "").replace(ERASE, "")


romanise = Romaniser(LANGUAGES, CLUSTERS | LATER_CLUSTERS)
