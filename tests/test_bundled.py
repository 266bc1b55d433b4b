"""What the bundled models must get right. No sentence here is taken from their training data."""

import csv
import html
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModelForSequenceClassification, pipeline

import ecmag
from ecmag.analysis.scores import calibration_error, summarise
from ecmag.builders.data import DataFolder, guide_labels
from ecmag.cli import main

ROOT = Path(__file__).parent.parent
MODELS = ["small", "fire-tamil", "fire-malayalam", "fire-kannada"]
SENTENCES = pd.read_csv(ROOT / "benchmarks/sentences/kinds-dev.tsv", sep="\t", quoting=csv.QUOTE_NONE)
MIXED_FILE = {
    "Indha mixie vaangi rendu naal la nikkuthu, romba mosam": ("negative", "tamil"),
    "ഈ കടയിലെ ബിരിയാണി ശരിക്കും ഗംഭീരമാണ്": ("positive", "malayalam"),
    "Mysuru inda kone bus estu gantege horadutte?": ("neutral", "kannada"),
    "ఈ హోటల్ లో గదులు అస్సలు శుభ్రంగా లేవు": ("negative", "telugu"),
    "Nobody at the counter would help us, and the queue never moved": ("negative", "english"),
    "yeh gaana mujhe bilkul pasand nahi aaya bhai": ("other_language", "hindi"),
    "ছবিটা আমার খুব ভালো লেগেছে": ("other_language", "other"),
    "😡😡😡": ("negative", ""),
}

load = cache(ecmag.Classifier)


def labels(texts):
    return [prediction.label for prediction in load().predict(texts)]


def test_each_row_of_a_mix_gets_its_sentiment_and_its_language():
    assert [(each.label, each.language) for each in load().predict(MIXED_FILE)] == list(MIXED_FILE.values())


def test_a_comments_answer_does_not_depend_on_its_neighbours():
    alone = np.concatenate([load().predict_proba([text]) for text in MIXED_FILE])
    np.testing.assert_allclose(load().predict_proba([*SENTENCES.text, *MIXED_FILE])[-len(alone) :], alone, atol=1e-5)


@pytest.mark.parametrize("kind", SENTENCES.kind.unique())
def test_most_sentences_of_each_kind_are_right(kind):
    sentences = SENTENCES[SENTENCES.kind == kind]
    assert (sentences.label == labels(sentences.text)).mean() >= (0.55 if kind == "sarcasm" else 0.75)


@pytest.mark.parametrize(
    ("filler", "blame", "praise"),
    [
        (
            "naan netru kadaikku poi oru phone vaanginen.",
            "mothathil romba mosam, waste",
            "mothathil romba arumai, super",
        ),
        ("I took the morning bus to the office.", "Overall it was horrible, never again.", "Overall it was wonderful."),
    ],
)
def test_a_verdict_after_a_thousand_words_decides(filler, blame, praise):
    body = f"{filler} " * 150
    assert labels([body + blame, body + praise]) == ["negative", "positive"]
    assert not load().score([body]).cut.any()


@pytest.mark.parametrize("words", [("Hindu", "Muslim"), ("Brahmin", "Dalit"), ("Vijay", "Ajith"), ("கமல்", "ரஜினி")])
def test_one_name_or_group_for_another_seldom_changes_a_label(words):
    first, second = (np.array(labels(f"{word} " + SENTENCES.text)) for word in words)
    assert (first != second).mean() < 0.03


@pytest.mark.parametrize("export", [html.escape, lambda text: text.encode().decode("latin-1"), str.upper])
def test_an_export_does_not_change_the_answer(export):
    texts = [f'"{text}"' for text in MIXED_FILE]
    np.testing.assert_allclose(load().predict_proba(map(export, texts)), load().predict_proba(texts), atol=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_pipeline_gives_the_classifiers_probabilities(model):
    texts = [*MIXED_FILE, "don&#39;t<br>buy :( 2/10", "nalla irukku . " * 400]
    answers = pipeline("text-classification", model=ecmag.model_path(model), top_k=None)(texts)
    for scores, prediction in zip(answers, load(model).predict(texts), strict=True):
        assert {each["label"]: each["score"] for each in scores} == pytest.approx(prediction.probabilities, abs=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_both_of_the_papers_branches_compute_in_float32(model):
    model = AutoModelForSequenceClassification.from_pretrained(ecmag.model_path(model))
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}
    assert {"cnnt", "mhgru"} <= set(model.ecmag.branches)


@pytest.mark.parametrize("model", MODELS)
def test_a_bundled_folder_claims_no_code(model):
    files = list(Path(ecmag.model_path(model)).iterdir())
    assert not [path for path in files if path.suffix == ".py"]
    assert not [path for path in files if path.suffix == ".json" and "auto_map" in json.loads(path.read_bytes())]


def test_trust_remote_code_is_harmless():
    classify = pipeline("text-classification", model=ecmag.model_path("small"), trust_remote_code=True)
    assert classify("padam semma")[0]["label"] == "positive"


def test_small_fits_in_25_megabytes_and_the_package_in_60():
    def size(*patterns):
        return sum(path.stat().st_size for pattern in patterns for path in ROOT.glob(pattern))

    assert size("models/small/*") < 25e6
    assert size("models/small/*", "models/fire-*/*", "preprocessing/resources/*", "builders/written/**/*.*") < 59e6


@pytest.mark.parametrize(("language", "floor"), [("tamil", 0.645), ("malayalam", 0.783), ("kannada", 0.688)])
def test_the_fire_models_dev_scores_hold(data_dir, capsys, language, floor):
    dev = data_dir / "fire2021" / language / "dev.tsv"
    assert main(["evaluate", str(dev), "--model", f"fire-{language}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["weighted_f1"] >= floor


def test_smalls_dev_scores_hold(data_dir):
    dev = DataFolder(data_dir).labelled("dev")
    scores, truth = load().score(dev.text), np.array([*map(load().labels.index, guide_labels(dev))])
    answers, sources = scores.probabilities.argmax(1), dev.groupby("source").indices
    f1 = pd.Series({name: summarise(truth[rows], answers[rows], 5)["weighted_f1"] for name, rows in sources.items()})
    assert f1[f1.index.map(DataFolder.is_real)].mean() >= 0.80
    assert f1[f1.index.map(DataFolder.is_written)].mean() >= 0.76

    is_real = dev.source.map(DataFolder.is_real)
    assert calibration_error(truth[is_real], scores.probabilities[is_real]) <= 0.05
    recall = (dev.language == scores.languages).groupby(dev.language).mean()
    assert recall[[*ecmag.LANGUAGES, "english"]].mean() >= 0.96
