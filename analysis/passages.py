"""The part of a comment that concerns a name: "Vijay mass" in "Vijay mass, Ajith waste"."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ecmag.analysis.clauses import Token, read_tokens, split_clauses
from ecmag.analysis.lexicon import TOKEN, Word, is_than, read_word
from ecmag.analysis.outlines import outlines_of
from ecmag.analysis.sounds import sound_of
from ecmag.analysis.spellings import is_form_of
from ecmag.errors import ECMAGError
from ecmag.preprocessing.repair import repair
from ecmag.preprocessing.romanisation import romanise

MOST_NAMES = 20
UNSURE_SOUNDS = re.compile("[^KSTPRL]+")


class Passage(NamedTuple):
    """What is said of a name. Where it is what something else is compared with, the opinion is the other way round."""

    text: str
    is_compared_with: bool
    is_one_clause_of_several: bool


class Names:
    """Finds some names in comments. Each is one word or several, with any other names for it after commas."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names = list(dict.fromkeys(names))
        self.phrases = [
            (number, list(map(_as_word, TOKEN.findall(alias))))
            for number, name in enumerate(names)
            for alias in name.split(",")
        ]
        if len(names) > MOST_NAMES or not all(phrase for _, phrase in self.phrases):
            raise ECMAGError(f"Expected 1 to {MOST_NAMES} names to look for, none of them empty, got {names!r:.80}.")
        self._words = {word for _, phrase in self.phrases for word in phrase}
        self._first_sounds = {
            _first_sound(typed[:2]) for name in names for typed in TOKEN.findall(name) if typed != ","
        }
        keys = (key for word in self._words for key in (word.sound.removesuffix("S"), *outlines_of(word)))
        self._starts = tuple({_consonants(key)[:3] for key in keys})
        self._forms = lru_cache(maxsize=1 << 18)(self._forms_of)

    def passages(self, comment: str) -> dict[int, Passage]:
        """For each name that a comment holds, by number, the passage about it."""
        text = repair(comment)
        if not any(map(self._forms, TOKEN.findall(text))):
            return {}
        found = list(TOKEN.finditer(text))
        mentions = self._mentions([match[0] for match in found])
        clauses, passages = split_clauses(read_tokens(found, mentions)), {}
        for name in sorted(set(mentions.values())):
            own = [clause for clause in clauses if any(token.name == name for token in clause)]
            said = (text[clause[0].start : clause[-1].start + len(clause[-1].typed)] for clause in own)
            passages[name] = Passage(" ".join(said), _is_compared_with(own[0], name), len(own) == 1 < len(clauses))
        return passages

    def _forms_of(self, typed: str) -> frozenset[Word]:
        # Making a word out is slow, and nearly all can be passed over by their first sound, or else their consonants.
        if _first_sound(typed[:2]) not in self._first_sounds:
            return frozenset()
        if not _consonants(sound_of(romanise(typed.lower()))).startswith(self._starts):
            return frozenset()
        word = _as_word(typed)
        return frozenset(name for name in self._words if word == name or (word.sound and is_form_of(word, name)))

    def _mentions(self, typed: Sequence[str]) -> dict[int, int]:
        """The name that each token is part of, by the token's place."""
        forms = list(map(self._forms, typed))
        mentions: dict[int, int] = {}
        for number, phrase in self.phrases:
            for start in range(len(forms) - len(phrase) + 1):
                if all(word in forms[start + step] for step, word in enumerate(phrase)):
                    mentions |= dict.fromkeys(range(start, start + len(phrase)), number)
        return mentions


@lru_cache(maxsize=1 << 14)
def _first_sound(start: str) -> str:
    """A consonant, or nothing for a vowel or a sign."""
    return read_word(start).sound[:1].strip("AEIOUY")


def _consonants(sound: str) -> str:
    """Those that every spelling of a word has."""
    return UNSURE_SOUNDS.sub("", sound)


def _as_word(typed: str) -> Word:
    """A number, a handle or an emoji can be part of a name too, exactly as it is."""
    word = read_word(typed)
    return word if word.sound else word._replace(spelling=typed.lower())


def _is_compared_with(clause: Sequence[Token], name: int) -> bool:
    """English puts its "than" before the name. The other languages put it after, or join it on."""
    places = [place for place, token in enumerate(clause) if token.name == name]
    before = [token.word for token in clause[: places[0]] if token.word.spelling != "the"][-1:]
    after = [token.word for token in clause[places[-1] : places[-1] + 3]]
    return any(word.spelling == "than" for word in before) or any(
        is_than(word) and word.spelling != "than" for word in after
    )
