"""The pretrained encoder that the teacher is made from, and how comments are put to it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, BertTokenizer

from ecmag.builders.bundled.optimisation import DEVICE, Runs
from ecmag.builders.bundled.shards import in_shards
from ecmag.preprocessing.preprocessing_config import PreprocessingConfig
from ecmag.preprocessing.preprocessor import Preprocessor
from ecmag.preprocessing.repair import repair, standardise
from ecmag.preprocessing.scripts import LANGUAGES, block
from ecmag.preprocessing.signs import ratings_in_words, unify_signs

LABSE, LABSE_REVISION = "sentence-transformers/LaBSE", "836121a0533e5664b21c7aacc5d22951f2b8b25b"
MOST_TOKENS = 128
VOCABULARY_SAMPLE, FEWEST_USES = 300_000, 3
TAG = re.compile(r"<[a-z]+>")


def cut_encoder(name: str, table: pd.DataFrame, folder: Path) -> None:
    """Save a BERT with only our scripts' tokens and those that the comments use, which leaves a tenth of LaBSE's."""
    revision = LABSE_REVISION if name == LABSE else None
    tokenizer, model = (auto.from_pretrained(name, revision=revision) for auto in (AutoTokenizer, AutoModel))
    table = table[table.kind != "dev"]
    sample = pd.concat([table[table.label != ""], table.sample(min(len(table), VOCABULARY_SAMPLE), random_state=0)])
    texts = [_readable(text, "") for text in sample.text[sample.kind != "foreign"]]
    uses = Counter(chain.from_iterable(tokenizer(texts, truncation=True)["input_ids"]))
    native = set("".join(map(block, LANGUAGES)))
    kept = {
        token: index
        for token, index in sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
        if uses[index] >= FEWEST_USES or token[-1] in native or token in tokenizer.all_special_tokens
    }
    weights = model.get_input_embeddings().weight[list(kept.values())]
    model.set_input_embeddings(nn.Embedding.from_pretrained(weights, freeze=False))
    model.config.vocab_size = len(kept)
    model.save_pretrained(folder)
    BertTokenizer({token: index for index, token in enumerate(kept)}, do_lower_case=False).save_pretrained(folder)


def tokenize(table: pd.DataFrame, encoder: Path, *, transliterate: bool) -> Runs:
    """The comments' token ids, as typed or with their romanised words in the script of their source."""
    return Runs.join(in_shards(_tokenize, table[["text", "home"]], encoder, transliterate))


def encode(model: nn.Module, tokens: Runs, rows: Tensor, read: Callable) -> Tensor:
    """What `read` takes from the model's output and the mask, for a batch of comments."""
    ids, mask = tokens.padded(rows)
    # bfloat16 is slower than float32 on many processors.
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
        return read(model(input_ids=ids, attention_mask=mask), mask)


def _tokenize(shard: pd.DataFrame, encoder: Path, transliterate: bool) -> tuple[np.ndarray, np.ndarray]:
    homes = shard.home.where(shard.home.isin(LANGUAGES) & transliterate, "")
    tokenizer, half = Tokenizer.from_file(str(encoder / "tokenizer.json")), MOST_TOKENS // 2
    rows = [encoding.ids for encoding in tokenizer.encode_batch_fast(list(map(_readable, shard.text, homes)))]
    # A long comment keeps both its ends, since its verdict may come last.
    rows = [ids if len(ids) <= MOST_TOKENS else ids[:half] + ids[-half:] for ids in rows]
    return np.fromiter(chain.from_iterable(rows), np.int32), np.array([len(ids) for ids in rows])


def _readable(text: str, language: str) -> str:
    """The encoder knows no emoji and no tags, so emoji and ratings become words, and the paper's tags go."""
    text = unify_signs(unicodedata.normalize("NFKC", standardise(repair(text))).lower())
    return TAG.sub("", _paper_preset(language)(ratings_in_words(text)))


@cache
def _paper_preset(language: str) -> Preprocessor:
    steps = {"normalisation": False, "spell_correction": False, "transliteration": bool(language)}
    return Preprocessor(PreprocessingConfig(preset="paper", language=language or None, **steps))
