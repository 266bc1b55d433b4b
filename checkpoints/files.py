"""A checkpoint's files, read without PyTorch or transformers."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ecmag.checkpoint_format import FORMAT_VERSION, check_format
from ecmag.errors import ECMAGError
from ecmag.preprocessing.preprocessing_files import FILE_NAMES

CONFIG, CARD, ONNX_GRAPH = "config.json", "README.md", "model.onnx"
WEIGHTS, WEIGHTS_INDEX = "model.safetensors", "model.safetensors.index.json"
TOKENIZER_CONFIG, VOCABULARY = "tokenizer_config.json", "tokenizer.json"
# An n-gram model's network without its weights: see graphs.py.
GRAPH_FILES = "graph-*.onnx"
# As patterns, all that is ever read from a checkpoint.
CHECKPOINT_FILES = [
    *(CONFIG, CARD, WEIGHTS, WEIGHTS_INDEX, "model-?????-of-?????.safetensors"),
    *(ONNX_GRAPH, f"{ONNX_GRAPH}.data", GRAPH_FILES, TOKENIZER_CONFIG, VOCABULARY, *FILE_NAMES),
]
# What `large` is made from: its settings and trained weights, in the package, and its encoder's tokens.
PLAN, TRAINED, WORD_PIECES = "plan.json", "trained.safetensors", "vocab.txt"
COPY_AGAIN = "Copy or download the checkpoint again."


def read_settings(folder: str | PathLike[str]) -> dict[str, Any]:
    """A checkpoint's config as it was saved, once it is known to be of a kind that this release reads."""
    path = Path(folder, CONFIG)
    if not path.is_file():
        raise ECMAGError(f"{folder} is not an ECMAG checkpoint: it has no {CONFIG}. Give the folder that holds one.")
    settings = read_json(path)
    if settings.get("model_type") != "ecmag":
        raise ECMAGError(
            f"{folder} is not an ECMAG checkpoint: its model_type is {settings.get('model_type')!r}. "
            "Give a model that ECMAG trained."
        )
    try:
        check_format(settings.get("format_version", FORMAT_VERSION))
    except (ValueError, TypeError) as error:
        raise ECMAGError(f"Cannot use {path}. {error}") from error
    return settings


def is_export(folder: Path) -> bool:
    """Whether `folder` holds an ONNX graph in place of weights."""
    return (folder / ONNX_GRAPH).is_file() and not any((folder / name).is_file() for name in (WEIGHTS, WEIGHTS_INDEX))


def weight_files(folder: str | PathLike[str]) -> list[Path]:
    """The safetensors file of a checkpoint, or its shards."""
    folder = Path(folder)
    if (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS]
    if (folder / WEIGHTS_INDEX).is_file():
        shards = sorted(set(read_json(folder / WEIGHTS_INDEX).get("weight_map", {}).values()))
        return [require(folder / Path(shard).name) for shard in shards]
    if is_export(folder):
        raise ECMAGError(f"{folder} is an ONNX export, which can only predict. Give the checkpoint that it came from.")
    raise ECMAGError(f"{folder / WEIGHTS} is missing, and ECMAG reads no pickled weights in its place. {COPY_AGAIN}")


def open_weights(folder: str | PathLike[str], framework: str = "numpy") -> dict[str, Any]:
    """The open safetensors file that holds each weight, by the weight's name."""
    files: dict[str, Any] = {}
    for path in weight_files(folder):
        try:
            file = safe_open(path, framework)
        except SafetensorError as error:
            raise damaged(path, error) from error
        files |= dict.fromkeys(file.keys(), file)
    return files


def read_json(path: Path) -> dict[str, Any]:
    """One of a checkpoint's JSON files."""
    content = require(path).read_bytes()
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError) as error:
        raise damaged(path, error) from error


def require(path: Path) -> Path:
    """A file that a checkpoint cannot do without."""
    if not path.is_file():
        raise ECMAGError(f"{path} is missing. {COPY_AGAIN}")
    return path


def damaged(path: Path, cause: Exception) -> ECMAGError:
    """The error for a file that cannot be parsed."""
    return ECMAGError(f"{path} is cut off or damaged ({cause}). {COPY_AGAIN}")
