"""A member of the teacher: the encoder, fine-tuned on every task at once and on the comments' languages."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from transformers import AutoModel

from ecmag.builders.bundled.encoder import encode
from ecmag.builders.bundled.optimisation import DEVICE, Runs, apply, optimise, shuffled_batches
from ecmag.builders.bundled.table import LABELLED_LANGUAGES, TASKS, numbered
from ecmag.configuration_ecmag import DEFAULT_LABELS

BATCH_SIZE = 256
# The columns of its logits: each task's labels, then the languages.
LABEL_COLUMNS = len(TASKS) * len(DEFAULT_LABELS)


class Transformer(nn.Module):
    """Reads the mean of the encoder's last states."""

    def __init__(self, encoder: Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(encoder, add_pooling_layer=False)
        self.head = nn.Linear(self.encoder.config.hidden_size, LABEL_COLUMNS + len(LABELLED_LANGUAGES))
        self.to(DEVICE)

    def forward(self, tokens: Runs, rows: Tensor) -> Tensor:
        def mean(output: Any, mask: Tensor) -> Tensor:
            return (output.last_hidden_state * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

        return self.head(encode(self.encoder, tokens, rows, mean).float())

    def fit(self, table: pd.DataFrame, tokens: Runs, *, seed: int) -> None:
        """One pass over labelled rows, which hold each comment several times."""
        tasks, labels, languages = (
            torch.tensor(numbered(table[column], known), device=DEVICE)
            for column, known in (("task", tuple(TASKS)), ("label", DEFAULT_LABELS), ("language", LABELLED_LANGUAGES))
        )

        def loss(rows: Tensor) -> Tensor:
            logits = self(tokens, rows)
            own = logits[:, :LABEL_COLUMNS].unflatten(1, (len(TASKS), -1))[torch.arange(len(rows)), tasks[rows]]
            known = {"ignore_index": -1, "reduction": "sum"}
            sentiment = nn.functional.cross_entropy(own, labels[rows], label_smoothing=0.03, **known)  # type: ignore[arg-type]
            language = nn.functional.cross_entropy(logits[:, LABEL_COLUMNS:], languages[rows], **known)  # type: ignore[arg-type]
            return (sentiment + 0.3 * language) / BATCH_SIZE

        groups = [{"params": self.encoder.parameters(), "lr": 7e-5}, {"params": self.head.parameters(), "lr": 1e-3}]
        self.train()
        optimise(groups, shuffled_batches(tokens.lengths, BATCH_SIZE, np.random.default_rng(seed)), loss)
        self.eval()

    def logits(self, tokens: Runs) -> np.ndarray:
        """For every comment."""
        return apply(lambda rows: self(tokens, rows).half(), tokens.lengths).cpu().numpy()
