import json
import shutil
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag import Classifier, ECMAGConfig, ECMAGError, ECMAGTokenizer
from ecmag.cli import main
from ecmag.inference.explanation import explain_all

COMMENT = "Padam SEMMA🔥 படம் super"


@pytest.fixture(scope="module")
def classifier(tiny_ngram_checkpoint):
    return Classifier(tiny_ngram_checkpoint)


@pytest.fixture(scope="module", params=["tiny_checkpoint", "tiny_ngram_checkpoint"])
def any_classifier(request):
    return Classifier(request.getfixturevalue(request.param))


@pytest.fixture
def explain(tiny_ngram_checkpoint, capsys):
    def run(*arguments):
        return main(["explain", "--model", str(tiny_ngram_checkpoint), *map(str, arguments)]), *capsys.readouterr()

    return run


def weights(explanation):
    return [word.weight for word in explanation.words]


def test_a_weight_is_the_fall_in_log_odds_without_the_word(any_classifier):
    explanation = any_classifier.explain(COMMENT)
    without = ["SEMMA🔥 படம் super", "Padam 🔥 படம் super", "Padam SEMMA படம் super", "Padam SEMMA🔥 super"]
    answers = any_classifier.predict([COMMENT, *without, "Padam SEMMA🔥 படம்"])
    shares = np.array([answer.probabilities[explanation.label] for answer in answers])
    odds = np.log(shares / (1 - shares))
    assert [word.text for word in explanation.words] == ["Padam", "SEMMA", "🔥", "படம்", "super"]
    assert weights(explanation) == pytest.approx(odds[0] - odds[1:], abs=2e-6)
    assert any(weights(explanation))


def test_an_explanation_agrees_with_the_prediction_and_the_branches(any_classifier):
    explanation, [prediction] = any_classifier.explain(COMMENT), any_classifier.predict([COMMENT])
    assert explanation.label == prediction.label
    assert explanation.probabilities == pytest.approx(prediction.probabilities, abs=1e-5)
    assert explanation.preprocessed == any_classifier.tokenizer.preprocess(COMMENT)
    branches = any_classifier.branch_proba([COMMENT])
    assert explanation.votes == {name: any_classifier.labels[rows.argmax()] for name, rows in branches.items()}


@pytest.mark.parametrize(
    "words",
    [
        ["mass", "🔥🔥🔥", "😡", "da"],
        ["👍", "👍🏽👍🏽", "👨‍👩‍👧", "👨", "❤️❤️"],
        ["🇮🇳🇮🇳", "🇱🇰", "no", "1️⃣"],
        ["super...", "padam,", "அருமை!!", "mass"],
        ["https://example.com/a?b=c"],
        ["1,000"],
        ["അവന്\u200d"],
    ],
)
def test_glued_words_and_emoji_come_apart_whole(classifier, words):
    assert [word.text for word in classifier.explain("".join(words)).words] == words


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text() | st.text("a ,.\n🔥👍🏽🇮\u200d\ufe0f\u20e31ப்"))
def test_words_cover_any_comment_as_it_was_typed(classifier, text):
    words = classifier.explain(text).words
    assert all(text[word.start : word.end] == word.text and np.isfinite(word.weight) for word in words)
    assert "".join("".join(word.text for word in words).split()) == "".join(text.split())


def test_a_certain_answer_keeps_its_weights(classifier, tiny_ngram_checkpoint, tmp_path):
    # Raising one label's logit changes its log-odds by a constant, so no weight should move.
    model, expected = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "certain"), classifier.explain(COMMENT)
    offsets = [20.0 * (label == expected.label) for label in classifier.labels]
    ECMAGConfig.from_pretrained(model, logit_offsets=offsets, temperature=0.5).save_pretrained(model)
    certain = Classifier(model).explain(COMMENT)
    ECMAGConfig.from_pretrained(model, logit_offsets=[offset / 20 for offset in offsets]).save_pretrained(model)
    unsure = Classifier(model).explain(COMMENT)
    assert certain.confidence == 1 > unsure.confidence
    assert max(map(abs, weights(unsure))) > 1e-4
    assert weights(certain) == pytest.approx(weights(unsure), abs=2e-5)


