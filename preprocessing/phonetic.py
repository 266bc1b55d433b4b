"""The phonetic preset: each word in Latin letters, then as it sounds, so that scripts and spellings meet.

"Nallaaa" becomes `nallaa·NALA` and "நல்ல" becomes `nallaஅNALA`. The mark between the halves names the script.
"""

import re
import unicodedata

# No real word is longer, and Unicode normalisation is quadratic in a run of combining marks.
MAX_CHUNK_LENGTH = 256

# The three scripts share one layout, so a letter is its offset in the script's block.
SCRIPT_BLOCKS = (0x0B80, 0x0C80, 0x0D00)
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
NATIVE = {block + offset: latin for block in SCRIPT_BLOCKS for offset, latin in BY_OFFSET.items()} | MALAYALAM_CHILLUS
LATIN = [NATIVE.get(point, chr(point)) for point in range(0x0D80)]  # A list translates faster than a dict.
# Pairs of letters that are not said as they are written.
CLUSTERS = {"ன்ற": "ndra", "ற்ற": "tra", "ங்க": "nga", "ஞ்ச": "nja", "റ്റ": "tta", "ന്റ": "nta", "ങ്ങ": "nga", "ഞ്ഞ": "nja"}
CLUSTERS |= {"ങ്ക": "nka", "ഞ്ച": "ncha", "ಂತ": "ntha", "ಂದ": "ndha", "ಂಡ": "nda", "ಂಗ": "nga", "ಂಟ": "nta"}
SCRIPT_MARKS = {chr(block + offset): chr(block + 0x05) for block in SCRIPT_BLOCKS for offset in range(0x80)}
LATIN_MARK = "·"

ALIKE = bytes.maketrans(b"gdbjcwfzqx123456789", b"ktpssvpskk000000000")

# Controls, apostrophes, joiners, variation selectors, skin tones, broken text and the tokenizer's own word mark.
SILENT = re.compile(
    "[\x00-\x08\x0e-\x1b'’\u200b-\u200f\u2581\ud800-\udfff\ufe0e\ufe0f\ufeff\ufffd\U0001f3fb-\U0001f3ff]"
)
LINK = re.compile(r"https?://\S+|www\.\S+")
HANDLE = re.compile(r"@[\w.-]+")
STRETCH = re.compile(r"(.)\1\1+")
DOUBLE = re.compile(r"(\S)(?=\1)")
ASPIRATE = re.compile(r"h(?<=[bcdgjkpst]h)h*")
# Letters and digits, Indic signs among them; a symbol with its double; or the break between two chunks.
WORD = re.compile(r"([\w\u0900-\u0dff]+|(\S)\2?|\n)")


def spell_phonetically(text: str) -> str:
    """The text's words, symbols and emoji, each spelled both ways, with a space between them."""
    return " ".join(spell_chunks(text.split()).split())


def spell_chunks(chunks: list[str]) -> str:
    """Spell pieces of text that hold no white space, all in one pass. Each gives one line of the result."""
    text = unicodedata.normalize("NFKC", "\n".join([chunk[:MAX_CHUNK_LENGTH] for chunk in chunks])).lower()
    text = HANDLE.sub("@user", LINK.sub(" url ", SILENT.sub("", text)))
    words = [word for word, _ in WORD.findall(STRETCH.sub(r"\1\1", text))]
    latin = romanise(" ".join(words))
    return " ".join(
        [
            word if word == "\n" else f"{spelling}{SCRIPT_MARKS.get(word[0], LATIN_MARK)}{sound}"
            for word, spelling, sound in zip(words, latin.split(" "), _fold(latin).split(" "), strict=False)
        ]
    )


def romanise(text: str) -> str:
    """Write Tamil, Malayalam and Kannada letters in Latin ones, much as commenters do."""
    for cluster, latin in CLUSTERS.items():
        text = text.replace(cluster, latin)
    return text.translate(LATIN).replace("a" + ERASE, "").replace(ERASE, "")


def _fold(latin: str) -> str:
    """Drop what people spell in many ways: vowel length, voicing, aspiration and doubled letters."""
    plain = ASPIRATE.sub("", latin.replace("zh", "l").replace("ee", "i").replace("oo", "u"))
    return DOUBLE.sub("", plain.encode().translate(ALIKE).upper().decode())
