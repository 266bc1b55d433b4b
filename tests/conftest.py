import io
import os
import string
import sys
from pathlib import Path

import pytest
import torch
from transformers import (
    BertConfig,
    BertModel,
    BertTokenizer,
    XLMRobertaConfig,
    XLMRobertaForMaskedLM,
    XLMRobertaTokenizer,
)

from ecmag import Classifier, ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.joining import Blend, join_models
from ecmag.ngram_encoder import FIRST_TOKENS

LETTERS = [*string.ascii_letters, *string.digits, *string.punctuation, *map(chr, range(0xB82, 0xBCE)), "🔥"]
CHARACTERS = [(piece, -5.0) for piece in dict.fromkeys([*FIRST_TOKENS, *LETTERS, "<mask>"])]
PIECES = CHARACTERS + [(f"▁{word}", -1.0) for word in ["super", "good", "bad", "movie", "mass", "waste", "படம்"]]
WORD_PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
WORD_PIECES = {piece: index for index, piece in enumerate([*WORD_PIECES, "good", "movie", "Good", "фильм", "படம்"])}
SMALL_BRANCHES = {
    "num_filters": 8,
    "cnn_hidden_size": 8,
    "attention_size": 8,
    "attention_heads": 2,
    "gru_input_size": 8,
    "gru_hidden_size": 4,
}


@pytest.fixture(scope="session", autouse=True)
def private_graph_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("ECMAG_DATA", "")) / "fire2021"
    if not folder.is_dir():
        pytest.skip("set ECMAG_DATA to the folder that holds fire2021/")
    return folder.parent


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random XLM-R, saved as the real one is."""
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=len(PIECES),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=130,
        initializer_range=0.2,
    )
    XLMRobertaForMaskedLM(config).save_pretrained(folder)
    XLMRobertaTokenizer(vocab=PIECES, model_max_length=128).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory, tiny_encoder):
    """The paper's system, tiny and untrained."""
    folder = tmp_path_factory.mktemp("checkpoint")
    torch.manual_seed(0)
    ECMAGForSequenceClassification.from_encoder(str(tiny_encoder), **SMALL_BRANCHES).save_pretrained(folder)
    preprocessing = {"preset": "paper", "language": "tamil"}
    ECMAGTokenizer.from_pretrained(tiny_encoder, preprocessing=preprocessing, model_max_length=64).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def tiny_ngram_checkpoint(tmp_path_factory):
    """The bundled models' kind, tiny and untrained."""
    folder = tmp_path_factory.mktemp("ngram_checkpoint")
    torch.manual_seed(0)
    config = ECMAGConfig(
        encoder_type="ngram",
        branches=["cnnt", "mhgru", "ngram"],
        trainable_encoder_layers=-1,
        first_letter_id=len(FIRST_TOKENS),
        min_ngram_length=3,
        languages=["tamil", "malayalam", "kannada", "telugu", "english", "hindi", "other"],
        language_size=4,
        attention_window=8,
        attention_residual=True,
        ngram_fades_after=6,
        word_size=8,
        word_buckets=512,
        ngram_buckets=1024,
        filter_sizes=[1, 2, 3],
        **SMALL_BRANCHES,
    )
    ECMAGForSequenceClassification(config).save_pretrained(folder)
    ECMAGTokenizer(vocab=CHARACTERS, preprocessing={"preset": "phonetic"}, model_max_length=512).save_pretrained(folder)
    return folder


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves content under a name, or as standard input, and gives the path."""

    def save(content, name="comments.csv"):
        data = content if isinstance(content, bytes) else content.encode()
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            return name
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random stand-in for LaBSE."""
    folder = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(WORD_PIECES), initializer_range=0.2, **shape)).save_pretrained(folder)
    BertTokenizer(WORD_PIECES, do_lower_case=False).save_pretrained(folder)
    return folder


def middling_confidence(checkpoint, comments):
    """A confidence that the model has in some of the comments, and not in others."""
    return float(Classifier(checkpoint).predict_proba(comments).max(1).mean())


@pytest.fixture(scope="session")
def tiny_joined_checkpoint(tmp_path_factory, tiny_bert, tiny_ngram_checkpoint):
    """`large`'s kind, tiny and untrained. Its n-gram model is sure of some comments."""
    folder = tmp_path_factory.mktemp("joined_checkpoint")
    torch.manual_seed(0)
    transformer = ECMAGForSequenceClassification.from_encoder(str(tiny_bert), **SMALL_BRANCHES)
    ngrams = ECMAGForSequenceClassification.from_pretrained(tiny_ngram_checkpoint)
    sure = middling_confidence(tiny_ngram_checkpoint, ["super movie", "waste படம்", "good good bad", "mass"])
    join_models(transformer, ngrams, Blend(0.7, [0.4, 0, 0, 0.2], [0.1, 0, 0, -0.1, 0], sure)).save_pretrained(folder)
    characters = ECMAGTokenizer.from_pretrained(tiny_ngram_checkpoint).as_ngram_tokenizer()
    settings = {"preprocessing": {"preset": "native"}, "ngram_tokenizer": characters, "model_max_length": 64}
    ECMAGTokenizer.from_pretrained(tiny_bert, **settings).save_pretrained(folder)
    return folder
