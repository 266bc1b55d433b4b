"""Sentiment of code-mixed Tamil, Malayalam, Kannada, Telugu and English comments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ecmag.checkpoints.bundled import model_path
from ecmag.errors import ECMAGError
from ecmag.import_hook import import_after
from ecmag.preprocessing.scripts import LANGUAGES

if TYPE_CHECKING:
    from ecmag.analysis.report import report
    from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGModel, ECMAGTokenizer
    from ecmag.inference.classifier import Classifier
    from ecmag.inference.results import Prediction, Scores

__all__ = [
    "LANGUAGES",
    "Classifier",
    "ECMAGConfig",
    "ECMAGError",
    "ECMAGForSequenceClassification",
    "ECMAGModel",
    "ECMAGTokenizer",
    "Prediction",
    "Scores",
    "model_path",
    "report",
]

# Each of these is imported when it is first used: PyTorch and transformers take seconds.
_MODULES = {
    "report": "ecmag.analysis.report",
    "Classifier": "ecmag.inference.classifier",
    "Prediction": "ecmag.inference.results",
    "Scores": "ecmag.inference.results",
    "ECMAGConfig": "ecmag.auto",
    "ECMAGForSequenceClassification": "ecmag.auto",
    "ECMAGModel": "ecmag.auto",
    "ECMAGTokenizer": "ecmag.auto",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ecmag' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# Every Auto class, and so `pipeline`, imports the first.
import_after("transformers.models.auto.configuration_auto", "ecmag.auto")
