"""Where the families of pretrained encoders differ: BERT, XLM-R, ALBERT, DistilBERT, DeBERTa and ModernBERT."""

from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn
from transformers import MODEL_MAPPING, AutoModel, PreTrainedConfig, PreTrainedModel


def new_encoder(config: PreTrainedConfig) -> PreTrainedModel:
    """With random weights."""
    return AutoModel.from_config(config, **_without_pooler(config))


def pretrained_encoder(name_or_path: str, config: PreTrainedConfig, revision: str | None) -> PreTrainedModel:
    """With its published weights, less any layers that `config` leaves out."""
    options = {"revision": revision, "dtype": torch.float32, "trust_remote_code": False, "weights_only": True}
    encoder = AutoModel.from_pretrained(name_or_path, config=config, **options, **_without_pooler(config))
    encoder.config.name_or_path = ""  # a local path must not travel with the checkpoint
    return encoder


def layers_of(encoder: PreTrainedModel) -> nn.ModuleList:
    """Its layers, bottom first. ALBERT has one, which it runs many times."""
    return next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))


def counts_own_positions(encoder: Any) -> bool:
    """XLM-R and its kin skip padding, and count from just after its id. The others take the columns' numbers."""
    return hasattr(encoder.embeddings, "padding_idx")


def positions_of(mask: Tensor) -> Tensor:
    """The numbers of a batch's columns."""
    return torch.arange(mask.shape[1], device=mask.device)


def left_padding(mask: Tensor) -> Tensor:
    """How many places of padding open each row, as a column."""
    return (mask.long().cumsum(1) == 0).sum(1, keepdim=True)


def longest_input(encoder: Any) -> int:
    """How many tokens it can read."""
    first_position = encoder.embeddings.padding_idx + 1 if counts_own_positions(encoder) else 0
    return encoder.config.max_position_embeddings - first_position


def _without_pooler(config: PreTrainedConfig) -> dict[str, bool]:
    has_pooler = "add_pooling_layer" in signature(MODEL_MAPPING[type(config)]).parameters
    return {"add_pooling_layer": False} if has_pooler else {}
