"""Each bundled model's shape and training settings."""

from typing import Any, NamedTuple

from ecmag.builders.bundled.table import MODEL_LANGUAGES, SMALL, TASKS
from ecmag.configuration_ecmag import ECMAGConfig
from ecmag.ngram_encoder import FIRST_TOKENS

SHARED: dict[str, Any] = {
    "encoder_type": "ngram",
    "trainable_encoder_layers": -1,
    "first_letter_id": len(FIRST_TOKENS),
    "branches": ["cnnt", "mhgru", "ngram"],
    "filter_sizes": [1, 2, 3],
    "num_filters": 32,
    "cnn_hidden_size": 64,
    "attention_window": 64,
    "attention_residual": True,
    "dropout": 0.05,
}
# The two tables are nearly all of a model's size, and the branches most of its time. Wider ones gained under 0.002.
SMALL_SHAPE: dict[str, Any] = {"word_buckets": 2**17, "word_size": 56, "ngram_buckets": 2**19, "min_ngram_length": 3}
SMALL_SHAPE |= {"attention_size": 16, "attention_heads": 1, "gru_hidden_size": 16}
SMALL_SHAPE |= {"languages": MODEL_LANGUAGES, "language_size": 8}
FIRE_SHAPE = {"word_buckets": 2**15, "word_size": 32, "ngram_buckets": 2**19}
FIRE_SHAPE |= {"attention_size": 32, "attention_heads": 2, "gru_hidden_size": 24}


class Course(NamedTuple):
    """One round of training. `repeats` is how many typings of a comment it holds on average, by the comment's kind."""

    repeats: dict[str, float]
    epochs: int
    batch_size: int
    word_rate: float
    branch_rate: float = 4e-3
    evidence_rate: float = 1e-3
    # Scales the repeats of the unlabelled Tamil comments, which would drown the other languages' few.
    tamil_share: float = 1


class Design(NamedTuple):
    """A model's settings beyond the shared ones, its SVMs' cost, and its rounds of training."""

    shape: dict[str, Any]
    svm_cost: float
    courses: tuple[Course, ...]


# The first round meets as many words as it can, and the later ones lean more and more towards real comments.
BROAD: dict[str, float] = {"real": 4, "written": 8, "composed": 1, "unlabelled": 4, "word": 1, "foreign": 1, "copy": 1}
FOCUSED = {"real": 3, "written": 4, "composed": 0.55, "unlabelled": 3, "foreign": 0.2, "copy": 0.25}
REAL = {"real": 2, "written": 0.25, "composed": 0.055}
SMALL_COURSES = (
    Course(BROAD, epochs=6, batch_size=4096, word_rate=8e-3, tamil_share=0.25),
    Course(
        FOCUSED, epochs=1, batch_size=1024, word_rate=2e-3, branch_rate=1.5e-3, evidence_rate=2e-4, tamil_share=0.04
    ),
    Course(REAL, epochs=1, batch_size=512, word_rate=7e-4, branch_rate=5e-4, evidence_rate=2e-4),
)
FIRE_COURSES = (Course({"real": 4, "copy": 1}, epochs=4, batch_size=1024, word_rate=6e-3),)
DESIGNS = {
    SMALL: Design(SMALL_SHAPE, 0.2, SMALL_COURSES),
    "fire-tamil": Design(FIRE_SHAPE, 0.08, FIRE_COURSES),
    "fire-malayalam": Design(FIRE_SHAPE, 0.25, FIRE_COURSES),
    "fire-kannada": Design(FIRE_SHAPE | {"ngram_buckets": 2**18}, 0.15, FIRE_COURSES),
}


def config_of(task: str) -> ECMAGConfig:
    """The config of a task's model."""
    shape = DESIGNS[task].shape
    return ECMAGConfig(**SHARED | shape, ngram_size=len(TASKS[task]), gru_input_size=shape["word_size"])
