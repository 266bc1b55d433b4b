"""`large`, with a tiny stand-in for its encoder on a stand-in Hub."""

import json
import shutil

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertModel, default_data_collator, pipeline

import ecmag
from ecmag import Classifier, ECMAGError, ECMAGForSequenceClassification
from ecmag.checkpoints import bundled
from ecmag.cli import main
from ecmag.train import train
from ecmag.training.recipes import RECIPES

from .conftest import WORD_PIECES, middling_confidence
from .hub_stand_in import Repo
from .test_publishing import stand_in_hub
from .test_training import ROWS, write_csv

COMMENTS = ["Padam semma mass 🔥", "good movie", "", "படம் waste", "cinema chennagide", "a", "ok " * 300, "good movie"]
QUERY = "ecmag.encoder.encoder.layer.0.attention.self.query.weight"
SMALL_BRANCHES = {"num_filters": 4, "attention_size": 8}


@pytest.fixture
def hub(tmp_path, monkeypatch, tiny_bert, tiny_ngram_checkpoint):
    """The package holds tiny parts of `large`, and the Hub holds their encoder."""
    files = {name: (tiny_bert / name).read_bytes() for name in ("config.json", "model.safetensors")}
    encoder = Repo(files=files | {"vocab.txt": "\n".join(WORD_PIECES).encode(), "pytorch_model.bin": b"not needed"})
    models = tmp_path / "models"
    shutil.copytree(tiny_ngram_checkpoint, models / "small")
    write_parts(models / "large", tiny_bert, encoder.sha, middling_confidence(tiny_ngram_checkpoint, COMMENTS))
    monkeypatch.setattr(bundled, "MODELS", models)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    with stand_in_hub(tmp_path / "home") as hub:
        hub.repos["someone/encoder"] = Repo(files={"config.json": b"a later commit"}, tags={"pinned": encoder})
        yield hub


def write_parts(folder, encoder, revision, sure):
    torch.manual_seed(0)
    weights = ECMAGForSequenceClassification.from_encoder(str(encoder), **SMALL_BRANCHES).state_dict()
    weights = {name: weight for name, weight in weights.items() if not name.startswith("ecmag.encoder.")}
    weights |= {f"{QUERY}.up": torch.randn(16, 2), f"{QUERY}.down": torch.randn(2, 16)}
    weights["vocabulary"] = torch.tensor([index for piece, index in WORD_PIECES.items() if piece != "фильм"])
    plan = {"encoder": "someone/encoder", "revision": revision, "encoder_bytes": 1_900_000_000, "model": SMALL_BRANCHES}
    plan["tokenizer"] = {"preprocessing": {"preset": "native"}, "model_max_length": 64}
    plan["blend"] = {
        "transformer_trust": 0.7,
        "ngram_trusts": [0.4, 0, 0, 0.2],
        "offsets": [0] * 5,
        "sure_confidence": sure,
    }
    folder.mkdir()
    save_file(weights, folder / "trained.safetensors")
    (folder / "plan.json").write_text(json.dumps(plan))
    (folder / "README.md").write_text("---\ntags: [ecmag]\n---\n# The card\n")


def test_the_package_holds_at_most_15_mb_of_it_for_the_encoder_that_its_recipe_names():
    parts, recipe = bundled.MODELS / "large", (RECIPES / "large.yaml").read_text()
    plan = json.loads((parts / "plan.json").read_bytes())
    assert sum(path.stat().st_size for path in parts.iterdir()) < 15e6
    assert f"{plan['encoder']}@{plan['revision']}" in recipe


def test_first_use_downloads_only_the_pinned_encoder_and_says_its_size(hub, capsys):
    ecmag.model_path("large")
    assert "someone/encoder (1.9 GB)" in capsys.readouterr().err
    assert sorted(hub.downloads) == ["config.json", "model.safetensors", "vocab.txt"]


def test_later_uses_are_silent_and_need_neither_the_hub_nor_its_cache(hub, tmp_path, capsys):
    first = Classifier("large").predict(COMMENTS)
    shutil.rmtree(tmp_path / "home")
    hub.requests.clear(), capsys.readouterr()
    assert Classifier("large").predict(COMMENTS) == first
    assert (hub.requests, capsys.readouterr().err) == ([], "")


def test_a_new_small_makes_a_new_large_from_the_cached_encoder(hub):
    before = ecmag.model_path("large")
    weights = load_file(bundled.MODELS / "small" / "model.safetensors")
    save_file(weights | {"fusion.bias": torch.ones(5)}, bundled.MODELS / "small" / "model.safetensors")
    hub.requests.clear()
    assert ecmag.model_path("large") != before
    assert hub.requests == []


def test_with_no_network_it_says_what_is_needed_and_leaves_nothing_broken(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ECMAGError, match=r"large needs one download of 1\.9 GB, someone/encoder"):
        Classifier("large")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert len(Classifier("large").predict(COMMENTS)) == len(COMMENTS)


def test_small_downloads_nothing(hub):
    Classifier().predict(COMMENTS)
    assert hub.requests == []


