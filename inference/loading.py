"""Opening checkpoints."""

from pathlib import Path

from ecmag import LANGUAGES, model_path
from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer


def resolve_checkpoint(name: str) -> Path:
    return Path(model_path(name) if name.lower() in LANGUAGES else name)


def load_config(folder: Path) -> ECMAGConfig:
    return ECMAGConfig.from_pretrained(folder)


def load_model(folder: Path) -> ECMAGForSequenceClassification:
    return ECMAGForSequenceClassification.from_pretrained(folder)


def load_tokenizer(folder: Path) -> ECMAGTokenizer:
    return ECMAGTokenizer.from_pretrained(folder)
