"""What is decided before a model is loaded: its kind, its labels, and the method of training."""

import sys

from transformers import PreTrainedConfig

from ecmag.auto import ECMAGConfig
from ecmag.checkpoints.bundled import is_bundled
from ecmag.checkpoints.loading import load_config
from ecmag.checkpoints.locating import resolve_checkpoint, split_revision
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import OTHER_LANGUAGE, Classifier
from ecmag.training.corpus import Corpus

# The anchored fit keeps every comment's n-grams in memory, and leaves a transformer's branches as they are.
MOST_ANCHORED = {"ngram": 50_000, "transformer": 2000}
# Enough comments to tell whether most are foreign.
LANGUAGE_SAMPLE = 200


def is_ecmag_checkpoint(name: str) -> bool:
    """Whether a name stands for an ECMAG model, not a bare encoder."""
    if is_bundled(name):
        return True
    path, revision = split_revision(name)
    config = PreTrainedConfig.get_config_dict(path, revision=revision)[0]
    if not config:
        raise ECMAGError(f"{name} has no config.json. Name an encoder, an ECMAG checkpoint or a bundled model.")
    return config.get("model_type") == ECMAGConfig.model_type


def known_labels(name: str) -> list[str]:
    """The labels that a starting model chooses among. A bare encoder has none."""
    if not is_ecmag_checkpoint(name):
        return []
    config = load_config(resolve_checkpoint(name))
    return config.labels if config.chooses_one_label else []


def labels_for_language(name: str, corpus: Corpus, labels: list[str]) -> list[str]:
    """`labels`, or only the comments' own if they are in a language to which the model would give none of those."""
    given = {label for split in corpus.values() for label in split["label"][:]}
    if OTHER_LANGUAGE not in set(labels) - given:
        return labels
    texts = corpus["train"]["text"][:]
    answers = Classifier(name, device="cpu").predict(texts[:: 1 + len(texts) // LANGUAGE_SAMPLE])
    if 2 * sum(answer.label == OTHER_LANGUAGE for answer in answers) <= len(answers):
        return labels
    print(f"The model calls most of the comments {OTHER_LANGUAGE}, so it takes on their labels alone.", file=sys.stderr)
    return [label for label in labels if label in given]


def choose_method(name: str, asked: str | None, *, has_new_labels: bool, comments: int) -> str:
    """The anchored fit where it has something to hold on to, unless the comments are enough to move every layer."""
    if not is_ecmag_checkpoint(name):
        if asked == "anchored":
            raise ECMAGError(f"--method anchored needs a trained ECMAG model, and {name} is a bare encoder.")
        return "steps"
    encoder_type = load_config(resolve_checkpoint(name)).encoder_type
    # A transformer's branches keep little but sentiment, so other labels need them trained.
    suits = comments <= MOST_ANCHORED[encoder_type] and not (has_new_labels and encoder_type == "transformer")
    return asked or ("anchored" if suits else "steps")
