import csv
import json
import shutil

import numpy as np
import pytest

from ecmag import Classifier, ECMAGConfig
from ecmag.analysis.evaluation import Evaluation
from ecmag.analysis.scores import calibration_error, summarise
from ecmag.cli import main

TEXTS = ["semma padam", "படம் அருமை", "mokka படம்", "🔥", "<img src=x onerror=alert(1)>", "eppo release?"]
CORPUS_LABELS = ["Positive", "Positive", "Negative", "Mixed_feelings", "not-Tamil", "unknown_state"]
REFERENCES = [0, 0, 1, 2, 4, 3]


@pytest.fixture
def evaluate(tmp_path, tiny_ngram_checkpoint, capsys):
    def run(*options, texts=TEXTS, labels=CORPUS_LABELS, model=tiny_ngram_checkpoint):
        with (tmp_path / "dev.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        status = main(["evaluate", str(tmp_path / "dev.csv"), "--model", str(model), *map(str, options)])
        return status, *capsys.readouterr()

    return run


def test_json_holds_the_scores_of_the_models_own_answers(evaluate, tiny_ngram_checkpoint):
    # Enough rows to be scored in several steps.
    _, output, _ = evaluate("--json", texts=TEXTS * 100, labels=CORPUS_LABELS * 100)
    figures, probabilities = json.loads(output), Classifier(tiny_ngram_checkpoint).predict_proba(TEXTS)
    for name, score in summarise(REFERENCES, probabilities.argmax(1), 5).items():
        assert figures[name] == pytest.approx(score)
        assert figures["intervals"][name][0] <= score <= figures["intervals"][name][1]
    assert figures["calibration_error"] == pytest.approx(calibration_error(REFERENCES, probabilities), abs=1e-5)
    assert [label["comments"] for label in figures["labels"].values()] == [200, 100, 100, 100, 100]
    assert [sum(row) for row in figures["confusion_matrix"]] == [200, 100, 100, 100, 100]


def test_it_says_how_many_comments_the_model_cut(evaluate):
    assert "cut" not in evaluate()[2].split()
    # The long comments fall in different steps.
    texts = ["semma padam " * 200, *["mokka"] * 600, "nalla illa " * 200]
    assert "The model cut 2 comments" in evaluate(texts=texts, labels=["positive"] * len(texts))[2]


def test_the_table_shows_what_the_json_holds(evaluate):
    figures, table = json.loads(evaluate("--json")[1]), evaluate()[1]
    assert "{:.3f} ({:.3f}-{:.3f})".format(figures["weighted_f1"], *figures["intervals"]["weighted_f1"]) in table
    assert table.splitlines()[-1].split() == ["other_language", *map(str, figures["confusion_matrix"][-1])]


def test_a_checkpoints_own_labels_are_used(evaluate, tiny_ngram_checkpoint, tmp_path):
    model = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "topics")
    topics = ["song", "story", "cast", "ticket", "spam"]
    ECMAGConfig.from_pretrained(model, id2label=dict(enumerate(topics))).save_pretrained(model)
    labels = json.loads(evaluate("--json", labels=["spam"] * 5 + ["story"], model=model)[1])["labels"]
    assert [(name, label["comments"]) for name, label in labels.items()] == list(
        zip(topics, [0, 1, 0, 0, 5], strict=True)
    )


def test_a_label_that_the_model_lacks_is_named(evaluate):
    status, output, errors = evaluate(labels=["angry", *CORPUS_LABELS[1:]])
    assert (status, output) == (1, "")
    assert "'angry'" in errors


def test_without_other_language_such_rows_count_as_mistakes(evaluate):
    _, output, errors = evaluate("--json", "--no-other-language")
    assert [row[-1] for row in json.loads(output)["confusion_matrix"]] == [0] * 5
    assert "count as mistakes: 1" in errors


def test_rows_without_text_are_left_out_and_counted(evaluate):
    _, output, errors = evaluate("--json", texts=[" ", *TEXTS[1:]])
    assert [label["comments"] for label in json.loads(output)["labels"].values()] == [1] * 5
    assert "no text: 1" in errors


def test_results_are_split_by_script():
    answers = np.eye(2)[[0, 1, 0, 0, 0, 1]]
    texts = ["semma", "super 🔥", "படം ಹಾಡು", "പാട്ട്", "mokka படம்", "🔥 100"]
    scripts = Evaluation(texts, [0] * 6, answers, ["yes", "no"]).summary()["scripts"]
    found = {script: (scores["comments"], scores["accuracy"]) for script, scores in scripts.items()}
    assert found == {"latin": (2, 0.5), "native": (2, 1), "both": (1, 1), "neither": (1, 0)}


def test_the_surest_mistakes_come_first():
    probabilities = np.array([[0.4, 0.6], [0.99, 0.01], [0.1, 0.9], [0.3, 0.7]])
    mistakes = Evaluation(list("abcd"), [0] * 4, probabilities, ["yes", "no"]).mistakes(2)
    assert mistakes == [("c", "yes", "no", 0.9), ("d", "yes", "no", 0.7)]


def test_the_report_holds_the_figures(evaluate, tmp_path):
    figures = json.loads(evaluate("--json", "--report", tmp_path / "report.html")[1])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "{:.3f}–{:.3f}".format(*figures["intervals"]["macro_f1"]) in page
    assert str(tmp_path.parent) not in page
    assert page.count("<circle") == len(figures["reliability"])
    assert page.count('<p class="typed">') == round(len(TEXTS) * (1 - figures["accuracy"]))


@pytest.mark.parametrize(("name", "message"), [("dev.csv", "ends in .html"), ("absent/report.html", "no folder")])
def test_a_report_never_replaces_data_or_fails_late(evaluate, tmp_path, name, message):
    status, _, errors = evaluate("--report", tmp_path / name, model="never loaded")
    assert status == 1
    assert message in errors
    assert (tmp_path / "dev.csv").read_text(encoding="utf-8").startswith("text,label")
