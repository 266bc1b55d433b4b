"""Sub-word vectors learned without labels, which the teacher's networks read."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import FastText
from gensim.models.fasttext import FastTextKeyedVectors

from ecmag import LANGUAGES
from ecmag.builders.bundled.comments import read_split, read_unlabelled
from ecmag.builders.bundled.corpus import Corpus
from ecmag.inference.words import index_words

VECTOR_SIZE = 96
# The unlabelled comments are all Tamil, so the other two languages are heard only by repeating their training splits.
REPEATS = dict(zip(LANGUAGES, (2, 4, 4), strict=True))


def pretrain(data: Path) -> FastTextKeyedVectors:
    """Skip-gram vectors of the unlabelled and the training comments."""
    texts = read_unlabelled(data)
    for language, repeats in REPEATS.items():
        texts += list(read_split(data, language, "train").text) * repeats
    index = index_words(random.Random(0).sample(texts, len(texts)))
    words = np.array(index.words, object)[index.rows]
    with TemporaryDirectory() as folder:
        path = Path(folder, "comments.txt")
        with path.open("w", encoding="utf-8") as file:
            for start, count in zip(index.starts, index.counts, strict=True):
                print(*words[start : start + min(count, 100)], file=file)
        settings = {"min_count": 4, "min_n": 4, "max_n": 5, "bucket": 1_000_000, "sample": 1e-4, "alpha": 0.05}
        # One worker, since several would give other vectors each time.
        return FastText(corpus_file=str(path), vector_size=VECTOR_SIZE, sg=1, epochs=3, workers=1, **settings).wv


def look_up(vectors: FastTextKeyedVectors, corpus: Corpus) -> np.ndarray:
    """A vector for each word of the corpus, centred and of one length, and a last one of zeros for padding."""
    table = np.stack([vectors[word] for word in corpus.index.words]) - vectors.vectors.mean(0)
    table *= 0.5 * VECTOR_SIZE**0.5 / np.linalg.norm(table, axis=1, keepdims=True)
    return np.pad(table, ((0, 1), (0, 0))).astype(np.float16)
