"""From a student's weights to a bundled checkpoint."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from ecmag.builders.bundled.corpus import Corpus, spell
from ecmag.builders.bundled.designs import config_of
from ecmag.builders.bundled.optimisation import DEVICE, apply
from ecmag.builders.bundled.table import SMALL, TASKS, numbered
from ecmag.builders.data import DataFolder
from ecmag.checkpoints.saving_graphs import save_graphs
from ecmag.modeling_ecmag import ECMAGForSequenceClassification
from ecmag.preprocessing.tokenization_ecmag import ECMAGTokenizer
from ecmag.training.calibration import fit_calibration

# In characters of both spellings: 2,000 long Malayalam words, or 5,000 English ones.
MAX_LENGTH = 65_536
# Set once `small` is trained. It costs real comments of this many words nothing, and keeps very long ones right.
FADES_AFTER = 64


def load_student(task: str, weights: dict[str, np.ndarray]) -> ECMAGForSequenceClassification:
    """The model that these weights belong to."""
    config = config_of(task)
    config.ngram_fades_after = FADES_AFTER if task == SMALL else None
    model = ECMAGForSequenceClassification(config)
    model.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()})
    return model.to(DEVICE).eval()


def student_logits(model: ECMAGForSequenceClassification, texts: pd.Series, characters: list[str]) -> np.ndarray:
    """The fused logits, then each branch's, shaped (comment, 1 + branch, label)."""
    corpus = Corpus([spell(texts, characters)])

    def run(rows: torch.Tensor) -> torch.Tensor:
        states, mask = corpus.encode(model.ecmag.encoder, rows)
        outputs = model(encoder_states=states, attention_mask=mask, output_branch_logits=True)
        return torch.cat([outputs.logits[:, None], outputs.branch_logits], 1)

    return apply(run, corpus.lengths).cpu().numpy()


def calibrate(model: ECMAGForSequenceClassification, task: str, dev: pd.DataFrame, characters: list[str]) -> None:
    """Fit offsets and a temperature on real dev comments. The offsets join the fusion's bias."""
    if task == SMALL:
        dev = dev[dev.source.map(DataFolder.is_real)]
    count = len(TASKS[task])
    logits = student_logits(model, dev.text, characters)[:, 0, :count]
    offsets, model.config.temperature = fit_calibration(logits, numbered(dev.label, TASKS[task]))
    with torch.no_grad():
        model.fusion.bias[:count] += torch.tensor(offsets, device=DEVICE)


def save_student(model: ECMAGForSequenceClassification, task: str, characters: list[str], folder: Path) -> None:
    """Save in float16 a model that computes in float32."""
    model.save_pretrained(folder, state_dict={name: weight.half() for name, weight in model.state_dict().items()})
    ECMAGTokenizer(
        vocab=[(token, -1.0) for token in characters],
        preprocessing={"preset": "phonetic", "language": None if task == SMALL else task.removeprefix("fire-")},
        model_max_length=MAX_LENGTH,
    ).save_pretrained(folder)
    _leave_code_out(folder)
    save_graphs(folder)
    (folder / "model.safetensors").chmod(0o644)  # it is written private, and would be installed so


def _leave_code_out(folder: Path) -> None:
    """The package holds the code, so the checkpoint must not point to a copy."""
    for code in folder.glob("*.py"):
        code.unlink()
    for path in (folder / "config.json", folder / "tokenizer_config.json"):
        settings = json.loads(path.read_bytes())
        del settings["auto_map"]
        path.write_text(json.dumps(settings, indent=2) + "\n")
