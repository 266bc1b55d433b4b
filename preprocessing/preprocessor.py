"""Any preset as a function from text to text. It does not import transformers, so it starts quickly."""

import re

from .phonetic import spell_phonetically
from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import read_files

# Raise this when any text comes out differently: it is what makes `datasets` drop its cached tokens.
PREPROCESSING_VERSION = 1
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Preprocessor:
    """Runs `config` with the contents of its `files`, by default the package's."""

    def __init__(self, config: PreprocessingConfig, files: dict[str, bytes] | None = None) -> None:
        self.config, self.version = config, PREPROCESSING_VERSION
        self.files = read_files(config, {}, {}) if files is None else files
        self._paper = None
        if config.preset == "paper":
            from .paper_preprocessor import PaperPreprocessor  # the other presets run without ekphrasis

            self._paper = PaperPreprocessor(config, self.files)

    def __call__(self, text: str) -> str:
        text = LONE_SURROGATE.sub("\ufffd", text)
        if self._paper:
            return self._paper(text)
        return spell_phonetically(text) if self.config.preset == "phonetic" else text

    def romanised_words(self, text: str) -> set[str]:
        """The words of a comment that get transliterated to the native script."""
        return self._paper.romanised_words(text) if self._paper else set()
