"""Putting `large` together from what was trained, its pretrained encoder and `small`."""

import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from transformers import BertConfig, BertTokenizer

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.files import CONFIG, PLAN, TRAINED, WEIGHTS, WORD_PIECES, read_json
from ecmag.checkpoints.joining import Blend, join_models
from ecmag.checkpoints.loading import load_model, load_tokenizer, quiet
from ecmag.preprocessing.tokenization_sources import settings_of

ENCODER, EMBEDDINGS = "ecmag.encoder.", "embeddings.word_embeddings.weight"
# Among the trained weights: the encoder's ids of the tokens that are kept, in order.
VOCABULARY = "vocabulary"
# The whole table takes 1.5 GB, so it is read in this many pieces.
EMBEDDING_PIECES = 8


def assemble(parts: Path, encoder: Path, small: Path, folder: Path) -> None:
    """Save `large` in a folder, as an ordinary checkpoint that needs none of the other three."""
    plan, trained = read_json(parts / PLAN), load_file(parts / TRAINED)
    with quiet():
        model = join_models(transformer_model(plan, trained, encoder), load_model(small), Blend(**plan["blend"]))
        model.save_pretrained(folder)
    transformer_tokenizer(plan, trained, encoder, load_tokenizer(small)).save_pretrained(folder)
    shutil.copymode(folder / CONFIG, folder / WEIGHTS)  # it is written private, and a cache may be shared


def transformer_model(
    plan: dict[str, Any], trained: dict[str, Tensor], encoder: Path
) -> ECMAGForSequenceClassification:
    """The encoder with its updates added and its vocabulary cut, under the trained branches."""
    weights = {name: weight.float() for name, weight in trained.items() if name != VOCABULARY}
    weights[ENCODER + EMBEDDINGS] = _embeddings(encoder / WEIGHTS, trained[VOCABULARY].long())
    with safe_open(encoder / WEIGHTS, "pt") as file:
        for name in file.keys():  # noqa: SIM118
            if name.startswith(("embeddings.", "encoder.")) and name not in (EMBEDDINGS, "embeddings.position_ids"):
                up, down = (weights.pop(f"{ENCODER}{name}.{half}", None) for half in ("up", "down"))
                weights[ENCODER + name] = file.get_tensor(name) + (0 if up is None or down is None else up @ down)
    encoder_config = BertConfig(**read_json(encoder / CONFIG) | {"vocab_size": len(trained[VOCABULARY])})
    encoder_config.name_or_path = ""
    config = ECMAGConfig(encoder_config=encoder_config, **plan["model"])
    return ECMAGForSequenceClassification.from_pretrained(None, config=config, state_dict=weights)


def transformer_tokenizer(
    plan: dict[str, Any], trained: dict[str, Tensor], encoder: Path, small: ECMAGTokenizer | None = None
) -> ECMAGTokenizer:
    """The encoder's tokenizer with only the kept tokens. Given `small`'s, it adds that one's ids."""
    pieces = word_pieces(encoder)
    vocabulary = {pieces[old]: new for new, old in enumerate(trained[VOCABULARY].tolist())}
    settings = settings_of(BertTokenizer(vocabulary, do_lower_case=False)) | plan["tokenizer"]
    return ECMAGTokenizer(**settings, ngram_tokenizer=small.as_ngram_tokenizer() if small else None)


def word_pieces(encoder: Path) -> list[str]:
    """An encoder's tokens, by id."""
    return (encoder / WORD_PIECES).read_bytes().decode().removesuffix("\n").split("\n")


def _embeddings(path: Path, ids: Tensor) -> Tensor:
    pieces = []
    for some in ids.chunk(EMBEDDING_PIECES):
        with safe_open(path, "pt") as file:
            pieces.append(file.get_tensor(EMBEDDINGS)[some])
    return torch.cat(pieces)
