"""Section 4 of the paper: a noisy comment in, English and native-script words out."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from .paper_lexicon import LONGEST_WORD, Lexicon
from .paper_scanner import scan
from .paper_tokens import Piece, TokenCleaner
from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import WORD_STATISTICS, answers_name, transliterator_name
from .transliteration import Transliterator

CACHE_SIZE = 2**16
HINDI_WORD = regex.compile(
    r"\b(?:aap|accha|aur|bahut|bhi|bohot|gaya|hai|hain|ho|hoga|hum|ka|ke|ki|ko|koi|kuch|kya|liye|mein|mujhe|nahi"
    r"|nahin|nhi|raha|rahi|sab|se|toh|wala|wale|yeh)\b"
)

Spaced = tuple[str, Piece]  # a piece, after the space that was typed before it, if any


class PaperPreprocessor:
    """Runs the steps that `config` switches on, with the contents of their `files`."""

    def __init__(self, config: PreprocessingConfig, files: dict[str, bytes]) -> None:
        self._config, self._files = config, files
        self._lexicon = Lexicon(files[WORD_STATISTICS], config.language)
        self._clean = TokenCleaner(config, self._lexicon).clean
        self._clean_cached = lru_cache(CACHE_SIZE)(self._clean)
        self._answers = json.loads(files.get(answers_name(config.language), "{}"))
        own_script = rf"\p{{{config.language}}}" if config.language else ""
        self._foreign_letter = regex.compile(rf"[^\P{{L}}\p{{Latin}}\p{{Common}}{own_script}]")

    def __reduce__(self) -> tuple[type, tuple[PreprocessingConfig, dict[str, bytes]]]:
        # Caches stay behind, so use does not change the fingerprint that `datasets` takes.
        return type(self), (self._config, self._files)

    def __call__(self, text: str) -> str:
        pieces = self._pieces(text)
        romanised = self._romanised_words(text, pieces)
        parts = []
        for (space, piece), (_, following) in pairwise([*pieces, ("", Piece(""))]):
            written = (self._transliterate(piece.word) if piece.word in romanised else piece.text) + piece.ending
            parts.append(f" {written} " if piece.apart else space + written)
            # A tag costs three to five of the model's tokens, so neighbours share one.
            parts += [f" <{tag}> " for tag in piece.tags if tag not in following.tags]
        return " ".join("".join(parts).split())

    def romanised_words(self, text: str) -> set[str]:
        """The words of a comment that get transliterated."""
        return self._romanised_words(text, self._pieces(text))

    def _pieces(self, text: str) -> list[Spaced]:
        pieces = []
        for kind, token, space in scan(text):
            clean = self._clean_cached if len(token) <= LONGEST_WORD else self._clean
            for piece in clean(kind, token):
                pieces.append((space, piece))
                space = ""
        return list(self._collapse_repeats(pieces)) if self._config.annotation else pieces

    @staticmethod
    def _collapse_repeats(pieces: list[Spaced]) -> Iterator[Spaced]:
        for piece, group in groupby(pieces, key=lambda spaced: spaced[1]):
            run = list(group)
            if len(run) >= piece.repeats:
                run = [(run[0][0], piece._replace(tags=tuple(dict.fromkeys((*piece.tags, "repeated")))))]
            yield from run

    def _romanised_words(self, text: str, pieces: list[Spaced]) -> set[str]:
        if not self._config.transliteration or (self._config.other_language_check and self._is_foreign(text)):
            return set()
        words = {piece.word for _, piece in pieces if piece.word}
        # "than" is Tamil beside Tamil words, and English among English ones.
        return set() if self._config.dictionary_check and words <= self._lexicon.ambiguous else words

    def _is_foreign(self, text: str) -> bool:
        if len(set(HINDI_WORD.findall(text.lower()))) >= 2:
            return True
        return not text.isascii() and 2 * len(self._foreign_letter.findall(text)) > sum(map(str.isalpha, text))

    def _transliterate(self, word: str) -> str:
        return self._answers.get(word) or self._transliterator.transliterate_word(word)

    @cached_property
    def _transliterator(self) -> Transliterator:
        # The checkpoint that the file came from may have been moved or overwritten since.
        with TemporaryDirectory() as folder:
            path = Path(folder, transliterator_name(self._config.language))
            path.write_bytes(self._files[path.name])
            return Transliterator(path)
