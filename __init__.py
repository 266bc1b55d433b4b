"""Sentiment of code-mixed Tamil, Malayalam and Kannada comments."""

import sys
from pathlib import Path

from ecmag.errors import ECMAGError

__all__ = [
    "LANGUAGES",
    "Classifier",
    "ECMAGConfig",
    "ECMAGError",
    "ECMAGForSequenceClassification",
    "ECMAGModel",
    "ECMAGTokenizer",
    "Prediction",
    "model_path",
]

LANGUAGES = ("tamil", "malayalam", "kannada", "telugu")


def model_path(language: str) -> str:
    """The folder of the bundled checkpoint for a language."""
    if language.lower() not in LANGUAGES:
        raise ECMAGError(f"There is no bundled model for {language!r}. Choose from {', '.join(LANGUAGES)}.")
    return str(Path(__file__).parent / "models" / "small")


# These imports take seconds, so the `ecmag` program leaves them to the commands that need a model.
if Path(sys.argv[0]).name not in ("ecmag", "ecmag.exe"):
    from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGModel, ECMAGTokenizer
    from ecmag.inference.classifier import Classifier, Prediction