def test_the_encoder_gets_its_updates_and_keeps_each_kept_tokens_vector(hub, tiny_bert):
    folder, original = ecmag.model_path("large"), BertModel.from_pretrained(tiny_bert)
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    trained = load_file(bundled.MODELS / "large" / "trained.safetensors")
    expected = original.encoder.layer[0].attention.self.query.weight + trained[f"{QUERY}.up"] @ trained[f"{QUERY}.down"]
    torch.testing.assert_close(model.state_dict()[QUERY], expected)
    vector = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids("படம்")]
    assert torch.equal(vector, original.get_input_embeddings().weight[WORD_PIECES["படம்"]])
    assert len(tokenizer) == len(WORD_PIECES) - 1


@pytest.mark.parametrize("batch_size", [1, 3])
def test_pipeline_gives_the_classifiers_probabilities(hub, batch_size):
    classify = pipeline("text-classification", model=ecmag.model_path("large"), batch_size=batch_size, top_k=None)
    for scores, prediction in zip(classify(COMMENTS), Classifier("large").predict(COMMENTS), strict=True):
        assert {each["label"]: each["score"] for each in scores} == pytest.approx(prediction.probabilities, abs=1e-5)


def test_sure_comments_and_all_languages_are_smalls_and_only_the_rest_are_encoded(hub, monkeypatch):
    encoded, forward = [], BertModel.forward
    monkeypatch.setattr(
        BertModel, "forward", lambda *args, **kw: encoded.extend(kw["input_ids"]) or forward(*args, **kw)
    )
    small, large = (Classifier(name).score(COMMENTS) for name in ("small", "large"))
    is_sure = small.probabilities.max(1) >= Classifier("large").config.sure_confidence
    assert 0 < is_sure.sum() < len(COMMENTS)
    assert np.isclose(small.probabilities, large.probabilities, atol=1e-5).all(1).tolist() == is_sure.tolist()
    assert len(encoded) == len({text for text, sure in zip(COMMENTS, is_sure, strict=True) if not sure})
    assert large.languages == small.languages


def test_once_it_has_trained_no_comment_is_left_to_small(hub, tmp_path):
    folder = ecmag.model_path("large")
    inputs = AutoTokenizer.from_pretrained(folder)(COMMENTS, padding=True, return_tensors="pt")
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    model.train()(**inputs)
    model.save_pretrained(tmp_path / "tuned")
    expected = AutoModelForSequenceClassification.from_pretrained(folder, sure_confidence=None)(**inputs).logits
    tuned = AutoModelForSequenceClassification.from_pretrained(tmp_path / "tuned")
    torch.testing.assert_close(tuned(**inputs).logits, expected)


def test_comments_padded_to_one_length_stack(tiny_joined_checkpoint):
    tokenizer = AutoTokenizer.from_pretrained(tiny_joined_checkpoint)
    batch = default_data_collator([tokenizer(text, padding="max_length", max_length=16) for text in COMMENTS])
    assert batch["input_ids"].shape == (len(COMMENTS), 16)
    assert len(batch["character_ids"]) == len(COMMENTS)


def test_comments_of_as_many_tokens_need_no_padding(tiny_joined_checkpoint):
    batch = AutoTokenizer.from_pretrained(tiny_joined_checkpoint)(["good", "movie"], return_tensors="pt")
    assert len(batch["character_ids"]) == 2


def test_leaving_out_the_characters_is_an_error_that_says_so(tiny_joined_checkpoint):
    with pytest.raises(ValueError, match="Pass it all of the tokenizer's outputs"):
        AutoModelForSequenceClassification.from_pretrained(tiny_joined_checkpoint)(torch.tensor([[2, 9, 3]]))


def test_it_exports(hub, tmp_path):
    main(["export", "large", "-o", str(tmp_path / "onnx")])
    expected = Classifier("large").predict_proba(COMMENTS)
    assert Classifier(tmp_path / "onnx").predict_proba(COMMENTS) == pytest.approx(expected, abs=1e-4)


def test_it_publishes_whole(hub):
    main(["publish", "large", "someone/copy"])
    assert Classifier("someone/copy").predict(COMMENTS) == Classifier("large").predict(COMMENTS)


def test_it_explains(hub, capsys):
    main(["explain", "--model", "large", "--text", "Padam semma mass"])
    assert Classifier("large").predict("Padam semma mass")[0].label in capsys.readouterr().out


def test_train_py_teaches_it_new_labels_and_leaves_its_ngram_model_alone(hub, tmp_path):
    rows = [(text, {"Positive": "keep", "Negative": "drop"}[label]) for text, label in ROWS]
    paths = [f"--train_file={write_csv(tmp_path / 'rows.csv', rows)}", f"--cache_dir={tmp_path / 'cache'}"]
    train(["--model_name_or_path=large", f"--output_dir={tmp_path / 'out'}", "--num_train_epochs=2", *paths])
    assert Classifier(tmp_path / "out").labels == ["drop", "keep"]
    before, after = (
        load_file(f"{folder}/model.safetensors") for folder in (ecmag.model_path("large"), tmp_path / "out")
    )
    assert all(torch.equal(before[name], after[name]) for name in before if name.startswith("ngram_model."))
