"""Each word's nearest in meaning in all five languages, by the encoder. It is how a student meets rare words."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import nn
from transformers import AutoModel

from ecmag.builders.bundled.encoder import encode, tokenize
from ecmag.builders.bundled.optimisation import DEVICE, apply
from ecmag.builders.bundled.table import OUR_LANGUAGES, comments
from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.preprocessing.transliteration_script import Script

WORDS_A_LANGUAGE, NEIGHBOURS = 140_000, 10
# Added to a cosine for each e-fold of use, so that a common word wins over a misspelling of it.
FREQUENCY_BONUS = 0.012


class Thesaurus(NamedTuple):
    """`neighbours[word, language]` holds the numbers of a word's nearest in a language, the nearest first."""

    words: np.ndarray
    neighbours: np.ndarray


def build_thesaurus(table: pd.DataFrame, encoder: Path) -> Thesaurus:
    """Of the native and English words of the comments and the word lists."""
    table = table[table.kind != "dev"]
    found = [Script(name).find_words(" ".join(table.text[table.home == name])) for name in LANGUAGES]
    english = table.text[(table.home == "english") | (table.language == "english")]
    found.append(re.findall("[a-z]{2,}", " ".join(english).lower()))
    pools = [dict(Counter(words).most_common(WORDS_A_LANGUAGE)) for words in found]
    words = [word for pool in pools for word in pool]

    model = AutoModel.from_pretrained(encoder).to(DEVICE)
    tokens = tokenize(comments(words, "word", ""), encoder, transliterate=False)
    vectors = apply(lambda rows: encode(model, tokens, rows, lambda output, _: output.pooler_output), tokens.lengths)
    vectors = nn.functional.normalize(vectors.float()).to(torch.float16 if DEVICE.type == "cuda" else torch.float32)

    neighbours, start = np.empty((len(words), len(OUR_LANGUAGES), NEIGHBOURS), np.int32), 0
    for index, pool in enumerate(pools):
        bonus = FREQUENCY_BONUS * torch.tensor([*pool.values()]).log().to(vectors)
        candidates = vectors[start : start + len(pool)].T
        nearest = [torch.addmm(bonus, part, candidates).topk(NEIGHBOURS).indices for part in vectors.split(4096)]
        neighbours[:, index] = start + torch.cat(nearest).cpu().numpy()
        start += len(pool)
    return Thesaurus(np.array(words, object), neighbours)
