"""Opening checkpoints in PyTorch. Only JSON, safetensors and the tokenizer's data are read: no Python, no pickle."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.files import (
    CONFIG,
    TOKENIZER_CONFIG,
    VOCABULARY,
    open_weights,
    read_json,
    read_settings,
    require,
)
from ecmag.checkpoints.forking import use_one_thread_after_fork
from ecmag.errors import ECMAGError

# Through these, a config.json could have transformers fetch and run code.
CODE_SETTINGS = {"auto_map", "attn_implementation", "experts_implementation", "fusion_config", "quantization_config"}


def load_config(folder: str | PathLike[str]) -> ECMAGConfig:
    """A checkpoint's config."""
    settings = read_settings(folder)
    try:
        return ECMAGConfig(**_without_code_settings(settings))
    except Exception as error:  # the validators of transformers raise classes of their own
        raise ECMAGError(f"Cannot use {Path(folder, CONFIG)}. {error}") from error


def load_model(folder: str | PathLike[str]) -> ECMAGForSequenceClassification:
    """A checkpoint's model, in float32 on the CPU, ready to predict."""
    use_one_thread_after_fork()
    config = load_config(folder)
    weights = {name: file.get_tensor(name) for name, file in open_weights(folder, "pt").items()}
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
    read_json(Path(folder, TOKENIZER_CONFIG))
    vocabulary = require(Path(folder, VOCABULARY))
    try:
        with quiet():
            return ECMAGTokenizer.from_pretrained(folder)
    except (ValueError, KeyError) as error:
        read_json(vocabulary)  # too large to parse once more unless something is wrong
        raise ECMAGError(f"Cannot load the tokenizer in {folder}. {error}") from error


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
