"""Opening checkpoints. Only JSON, safetensors and the tokenizer's data are read: never Python, never a pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.utils import logging

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.forking import use_one_thread_after_fork
from ecmag.checkpoints.locating import download, local_folder
from ecmag.errors import ECMAGError

CONFIG, CARD, ONNX_GRAPH = "config.json", "README.md", "model.onnx"
WEIGHTS, WEIGHTS_INDEX = "model.safetensors", "model.safetensors.index.json"
TOKENIZER_CONFIG, VOCABULARY = "tokenizer_config.json", "tokenizer.json"
COPY_AGAIN = "Copy or download the checkpoint again."
# Through these, a config.json could have transformers fetch and run code.
CODE_SETTINGS = {"auto_map", "attn_implementation", "experts_implementation", "fusion_config", "quantization_config"}


def resolve_checkpoint(name: str | PathLike[str]) -> Path:
    """The folder of a bundled model, a local checkpoint, or a Hub model, which is downloaded once."""
    if folder := local_folder(name):
        return folder
    load_config(download(fspath(name), [CONFIG]))  # another kind of model is refused before its weights are fetched
    weights = [WEIGHTS, WEIGHTS_INDEX, "model-?????-of-?????.safetensors", ONNX_GRAPH, f"{ONNX_GRAPH}.data"]
    tokenizer = [TOKENIZER_CONFIG, VOCABULARY, *ECMAGTokenizer.vocab_files_names.values()]
    return download(fspath(name), [CONFIG, CARD, *weights, *tokenizer])


def load_config(folder: str | PathLike[str]) -> ECMAGConfig:
    """A checkpoint's config."""
    path = Path(folder, CONFIG)
    if not path.is_file():
        raise ECMAGError(f"{folder} is not an ECMAG checkpoint: it has no {CONFIG}. Give the folder that holds one.")
    settings = _read_json(path)
    if settings.get("model_type") != ECMAGConfig.model_type:
        raise ECMAGError(
            f"{folder} is not an ECMAG checkpoint: its model_type is {settings.get('model_type')!r}. "
            "Give a model that ECMAG trained."
        )
    try:
        return ECMAGConfig(**_without_code_settings(settings))
    except Exception as error:  # the validators of transformers raise classes of their own
        raise ECMAGError(f"Cannot use {path}. {error}") from error


def load_model(folder: str | PathLike[str]) -> ECMAGForSequenceClassification:
    """A checkpoint's model, in float32 on the CPU, ready to predict."""
    use_one_thread_after_fork()
    config = load_config(folder)
    weights = {name: tensor for path in weight_files(folder) for name, tensor in _read_weights(path).items()}
    # Given the folder, from_pretrained would follow its index and adapter files, which can name pickles.
    with quiet():
        model, report = ECMAGForSequenceClassification.from_pretrained(
            None,
            config=config,
            state_dict=weights,
            dtype=torch.float32,
            use_kernels=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    faults = {
        "lack": report["missing_keys"],
        "have the wrong shape for": [name for name, *_ in report["mismatched_keys"]],
        "have a surplus": report["unexpected_keys"],
    }
    for fault, names in faults.items():
        if names:
            others = f" and {len(names) - 1} more" if len(names) > 1 else ""
            raise ECMAGError(
                f"The weights in {folder} do not fit its {CONFIG}: they {fault} {min(names)}{others}. "
                "Give a folder as ECMAGForSequenceClassification saved it."
            )
    return model


def load_tokenizer(folder: str | PathLike[str]) -> ECMAGTokenizer:
    """A checkpoint's tokenizer, with its preprocessing."""
    load_config(folder)
    # Without either file, transformers makes a tokenizer from defaults and says nothing.
    _read_json(Path(folder, TOKENIZER_CONFIG))
    vocabulary = _require(Path(folder, VOCABULARY))
    try:
        with quiet():
            return ECMAGTokenizer.from_pretrained(folder)
    except (ValueError, KeyError) as error:
        _read_json(vocabulary)  # too large to parse once more unless something is wrong
        raise ECMAGError(f"Cannot load the tokenizer in {folder}. {error}") from error


def weight_files(folder: str | PathLike[str]) -> list[Path]:
    """The safetensors file of a checkpoint, or its shards."""
    folder = Path(folder)
    if (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS]
    if (folder / WEIGHTS_INDEX).is_file():
        shards = sorted(set(_read_json(folder / WEIGHTS_INDEX).get("weight_map", {}).values()))
        return [_require(folder / Path(shard).name) for shard in shards]
    if (folder / ONNX_GRAPH).is_file():
        raise ECMAGError(f"{folder} is an ONNX export, which can only predict. Give the checkpoint that it came from.")
    raise ECMAGError(f"{folder / WEIGHTS} is missing, and ECMAG reads no pickled weights in its place. {COPY_AGAIN}")


@contextmanager
def quiet() -> Iterator[None]:
    """Keep transformers' progress bars and reports off standard error, then restore the user's settings."""
    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _without_code_settings(settings: dict[str, Any]) -> dict[str, Any]:
    # A leading underscore marks transformers' private state: more such settings, and the path that was loaded.
    return {
        name: _without_code_settings(value) if isinstance(value, dict) else value
        for name, value in settings.items()
        if name not in CODE_SETTINGS and not name.startswith("_")
    }


def _require(path: Path) -> Path:
    if not path.is_file():
        raise ECMAGError(f"{path} is missing. {COPY_AGAIN}")
    return path


def _read_json(path: Path) -> dict[str, Any]:
    content = _require(path).read_bytes()
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError) as error:
        raise ECMAGError(f"{path} is cut off or damaged ({error}). {COPY_AGAIN}") from error


def _read_weights(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise ECMAGError(f"{path} is cut off or damaged ({error}). {COPY_AGAIN}") from error
