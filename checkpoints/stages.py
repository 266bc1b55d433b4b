"""A model as functions of plain tensors, which PyTorch can run and ONNX can trace."""

import torch
from torch import Tensor, nn

from ecmag.auto import ECMAGForSequenceClassification


class Stage(nn.Module):
    """Some of a model's work."""

    def __init__(self, model: ECMAGForSequenceClassification) -> None:
        super().__init__()
        self.model = model

    def all_logits(self, **inputs: Tensor | None) -> tuple[Tensor, ...]:
        """The fused logits, then each branch's, shaped (comment, 1 + branch, label); and any languages' logits."""
        outputs = self.model(**inputs, output_branch_logits=True, output_language_logits=True)
        logits = torch.cat([outputs.logits[:, None], outputs.branch_logits], 1).float()
        return (logits,) if outputs.language_logits is None else (logits, outputs.language_logits.float())


class WholeModel(Stage):
    """From a padded batch of token ids to all logits."""

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, character_ids: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        return self.all_logits(input_ids=input_ids, attention_mask=attention_mask, character_ids=character_ids)


class WordStage(Stage):
    """From the character ids of words, end to end, to each word's vector and key."""

    def forward(self, characters: Tensor) -> tuple[Tensor, Tensor]:
        vectors, keys = self.model.ecmag.encoder.embed_words(characters)
        return vectors[1:], keys[1:]


class CommentStage(Stage):
    """From comments of one length, given as rows of `vectors` and `keys`, to all logits."""

    def forward(self, rows: Tensor, vectors: Tensor, keys: Tensor) -> tuple[Tensor, ...]:
        return self.all_logits(encoder_states=self.model.ecmag.encoder.arrange(vectors, keys, rows))
