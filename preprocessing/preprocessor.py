"""Any preset as a function from text to text. It does not import transformers, so it starts quickly."""

import re
from collections.abc import Mapping

from .phonetic import speller
from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import read_files
from .repair import repair, standardise

# A checkpoint records this, and keeps that version's behaviour for good. Raise it when any text comes out differently.
PREPROCESSING_VERSION = 2
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def saved_version(version: int | None, checksums: Mapping[str, str] | None) -> int:
    """The version that a tokenizer's settings stand for."""
    if version is not None:
        return version
    # Every saved tokenizer has checksums, and those of format 1 record no version.
    return PREPROCESSING_VERSION if checksums is None else 1


def check_version(version: int) -> None:
    """Refuse preprocessing from a later release."""
    if version not in range(1, PREPROCESSING_VERSION + 1):
        raise ValueError(
            f"This checkpoint has preprocessing version {version}, and this release of ECMAG knows up to "
            f"version {PREPROCESSING_VERSION}. Upgrade ECMAG."
        )


class Preprocessor:
    """Runs a `version` of `config` with the contents of its `files`, by default the package's."""

    def __init__(
        self, config: PreprocessingConfig, files: dict[str, bytes] | None = None, version: int = PREPROCESSING_VERSION
    ) -> None:
        check_version(version)
        self.config, self.version = config, version
        self.files = read_files(config, {}, {}) if files is None else files
        self.speller = speller(version) if config.preset == "phonetic" else None
        self._paper = self._native = None
        # The other presets run without ekphrasis.
        if config.preset == "paper":
            from .paper_preprocessor import PaperPreprocessor

            self._paper = PaperPreprocessor(config, self.files)
        elif config.preset == "native":
            from .native_preprocessor import NativePreprocessor

            self._native = NativePreprocessor(self.files)

    def __call__(self, text: str) -> str:
        text = LONE_SURROGATE.sub("\ufffd", text)
        if self._paper:
            return self._paper(self._repaired(text))
        if self._native:
            return self._native(text)
        return self.speller(text) if self.speller else text

    def romanised_words(self, text: str) -> set[str]:
        """The words of a comment that get transliterated to the native script."""
        return self._paper.romanised_words(self._repaired(text)) if self._paper else set()

    def _repaired(self, text: str) -> str:
        return standardise(repair(text)) if self.version > 1 and self.config.normalisation else text