def test_the_tail_that_the_model_never_reads_weighs_nothing(any_classifier):
    short, long = (any_classifier.explain("good movie, bad songs " * repeats) for repeats in (50, 500))
    assert long.characters_read == short.characters_read < len(short.text)
    assert long.probabilities == pytest.approx(any_classifier.predict([long.text])[0].probabilities, abs=1e-5)
    assert weights(long) == pytest.approx(weights(short) + [0] * 1800, abs=1e-6)
    assert any(weights(long))
    assert not any(word.weight for word in long.words if word.start >= long.characters_read)


def test_a_long_comment_is_weighed_in_passages_at_a_cost_in_step_with_its_length(tiny_ngram_checkpoint, tmp_path):
    model = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "long")
    ECMAGTokenizer.from_pretrained(model, model_max_length=65_536).save_pretrained(model)
    classifier, scored = Classifier(model), []
    score = classifier.score
    classifier.score = lambda texts: scored.extend(texts) or score(texts)
    text = " ".join(f"w{number}" for number in range(1000))
    explanation = classifier.explain(text)
    assert (explanation.characters_read, explanation.cut) == (len(text), False)
    assert np.count_nonzero(weights(explanation)) > 990
    assert sum(map(len, scored)) < 50 * len(text)


def test_the_command_says_how_many_comments_were_cut(explain):
    _, output, errors = explain("--json", "--text", "good movie " * 200, "--text", "ok")
    assert [json.loads(line)["cut"] for line in output.splitlines()] == [True, False]
    assert "cut 1 comment" in errors


def test_many_comments_get_the_explanations_they_get_alone(classifier):
    texts = ["", COMMENT, "mokka"] * 30
    alone = {text: classifier.explain(text) for text in set(texts)}
    for text, explanation in zip(texts, explain_all(classifier, texts), strict=True):
        assert weights(explanation) == pytest.approx(weights(alone[text]), abs=1e-5)
        assert explanation.branches["ngram"] == pytest.approx(alone[text].branches["ngram"], abs=1e-5)


def test_without_other_language_weights_stay_finite(tiny_ngram_checkpoint):
    explanation = Classifier(tiny_ngram_checkpoint, other_language=False).explain(COMMENT)
    assert explanation.probabilities["other_language"] == 0
    assert np.isfinite(weights(explanation)).all()


def test_a_missing_value_is_refused(classifier):
    with pytest.raises(ECMAGError, match="text was expected"):
        classifier.explain(None)


def test_a_file_gives_a_line_of_json_for_each_comment(explain, classifier, tmp_path):
    (tmp_path / "comments.csv").write_text(f"id,text\n1,{COMMENT}\n2,\n3,mokka\n", encoding="utf-8")
    first, second = map(json.loads, explain(tmp_path / "comments.csv", "--json")[1].splitlines())
    assert (first["text"], second["text"]) == (COMMENT, "mokka")
    assert [word["weight"] for word in first["words"]] == pytest.approx(weights(classifier.explain(COMMENT)), abs=1e-5)


def test_control_characters_never_reach_the_terminal(explain):
    text = "semma\x1b[2J \x9b31m\u202emass\x07\r\npadam"
    plain, as_json = explain("--text", text)[1], explain("--text", text, "--json")[1]
    assert not set("\x1b\x9b\u202e\x07\r") & set(plain + as_json)
    assert plain.startswith(r"semma\u001b[2J \u009b31m\u202emass\u0007 padam")
    assert json.loads(as_json)["text"] == text


def test_words_are_coloured_on_a_terminal_unless_no_color_is_set(tiny_ngram_checkpoint, tmp_path, monkeypatch, capsys):
    # A low temperature turns an untrained model's faint weights into strong ones.
    model = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "strong")
    ECMAGConfig.from_pretrained(model, temperature=0.01).save_pretrained(model)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for no_color, coloured in [("", True), ("1", False)]:
        monkeypatch.setenv("NO_COLOR", no_color)
        main(["explain", "--model", str(model), "--text", COMMENT])
        assert ("\x1b[" in capsys.readouterr().out) is coloured


def test_an_empty_comment_gets_a_message(explain):
    assert explain("--text", " ") == (1, "", "ecmag: Expected a comment to explain, but --text holds no text.\n")


def test_the_page_never_replaces_its_input(explain, tmp_path):
    source = tmp_path / "comments.html"
    source.write_text("text\nsemma\n")
    assert "is the input" in explain(source, "--html", source)[2]
    assert source.read_text() == "text\nsemma\n"
