"""A bundled model: a small ECMAG whose n-gram branch starts as an SVM, and which learns the teacher's answers."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.builders.bundled.corpus import Corpus
from ecmag.builders.bundled.linear import NgramFeatures
from ecmag.builders.bundled.optimisation import apply, optimise
from ecmag.builders.bundled.teacher import LINEAR_SHARES, SVM_COSTS, Lesson, prior_offsets
from ecmag.training.calibration import fit_temperature

# The word and n-gram tables' rows. They are nearly all of a model's size, so they follow the size of its data.
BUCKETS = {"tamil": (2**17, 2**19), "malayalam": (2**16, 2**19), "kannada": (2**16, 2**18)}
EPOCHS = 3
# In characters of both spellings: about 100 words.
MAX_LENGTH = 2048
# Keeps the n-gram table's values below 1, where a usual learning rate can still fine-tune them.
EVIDENCE_SCALE = 0.1


def new_student(corpus: Corpus, language: str) -> ECMAGForSequenceClassification:
    """Random branches beside the language's SVM."""
    torch.manual_seed(0)
    word_buckets, ngram_buckets = BUCKETS[language]
    config = ECMAGConfig(
        encoder_type="ngram",
        trainable_encoder_layers=-1,
        word_buckets=word_buckets,
        ngram_buckets=ngram_buckets,
        branches=["cnnt", "mhgru", "ngram"],
        filter_sizes=[1, 2, 3],
        num_filters=32,
        cnn_hidden_size=64,
        attention_size=32,
        attention_heads=2,
        gru_input_size=32,
        gru_hidden_size=24,
        dropout=0.05,
        logit_offsets=prior_offsets(corpus, language).tolist(),
    )
    model = ECMAGForSequenceClassification(config)
    train = corpus.rows([language], "train")
    svm = NgramFeatures(corpus, ngram_buckets).fit(train, corpus.labels[train], cost=SVM_COSTS[language])
    # An n-gram that the SVM never saw may still gain evidence, but adds nothing to a comment's length.
    table = np.column_stack([svm.evidence * EVIDENCE_SCALE, svm.squared_idf * EVIDENCE_SCALE**2])
    weight = LINEAR_SHARES[language] * len(config.branches)  # fusion starts as the branches' average
    with torch.no_grad():
        model.ecmag.encoder.word_embeddings.weight.normal_(std=0.02)
        model.ecmag.encoder.ngram_embeddings.weight.copy_(torch.from_numpy(table))
        model.heads["ngram"].weight.copy_(weight * torch.eye(config.num_labels))
        model.heads["ngram"].bias.copy_(weight * torch.from_numpy(svm.bias))
    return model


def distil(model: ECMAGForSequenceClassification, corpus: Corpus, lesson: Lesson) -> None:
    """Train the student on the teacher's probabilities."""
    rng = np.random.default_rng(0)
    targets = torch.zeros(len(corpus.table), model.config.num_labels)
    targets[lesson.rows] = torch.from_numpy(lesson.targets)

    def loss(rows: np.ndarray) -> Tensor:
        outputs, wanted = _run(model, corpus, rows), targets[rows]
        # The sentiment must be right even where other_language takes nearly all the probability.
        sentiment = nn.functional.normalize(wanted[:, :-1], p=1) * wanted[:, -1:]
        # Each branch learns to answer alone too, or its vote in an explanation would mean nothing.
        votes = -(outputs.branch_logits.mean(1) * wanted).sum(1).mean()
        return (
            nn.functional.cross_entropy(outputs.logits, wanted)
            + 0.5 * nn.functional.cross_entropy(outputs.logits[:, :-1], sentiment)
            + 0.1 * votes
        )

    encoder = model.ecmag.encoder
    branches = [weight for name, weight in model.named_parameters() if ".encoder." not in name]
    groups = [
        {"params": branches, "lr": 5e-3, "weight_decay": 0.01},
        {"params": encoder.word_embeddings.parameters(), "lr": 6e-3, "weight_decay": 0.05},
        {"params": encoder.ngram_embeddings.parameters(), "lr": 1e-3, "weight_decay": 0},
    ]
    model.train()
    optimise(groups, [rows for _ in range(EPOCHS) for rows in corpus.batches(lesson.rows, 512, rng)], loss)
    model.eval()


def student_logits(model: ECMAGForSequenceClassification, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """The student's logits for these comments."""
    return apply(lambda batch: _run(model, corpus, batch).logits, corpus, rows)


def save_student(model: ECMAGForSequenceClassification, corpus: Corpus, language: str, folder: Path) -> None:
    """Calibrate on dev, and save in float16 a model that computes in float32."""
    dev = corpus.rows([language], "dev")
    model.config.temperature = fit_temperature(student_logits(model, corpus, dev), corpus.labels[dev])
    model.save_pretrained(folder, state_dict={name: weight.half() for name, weight in model.state_dict().items()})
    ECMAGTokenizer(
        vocab=[(token, -1.0) for token in corpus.vocabulary],
        preprocessing={"preset": "phonetic", "language": language},
        model_max_length=MAX_LENGTH,
    ).save_pretrained(folder)
    _leave_code_out(folder)
    (folder / "model.safetensors").chmod(0o644)  # it is written private, and would be installed so


def _leave_code_out(folder: Path) -> None:
    """The package holds the code. A pointer to a copy would make `trust_remote_code=True` fail."""
    for code in folder.glob("*.py"):
        code.unlink()
    path = folder / "tokenizer_config.json"
    settings = json.loads(path.read_bytes())
    del settings["auto_map"]
    path.write_text(json.dumps(settings, indent=2) + "\n")


def _run(model: ECMAGForSequenceClassification, corpus: Corpus, rows: np.ndarray) -> Any:
    words, mask = corpus.words(rows)
    states = corpus.encode(model.ecmag.encoder, words)
    return model(encoder_states=states, attention_mask=mask, output_branch_logits=True)
