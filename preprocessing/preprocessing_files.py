"""The data files that preprocessing reads, and that are saved with a tokenizer."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from .preprocessing_config import PreprocessingConfig
from .scripts import LANGUAGES

RESOURCES = Path(__file__).parent / "resources"
WORD_STATISTICS = "word-statistics.json.gz"
LANGUAGE_WEIGHTS = "romanised-languages.npz"


def transliterator_name(language: str | None) -> str:
    """The file of a language's transliteration model."""
    return f"transliteration-{language}.npz"


def answers_name(language: str | None) -> str:
    """The file of the spellings that come before the transliteration model's."""
    return f"transliteration-{language}-answers.json"


NATIVE_FILES = (WORD_STATISTICS, LANGUAGE_WEIGHTS, *map(transliterator_name, LANGUAGES))
FILE_NAMES = (*NATIVE_FILES, *map(answers_name, LANGUAGES))


def checksum(content: bytes) -> str:
    """What tokenizer_config.json records of a file."""
    return sha256(content).hexdigest()


def read_files(
    config: PreprocessingConfig, checksums: Mapping[str, str], paths: Mapping[str, str | None]
) -> dict[str, bytes]:
    """The files that `config` needs: a checkpoint's own where it recorded them, else the package's."""
    names = list({"paper": (WORD_STATISTICS,), "native": NATIVE_FILES}.get(config.preset, ()))
    if config.transliterates:
        names += [transliterator_name(config.language), *checksums.keys() & {answers_name(config.language)}]
    return {
        name: _read_saved(name, paths[name], checksums[name]) if name in checksums else (RESOURCES / name).read_bytes()
        for name in names
    }


def _read_saved(name: str, path: str | None, expected: str) -> bytes:
    if path is None:
        raise ValueError(f"The checkpoint's {name} is missing. Copy or download the checkpoint again.")
    content = Path(path).read_bytes()
    if checksum(content) != expected:
        raise ValueError(f"{path} is cut off or changed since it was saved. Copy or download the checkpoint again.")
    return content
