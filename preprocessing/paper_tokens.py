"""The paper's steps that need one token alone."""

import re
import unicodedata
from typing import NamedTuple

import regex

from .paper_dependencies import SpellCorrector, demojize
from .paper_lexicon import ELONGATION, LONGEST_WORD, Lexicon
from .paper_scanner import ENTITIES
from .preprocessing_config import PreprocessingConfig

LATIN_WORD = re.compile("([A-Za-z]+)(['’][A-Za-z]+)?")
HASHTAG_PART = regex.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\dA-Za-z_]+")
EMOJI_STYLE = regex.compile(r"[\p{Emoji_Modifier}\ufe0e\ufe0f]")
EMOJI_NAME_GLUE = re.compile("[_\u200d]")


class Piece(NamedTuple):
    """A cleaned token."""

    text: str
    tags: tuple[str, ...] = ()
    word: str = ""  # the text in lower case, if it is in Latin letters and not English
    ending: str = ""  # such as 's
    apart: bool = False  # needs a space on both sides
    repeats: int = 3  # how many in a row are a repetition: saying a word twice is grammar in these languages


class TokenCleaner:
    """Lower-cases, normalises, annotates, segments and corrects."""

    def __init__(self, config: PreprocessingConfig, lexicon: Lexicon) -> None:
        self._config, self._lexicon = config, lexicon

    def clean(self, kind: str, token: str) -> tuple[Piece, ...]:
        """What a token of the scanner becomes."""
        config = self._config
        if kind == "word":
            return (self._word(token),)
        if kind == "emoji" and config.emoji_to_words:
            name = demojize(EMOJI_STYLE.sub("", token) or token, delimiters=(" ", " "))
            return (Piece(self._cased(EMOJI_NAME_GLUE.sub(" ", name)), apart=True, repeats=2),)
        if kind in ENTITIES and config.normalisation:
            return (Piece(f"<{kind}>", apart=True),)
        if kind == "hashtag" and config.hashtag_segmentation:
            pieces = map(self._word, self._split_hashtag(token))
            return tuple(piece._replace(tags=self._tags(kind), apart=True) for piece in pieces)
        if kind == "emphasis":
            piece = self._word(token.strip("*"))
            if config.annotation:
                return (piece._replace(tags=(*piece.tags, kind)),)
            return (Piece("*"), piece, Piece("*"))
        if kind == "repeated" and config.annotation:
            token = "".join(sorted(set(token), reverse=True))
        return (Piece(self._cased(token), self._tags(kind) if kind in ("hashtag", "censored", "repeated") else ()),)

    def _word(self, token: str) -> Piece:
        config, lexicon = self._config, self._lexicon
        if config.normalisation and len(token) <= LONGEST_WORD:
            plain = unicodedata.normalize("NFKC", token)  # bold and italic letters are characters of their own
            token = plain if plain.isascii() else token
        match = LATIN_WORD.fullmatch(token)
        if not match:
            return Piece(self._cased(token))
        text, ending = match[1], self._cased(match[2] or "")
        tags = self._tags("allcaps") if len(text) > 2 and text.isupper() else ()
        if config.annotation and ELONGATION.search(text):
            text, tags = lexicon.shorten(text), (*tags, "elongated")
        if ending[1:].lower() == "t":  # "didn" is no word, but "didn't" is English
            return Piece(self._cased(text), tags, ending=ending)
        word = text.lower()
        if config.spell_correction and (corrected := lexicon.correct(word)) != word:
            word, text = corrected, SpellCorrector.case_of(text)(corrected)
        is_english = config.dictionary_check and lexicon.is_english(word)
        return Piece(self._cased(text), tags, "" if is_english else word, ending)

    def _split_hashtag(self, hashtag: str) -> list[str]:
        words = []
        for part in HASHTAG_PART.findall(hashtag[1:]):
            start = 0
            for word in self._lexicon.segment(part.lower()) if part.isascii() else [part]:
                words.append(part[start : start + len(word)])
                start += len(word)
        return words

    def _cased(self, text: str) -> str:
        return text.lower() if self._config.lowercase else text

    def _tags(self, tag: str) -> tuple[str, ...]:
        return (tag,) if self._config.annotation else ()
