"""A looser key than a word's sound, by which a borrowed word meets its English spelling: "camera" and "ക്യാമറ"."""

import re

from ecmag.analysis.lexicon import Word
from ecmag.analysis.sounds import sound_of

# English as it is said, which is how the native scripts write it.
AS_SAID = [
    (re.compile(spelt), said)
    for spelt, said in {
        "[st]ion": "shan",
        "ture": "char",
        "(?<=t)re$": "er",
        "a[iy]|(?<=[^aeiou])a(?=[^aeiou]es?$)": "e",
        "igh|(?<=[^aeiou])i(?=[^aeiou]es?$)": "ai",
        "ou(?=[nst])": "au",
        "(?<=.)d?g(?=e|ing)": "j",
        "c(?=[eiy])": "s",
        "(?<![aeioq])u(?=[^aeiou]{2}|[^aeiou]$)": "a",
        "ea|ie$|ey$": "i",
        "(?<=[aeo])w(?![aeiou])": "u",
        "([aeiou].*[^aeiou])e(?=s?$)": r"\1",
    }.items()
]
# Tamil parts two consonants with a vowel ("flash" is "pilaash"), and two vowels with a consonant ("sound" is "savund").
PADDING = re.compile("(?<=^[KPST])[IU](?=[LR][AEIOU])|(?<=A)V(?=U)|(?<=.)H|Y")
PLURAL = re.compile("(?<=...[^sui])s$")
NASAL = re.compile("M(?=[KSTP])")
VOWELS = re.compile("A[IU]|[AEIOU]")
# The more consonants two words share, the less their first vowels need agree.
FIRST_VOWELS = {
    2: {"A": "a", "E": "e", "I": "i", "AI": "y", "AU": "w", "O": "o", "U": "u"},
    3: {"A": "a", "E": "a", "I": "i", "AI": "i", "AU": "w", "O": "o", "U": "o"},
    4: {"A": "a", "E": "a", "I": "a", "AI": "a", "AU": "a", "O": "o", "U": "o"},
}
LAST_VOWELS = {"A": "a", "E": "e", "I": "i", "AI": "e", "O": "o"}


def outline(sound: str) -> str:
    """A word's consonants in capitals, with a rough first and last vowel."""
    plain = NASAL.sub("N", PADDING.sub("", sound))
    consonants, vowels = VOWELS.sub("", plain), VOWELS.findall(plain)
    if len(consonants) < 2 or not vowels:
        return sound.lower()
    first = FIRST_VOWELS.get(len(consonants), {}).get(vowels[0], "")
    last = LAST_VOWELS.get(vowels[-1], "") if plain.endswith(vowels[-1]) else ""
    return f"{'^' if plain.startswith(vowels[0]) else ''}{consonants}{first}-{last}"


def outlines_of(word: Word) -> list[str]:
    """The outline of a word as it is said, and if it may be an English plural, its singular's too."""
    if not word.is_english:
        return [outline(word.sound)]
    return [english_outline(spelling) for spelling in dict.fromkeys([word.spelling, PLURAL.sub("", word.spelling)])]


def english_outline(spelling: str) -> str:
    """The outline of a spelling that is read as English."""
    for pattern, said in AS_SAID:
        spelling = pattern.sub(said, spelling)
    return outline(sound_of(spelling))


def count_consonants(outline: str) -> int:
    """How telling an outline is."""
    return sum(map(str.isupper, outline))
