"""One network of the teacher: CNNT and MHGRU on pretrained vectors, trained on all four sources together."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification
from ecmag.builders.bundled.comments import SOURCES
from ecmag.builders.bundled.corpus import Corpus
from ecmag.builders.bundled.optimisation import apply, optimise
from ecmag.builders.bundled.vectors import VECTOR_SIZE
from ecmag.tables.labels import LABELS

TABLE_SIZE = 32
CHANNEL_DROPOUT = 0.15


class Recipe(NamedTuple):
    """Networks that differ make a better average."""

    epochs: int
    # The rate of a table of n-gram vectors beside the pretrained ones. At 0 there are only those.
    table_rate: float
    word_dropout: float
    # How often an epoch goes through the two small corpora.
    small_repeats: int
    filter_sizes: tuple[int, ...] = (1, 2, 3)


RECIPES = (
    Recipe(4, 2e-3, 0.2, 2),
    Recipe(6, 0, 0.1, 1),
    Recipe(3, 5e-3, 0.1, 1),
    Recipe(5, 1e-3, 0.2, 1, (1, 2, 4)),
    Recipe(6, 0, 0.15, 2, (1, 3)),
    Recipe(4, 3e-3, 0.25, 1, (1, 2)),
)


def network_logits(corpus: Corpus, vectors: np.ndarray, recipe: Recipe, *, seed: int) -> np.ndarray:
    """Train a network. Returns how each source would label every comment, shaped (comment, source, label)."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    model = ECMAGForSequenceClassification(_config(recipe))
    config = ECMAGConfig(encoder_type="ngram", word_size=TABLE_SIZE, ngram_buckets=1, trainable_encoder_layers=-1)
    encoder = ECMAGForSequenceClassification(config).ecmag.encoder
    nn.init.normal_(encoder.word_embeddings.weight, std=0.02)
    sources = torch.tensor(corpus.table.source.map(SOURCES.index).to_numpy())

    def votes(states: Tensor, mask: Tensor) -> Tensor:
        logits = model(encoder_states=states, attention_mask=mask, output_branch_logits=True).branch_logits
        logits = logits.unflatten(2, (1 + len(SOURCES), len(LABELS)))
        return (logits[:, :, :1] + logits[:, :, 1:]).log_softmax(3)  # what all sources share, plus each one's own

    def loss(rows: np.ndarray) -> Tensor:
        words, mask = corpus.words(rows)
        words = np.where(rng.random(words.shape) < recipe.word_dropout, -1, words)
        states = torch.from_numpy(vectors[words]).float()
        if recipe.table_rate:
            states = torch.cat([states, corpus.encode(encoder, words)[..., :TABLE_SIZE]], 2)
        states = nn.functional.dropout1d(states.transpose(1, 2), CHANNEL_DROPOUT).transpose(1, 2)
        own, labels = votes(states, mask)[torch.arange(len(rows)), :, sources[rows]], torch.tensor(corpus.labels[rows])
        apart = nn.functional.nll_loss(own.transpose(1, 2), labels[:, None].expand(-1, own.shape[1]))
        return (nn.functional.cross_entropy(own.mean(1), labels) + apart) / 2

    small = corpus.rows(["malayalam", "kannada"], "train")
    train = np.concatenate([corpus.rows(SOURCES, "train"), *[small] * (recipe.small_repeats - 1)])
    groups = [
        {"params": model.parameters(), "lr": 2.5e-3, "weight_decay": 0.05},
        {"params": encoder.word_embeddings.parameters(), "lr": recipe.table_rate, "weight_decay": 0.05},
    ]
    model.train()
    optimise(groups, [rows for _ in range(recipe.epochs) for rows in corpus.batches(train, 128, rng)], loss)
    model.eval()

    inputs = torch.from_numpy(vectors).float()
    if recipe.table_rate:
        with torch.no_grad():
            words = np.arange(len(corpus.index.words))
            parts = np.array_split(words, -(-len(words) // 8192))
            learned = torch.cat([encoder.embed_words(corpus.spell(part))[0][1:, :TABLE_SIZE] for part in parts])
        inputs = torch.cat([inputs, nn.functional.pad(learned, (0, 0, 0, 1))], 1)

    def predict(rows: np.ndarray) -> Tensor:
        words, mask = corpus.words(rows)
        return votes(inputs[words], mask).mean(1)

    return apply(predict, corpus, np.arange(len(corpus.table)))


def _config(recipe: Recipe) -> ECMAGConfig:
    return ECMAGConfig(
        encoder_type="ngram",
        word_size=VECTOR_SIZE + (TABLE_SIZE if recipe.table_rate else 0),
        word_buckets=1,
        ngram_buckets=1,
        filter_sizes=recipe.filter_sizes,
        num_filters=64,
        cnn_hidden_size=96,
        attention_size=64,
        gru_input_size=48,
        num_labels=(1 + len(SOURCES)) * len(LABELS),
    )
