"""Finding the ONNX graphs that run an n-gram model without PyTorch.

They are traced from modeling_ecmag.py and hold no weights. Their names carry a hash of the architecture, so they serve
any checkpoint of that architecture and no other, and cannot go stale.
"""

import json
import os
from collections.abc import Mapping
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ecmag.checkpoints.bundled import BUNDLED_MODELS, model_path
from ecmag.checkpoints.files import GRAPH_FILES, open_weights, read_settings

# Raise it when the graphs' inputs or outputs change, or what a saved checkpoint computes.
GRAPH_VERSION = 1
# Every setting that shapes the graphs. One that a later format adds must default to None, False, 0 or empty.
ARCHITECTURE = (
    *("branches", "word_size", "word_buckets", "ngram_size", "ngram_buckets", "ngram_fades_after"),
    *("min_ngram_length", "max_ngram_length", "first_letter_id", "languages", "language_size"),
    *("filter_sizes", "num_filters", "cnn_hidden_size", "gru_input_size", "gru_hidden_size"),
    *("attention_size", "attention_heads", "attention_window", "attention_residual"),
)
# A weight's name in a graph is its own after this prefix. The large ones, whose own names start alike, are inputs.
WEIGHT_PREFIX, TABLES = "model.", "ecmag.encoder."


class GraphFiles(NamedTuple):
    """The graph from characters to word vectors, and the one from comments of such words to logits."""

    words: Path
    comments: Path


def label_names(settings: Mapping[str, Any]) -> list[str]:
    """A config's labels, in the order of the logits."""
    names = settings.get("id2label") or {}
    return [names[number] for number in sorted(names, key=int)]


def graph_files(checkpoint: str | PathLike[str], place: Path) -> GraphFiles:
    """Where in the folder `place` the graphs for a checkpoint belong."""
    return _named(place, _architecture_key(checkpoint))


def find_graphs(checkpoint: Path) -> GraphFiles | None:
    """Graphs that fit a checkpoint: its own, a bundled model's, or those traced earlier on this computer."""
    key = _architecture_key(checkpoint)
    places = [checkpoint, *(Path(model_path(name)) for name in BUNDLED_MODELS), graph_cache()]
    candidates = (_named(place, key) for place in places)
    return next((files for files in candidates if all(map(os.path.isfile, files))), None)


def graph_cache() -> Path:
    """The folder for the graphs of checkpoints that came without any."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "ecmag").expanduser()


def _named(place: Path, key: str) -> GraphFiles:
    return GraphFiles(*(place / GRAPH_FILES.replace("*", f"{key}-{part}") for part in GraphFiles._fields))


def _architecture_key(checkpoint: str | PathLike[str]) -> str:
    settings = read_settings(checkpoint)
    architecture = {name: settings[name] for name in ARCHITECTURE if settings.get(name)}
    # The network treats this one label differently, and knows no other by name.
    labels = [label == "other_language" for label in label_names(settings)]
    shapes = {name: file.get_slice(name).get_shape() for name, file in open_weights(checkpoint).items()}
    description = json.dumps([GRAPH_VERSION, architecture, labels, shapes], sort_keys=True)
    return sha256(description.encode()).hexdigest()[:16]
