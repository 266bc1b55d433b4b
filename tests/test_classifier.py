import pickle
import shutil

import numpy as np
import pytest
import torch
from datasets.fingerprint import Hasher
from hypothesis import example, given, settings
from hypothesis import strategies as st
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ecmag import Classifier, ECMAGError

PIECES = ["padam", "Semmaaa", "படம்", "്", "ಚೆನ್ನಾಗಿದೆ", "🔥", "👍🏽", "<s>", "<pad>", "▁", "·", "'", " ", "\n", "\b", "@a"]
COMMENTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=4), max_size=12).map("".join)


@pytest.fixture(scope="module", params=["tiny_checkpoint", "tiny_ngram_checkpoint"])
def checkpoint(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def classifier(checkpoint):
    return Classifier(checkpoint)


@pytest.fixture(scope="module")
def reference(checkpoint):
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    return torch.no_grad()(lambda text: model(**tokenizer(text, return_tensors="pt")).logits.softmax(1)[0].numpy())


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(COMMENTS, min_size=1, max_size=5))
@example([""])
@example(["'", "\ud800", "நல்ல padam " * 400, "ok", "x" * 5000])
@example([" ".join(f"w{row}x{word}" for word in range(20)) for row in range(120)])
def test_any_batch_gets_the_plain_models_probabilities(classifier, reference, comments):
    np.testing.assert_allclose(classifier.predict_proba(comments), [reference(text) for text in comments], atol=1e-5)


def test_a_prediction_names_its_most_likely_label(classifier):
    [prediction] = classifier.predict(["Padam semma"])
    assert list(prediction.probabilities) == classifier.labels
    assert prediction.confidence == prediction.probabilities[prediction.label] == max(prediction.probabilities.values())


def test_a_bare_string_is_one_comment_and_no_comments_are_none(classifier):
    assert classifier.predict("super") == classifier.predict(iter(["super"]))
    assert classifier.predict([]) == []


def test_a_missing_value_is_refused_by_position(classifier):
    with pytest.raises(ECMAGError, match="Comment 1 is nan"):
        classifier.predict(["super", float("nan")])


def test_without_other_language_the_rest_share_its_probability(checkpoint, classifier):
    [five] = classifier.predict_proba(["good movie"])
    [four] = Classifier(checkpoint, other_language=False).predict_proba(["good movie"])
    np.testing.assert_allclose(four, [*five[:4] / five[:4].sum(), 0])


def test_a_pickle_is_small_and_keeps_the_options(checkpoint):
    original = Classifier(checkpoint, other_language=False)
    assert len(pickle.dumps(original)) < 2000
    assert pickle.loads(pickle.dumps(original)).predict(["mass"]) == original.predict(["mass"])


def test_new_weights_in_the_same_folder_change_the_datasets_fingerprint(checkpoint, tmp_path):
    shutil.copytree(checkpoint, tmp_path, dirs_exist_ok=True)
    before = Hasher.hash(Classifier(tmp_path))
    assert Hasher.hash(Classifier(tmp_path)) == before
    AutoModelForSequenceClassification.from_pretrained(checkpoint).save_pretrained(tmp_path)
    assert Hasher.hash(Classifier(tmp_path)) != before


def test_each_comment_gets_the_plain_models_language_unless_it_has_no_words(tiny_ngram_checkpoint):
    model = AutoModelForSequenceClassification.from_pretrained(tiny_ngram_checkpoint)
    comments, wordless = ["padam semma", "படம்", "@a ok"], ["", "🔥 10/10 !!", "@ரவி https://example.com/a", ":D"]
    batch = AutoTokenizer.from_pretrained(tiny_ngram_checkpoint)(comments, padding=True, return_tensors="pt")
    best = model(**batch, output_language_logits=True).language_logits.argmax(1)
    classifier = Classifier(tiny_ngram_checkpoint)
    expected = [classifier.languages[index] for index in best] + [""] * len(wordless)
    assert classifier.score(comments + wordless).languages == expected
    assert [prediction.language for prediction in classifier.predict(comments + wordless)] == expected


def test_a_model_that_cannot_tell_languages_names_none(tiny_checkpoint):
    classifier = Classifier(tiny_checkpoint)
    assert classifier.languages == []
    assert classifier.score(["padam"]).languages is classifier.predict(["padam"])[0].language is None


def test_scores_say_which_comments_were_cut(classifier):
    assert classifier.score(["ok", "good movie " * 300, "", "a," * 400]).cut.tolist() == [False, True, False, True]
