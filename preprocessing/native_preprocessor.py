"""The native preset: plain words in each comment's own script, which is what a pretrained encoder knows best."""

import re
import unicodedata
from functools import cache

from .native_language import LanguageGuesser
from .paper_preprocessor import PaperPreprocessor
from .phonetic import LINK, MAX_CHUNK_LENGTH, Speller
from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import LANGUAGE_WEIGHTS
from .repair import repair, standardise
from .signs import ratings_in_words, unify_signs

# Numbers carry meaning, English spelling correction costs more than it gives, and the guesser knows Hindi.
SKIPPED_STEPS = dict.fromkeys(("normalisation", "spell_correction", "other_language_check"), False)
TAG = re.compile("<(?:allcaps|censored|elongated|emphasis|hashtag|repeated)>")


class NativePreprocessor:
    """The paper's preset without its tags, in the language of each comment."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self._files, self._guess_language = files, LanguageGuesser(files[LANGUAGE_WEIGHTS])
        self._paper = cache(self._paper_preset)

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return type(self), (self._files,)

    def __call__(self, text: str) -> str:
        text = _plain(text)
        return " ".join(TAG.sub("", self._paper(self._guess_language(text))(text)).split())

    def _paper_preset(self, language: str | None) -> PaperPreprocessor:
        config = PreprocessingConfig(preset="paper", language=language, transliteration=bool(language), **SKIPPED_STEPS)
        return PaperPreprocessor(config, self._files)


def _plain(text: str) -> str:
    """One form of a comment however it was typed, with its ratings in words."""
    text = " ".join(chunk[:MAX_CHUNK_LENGTH] for chunk in repair(text).split())
    text = unicodedata.normalize("NFKC", standardise(text)).lower()
    text = unify_signs(Speller.HANDLE.sub(" @ ", LINK.sub(" link ", text)))
    return ratings_in_words(text)
