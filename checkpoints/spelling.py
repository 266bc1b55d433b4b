"""A tokenizer that gives each character of the phonetic preset an id, read without transformers."""

from pathlib import Path
from typing import NamedTuple

from ecmag.checkpoints.files import TOKENIZER_CONFIG, VOCABULARY, damaged, read_json
from ecmag.errors import ECMAGError
from ecmag.preprocessing.phonetic import Speller, speller
from ecmag.preprocessing.preprocessing_config import PreprocessingConfig
from ecmag.preprocessing.preprocessor import check_version, saved_version

# A comment opens with <s> and closes with </s>.
SPECIAL_TOKENS_ADDED = 2


class Spelling(NamedTuple):
    """How a model's words are spelled, their characters' ids, and how many ids of a comment it reads."""

    speller: Speller
    vocabulary: dict[str, int]
    limit: int


def read_spelling(folder: Path) -> Spelling | None:
    """A checkpoint's spelling, or None if its tokenizer is of another kind."""
    settings = read_json(folder / TOKENIZER_CONFIG)
    version = saved_version(settings.get("preprocessing_version"), settings.get("preprocessing_checksums"))
    try:
        check_version(version)
        preset = PreprocessingConfig.from_dict(settings.get("preprocessing") or {}).preset
    except ValueError as error:
        raise ECMAGError(f"Cannot load the tokenizer in {folder}. {error}") from error
    if (
        preset != "phonetic"
        or settings.get("truncation_side", "right") != "right"
        or "model_max_length" not in settings
    ):
        return None
    tokenizer = read_json(folder / VOCABULARY)
    try:
        vocabulary = {token: number for number, (token, _) in enumerate(tokenizer["model"]["vocab"])}
        is_special = {token["content"]: token["special"] for token in tokenizer["added_tokens"]}
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(folder / VOCABULARY, error) from error
    if not all(is_special.values()) or any(len(token) > 1 for token in vocabulary.keys() - is_special.keys()):
        return None
    return Spelling(speller(version), vocabulary, settings["model_max_length"] - SPECIAL_TOKENS_ADDED)
