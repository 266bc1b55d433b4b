"""Each bundled model's shape and training settings."""

from typing import Any, NamedTuple

from ecmag.builders.bundled.table import MODEL_LANGUAGES, SMALL, TASKS
from ecmag.configuration_ecmag import ECMAGConfig
from ecmag.ngram_encoder import FIRST_TOKENS

SHARED = {
    "encoder_type": "ngram",
    "trainable_encoder_layers": -1,
    "first_letter_id": len(FIRST_TOKENS),
    "branches": ["cnnt", "mhgru", "ngram"],
    "filter_sizes": [1, 2, 3],
    "cnn_hidden_size": 64,
    "attention_size": 32,
    "attention_heads": 2,
    "attention_window": 64,
    "attention_residual": True,
    "dropout": 0.05,
}
# The two tables are nearly all of a model's size.
SMALL_SHAPE = {"word_buckets": 2**17, "word_size": 64, "ngram_buckets": 2**19, "min_ngram_length": 3}
SMALL_SHAPE |= {"num_filters": 48, "gru_hidden_size": 32, "language_size": 8}
FIRE_SHAPE = {"word_buckets": 2**15, "word_size": 32, "ngram_buckets": 2**19, "num_filters": 32, "gru_hidden_size": 24}


class Design(NamedTuple):
    """`repeats` says how many typings of a comment a lesson holds, by the comment's kind."""

    shape: dict[str, Any]
    svm_cost: float
    repeats: dict[str, int]
    epochs: int = 4
    batch_size: int = 1024
    word_rate: float = 6e-3
    evidence_rate: float = 1e-3
    word_dropout: float = 0.03


FIRE_REPEATS = {"real": 4, "copy": 1}
DESIGNS = {
    SMALL: Design(
        SMALL_SHAPE | {"languages": MODEL_LANGUAGES},
        svm_cost=0.2,
        repeats={"real": 4, "written": 8, "composed": 1, "unlabelled": 1, "word": 1, "foreign": 1, "copy": 1},
        epochs=3,
        batch_size=2048,
    ),
    "fire-tamil": Design(FIRE_SHAPE, 0.08, FIRE_REPEATS),
    "fire-malayalam": Design(FIRE_SHAPE, 0.25, FIRE_REPEATS),
    "fire-kannada": Design(FIRE_SHAPE | {"ngram_buckets": 2**18}, 0.15, FIRE_REPEATS),
}


def config_of(task: str) -> ECMAGConfig:
    """The config of a task's model."""
    shape = DESIGNS[task].shape
    return ECMAGConfig(**SHARED | shape, ngram_size=len(TASKS[task]), gru_input_size=shape["word_size"])
