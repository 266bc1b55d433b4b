"""Every family of pretrained encoder, tiny, against the original."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    AlbertTokenizer,
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertTokenizer,
    DebertaV2Tokenizer,
    DistilBertTokenizer,
    TokenizersBackend,
)

from ecmag import Classifier, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.export.onnx_export import export
from ecmag.train import train

from .conftest import LETTERS, SMALL_BRANCHES, WORD_PIECES
from .test_training import ROWS, write_csv

# Capitals, a letter that no vocabulary here has, and two spaces.
COMMENTS = ["Good MOVIE  படம்", "waste ж bad!", ""]
SPECIAL = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]
UNIGRAM = [(piece, -5.0) for piece in [*SPECIAL, "▁", *LETTERS, "▁good", "▁movie"]]
SHAPE = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "max_position_embeddings": 64}
SETTINGS = {
    "bert": {"intermediate_size": 32},
    "albert": {"intermediate_size": 32, "embedding_size": 8},
    "distilbert": {"hidden_dim": 32},
    "deberta-v2": {"intermediate_size": 32, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "modernbert": {"intermediate_size": 32, **dict.fromkeys(["bos_token_id", "cls_token_id"], 2)}
    | dict.fromkeys(["eos_token_id", "sep_token_id"], 3),
}


def byte_level_tokenizer():
    vocab = {token: index for index, token in enumerate([*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet()), "oo"])}
    backend = Tokenizer(models.BPE(vocab, [("o", "o")]))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return TokenizersBackend(tokenizer_object=backend, pad_token="<pad>", cls_token="[CLS]", sep_token="[SEP]")


TOKENIZERS = {
    "bert": lambda: BertTokenizer(WORD_PIECES, do_lower_case=False),
    "albert": lambda: AlbertTokenizer(UNIGRAM, do_lower_case=True),
    "distilbert": lambda: DistilBertTokenizer(WORD_PIECES),
    "deberta-v2": lambda: DebertaV2Tokenizer(UNIGRAM, pad_token="<pad>", unk_token="<unk>"),
    "modernbert": byte_level_tokenizer,
}


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    folders = {}
    for family, settings in SETTINGS.items():
        folders[family], tokenizer = str(tmp_path_factory.mktemp(family)), TOKENIZERS[family]()
        torch.manual_seed(0)
        config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=0, **SHAPE, **settings)
        AutoModelForMaskedLM.from_config(config).save_pretrained(folders[family])
        tokenizer.save_pretrained(folders[family])
    return folders


@pytest.fixture(params=SETTINGS)
def encoder(request, encoders):
    return encoders[request.param]


def batch(encoder):
    return ECMAGTokenizer.from_pretrained(encoder)(COMMENTS, padding=True, return_tensors="pt")


def test_ids_equal_the_originals_after_saving_too(encoder, tmp_path):
    expected, tokenizer = AutoTokenizer.from_pretrained(encoder)(COMMENTS), ECMAGTokenizer.from_pretrained(encoder)
    tokenizer.save_pretrained(tmp_path)
    assert tokenizer(COMMENTS).input_ids == expected.input_ids
    assert ECMAGTokenizer.from_pretrained(tmp_path)(COMMENTS).input_ids == expected.input_ids


def test_preprocessing_comes_before_the_encoders_tokenizer(encoder):
    tokenizer = ECMAGTokenizer.from_pretrained(encoder, preprocessing={"preset": "paper", "language": "tamil"})
    assert tokenizer.encode("Good padam") == AutoTokenizer.from_pretrained(encoder).encode("good படம்")


def test_typed_special_tokens_stay_text(encoder):
    tokenizer = ECMAGTokenizer.from_pretrained(encoder)
    ids = tokenizer.encode("a [SEP] <pad> [PAD]", add_special_tokens=False)
    assert not {tokenizer.sep_token_id, tokenizer.pad_token_id} & set(ids)


def test_a_tokenizer_that_states_no_limit_cuts_to_fit_the_encoder(encoder):
    assert len(ECMAGTokenizer.from_pretrained(encoder).encode("good " * 200)) <= SHAPE["max_position_embeddings"]


def test_states_equal_the_originals(encoder):
    inputs = batch(encoder)
    states = ECMAGForSequenceClassification.from_encoder(encoder).ecmag(**inputs).last_hidden_state
    torch.testing.assert_close(states, AutoModel.from_pretrained(encoder)(**inputs).last_hidden_state)


def test_padding_on_the_left_changes_nothing(encoder):
    model, tokenizer = ECMAGForSequenceClassification.from_encoder(encoder), ECMAGTokenizer.from_pretrained(encoder)
    left = tokenizer(COMMENTS, padding=True, padding_side="left", return_tensors="pt")
    torch.testing.assert_close(model(**left).logits, model(**batch(encoder)).logits)


def test_a_cut_encoder_gives_the_states_of_its_last_layer(encoder, tmp_path):
    inputs, original = batch(encoder), AutoModel.from_pretrained(encoder)
    ECMAGForSequenceClassification.from_encoder(encoder, encoder_layers=2).save_pretrained(tmp_path)
    expected = original(**inputs, output_hidden_states=True).hidden_states[2]
    expected = getattr(original, "final_norm", torch.nn.Identity())(expected)
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(**inputs).last_hidden_state, expected)


def test_only_the_top_layer_of_a_partly_frozen_encoder_trains(encoder):
    model = ECMAGForSequenceClassification.from_encoder(encoder, trainable_encoder_layers=1)
    model.train()(**batch(encoder), labels=torch.tensor([0, 1, 2])).loss.backward()
    trained = [name for name, weight in model.ecmag.encoder.named_parameters() if weight.grad is not None]
    top = "albert_layer_groups.0." if "albert" in encoder else ".2."
    assert trained
    assert all(top in name for name in trained)


def test_weights_that_were_published_only_for_pytorch_load(encoders, tmp_path):
    original = AutoModel.from_pretrained(encoders["bert"])
    original.config.save_pretrained(tmp_path)
    torch.save(original.state_dict(), tmp_path / "pytorch_model.bin")
    model = ECMAGForSequenceClassification.from_encoder(str(tmp_path))
    assert torch.equal(model.get_input_embeddings().weight, original.get_input_embeddings().weight)


def test_a_plain_list_of_word_pieces_is_a_tokenizer(encoders, tmp_path):
    AutoConfig.from_pretrained(encoders["bert"]).save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").write_text("\n".join(WORD_PIECES), encoding="utf-8")
    assert ECMAGTokenizer.from_pretrained(tmp_path).tokenize("Good movie") == ["good", "movie"]


def run(encoder, folder, *flags):
    rows = write_csv(folder / "train.csv", ROWS)
    common = ["--preprocessing=none", "--num_filters=4", "--num_train_epochs=1", "--report_to=none", "--use_cpu"]
    paths = [f"--train_file={rows}", f"--output_dir={folder / 'model'}", f"--cache_dir={folder / 'cache'}"]
    train([f"--model_name_or_path={encoder}", *paths, *common, *flags])
    return folder / "model"


@pytest.mark.parametrize("flags", [["--encoder_layers=2"], ["--trainable_encoder_layers=1"]])
def test_train_py_gives_a_model_that_classifier_runs(encoder, tmp_path, flags):
    folder = run(encoder, tmp_path, *flags)
    expected = AutoModelForSequenceClassification.from_pretrained(folder)(**batch(folder)).logits.softmax(1)
    assert Classifier(folder).predict_proba(COMMENTS) == pytest.approx(expected.detach().numpy(), abs=1e-5)


def test_it_exports(encoder, tmp_path):
    ECMAGForSequenceClassification.from_encoder(encoder, **SMALL_BRANCHES).save_pretrained(tmp_path / "model")
    ECMAGTokenizer.from_pretrained(encoder).save_pretrained(tmp_path / "model")
    export(tmp_path / "model", tmp_path / "onnx")
    expected = Classifier(tmp_path / "model").predict_proba(COMMENTS)
    assert Classifier(tmp_path / "onnx").predict_proba(COMMENTS) == pytest.approx(expected, abs=1e-4)


def test_low_rank_training_moves_each_dense_layer_by_that_rank_and_nothing_else(encoders, tmp_path):
    flags = ["--trainable_encoder_layers=1", "--low_rank=2", "--encoder_learning_rate=0.1"]
    after = AutoModel.from_pretrained(run(encoders["bert"], tmp_path, *flags)).encoder.state_dict()
    before = AutoModel.from_pretrained(encoders["bert"]).state_dict()
    moves = {name: weight - before[name] for name, weight in after.items() if not torch.equal(weight, before[name])}
    assert all(name.startswith("encoder.layer.2.") for name in moves)
    assert [int(torch.linalg.matrix_rank(move, atol=1e-5)) for move in moves.values()] == [2] * 6


def test_saved_models_load_where_ecmag_is_absent(encoders, tmp_path):
    expected = {}
    for family, encoder in encoders.items():
        model = ECMAGForSequenceClassification.from_encoder(encoder, **SMALL_BRANCHES)
        for part in (model, ECMAGTokenizer.from_pretrained(encoder)):
            part.save_pretrained(tmp_path / family)
        expected[str(tmp_path / family)] = model(**batch(encoder)).logits.softmax(1)
    job = {"models": {folder: f"{folder}-copy" for folder in expected}, "comments": COMMENTS}
    command = [sys.executable, Path(__file__).with_name("stranger.py"), json.dumps(job)]
    environment = os.environ | {"HF_HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for folder, probabilities in expected.items():
        torch.testing.assert_close(torch.tensor(json.loads(done.stdout)[folder]["pipeline"]), probabilities)
