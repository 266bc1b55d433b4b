"""Teaching a trained model: `ecmag sample`, `ecmag train`, and the anchored fit behind them."""

import csv
import json
import random

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag import Classifier, ECMAGError, model_path
from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.cli import main
from ecmag.train import train
from ecmag.training.anchoring import AnchoredFit, Leeway
from ecmag.training.label_sets import choose_labels
from ecmag.training.readings import read
from ecmag.training.recipes import parse_arguments
from ecmag.training.relabelling import relabel

FIVE = ["positive", "negative", "mixed", "neutral", "other_language"]
THINGS = ["padam", "phone", "hotel", "song", "service", "camera", "trailer", "biryani", "app", "bus"]
CLEAR = {"positive": ["romba nalla irukku", "super", "excellent"], "negative": ["romba mosam", "waste", "terrible"]}
# Made-up words, which no model knows.
SLANG = {"positive": ["zindaloo", "krimpy"], "negative": ["vorbak", "dushkin"]}
OTHERS = ["what time is the show", "yeh film mujhe bahut pasand aayi hai", "ചിത്രം കൊള്ളാം", "worst service ever"]


def comments(words, things=THINGS):
    return [(f"{thing} {word}", label) for thing in things for label, some in words.items() for word in some]


def write(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return str(path)


def answers(model, texts):
    return [prediction.label for prediction in Classifier(model).predict(texts)]


def comparison(folder):
    return json.loads((folder / "training/results.json").read_text())["comparison"]


@pytest.fixture
def teach(tmp_path):
    def teach(rows, *options, name="model"):
        assert main(["train", write(tmp_path / "rows.csv", rows), "-o", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return teach


@pytest.fixture
def train_py(tmp_path):
    def train_py(start, rows, *flags, dev=None):
        files = {"train_file": write(tmp_path / "rows.csv", rows), "output_dir": tmp_path / "model"}
        files |= {"validation_file": write(tmp_path / "dev.csv", dev)} if dev else {}
        common = [f"--model_name_or_path={start}", f"--cache_dir={tmp_path / 'cache'}", "--report_to=none"]
        train([*common, *(f"--{flag}={path}" for flag, path in files.items()), *flags])
        return tmp_path / "model"

    return train_py


def test_two_of_the_labels_teach_new_words_and_keep_the_other_labels(teach, capsys):
    folder = teach(comments(SLANG) + comments(CLEAR))
    output, errors = capsys.readouterr()

    assert Classifier(folder).labels == FIVE
    assert answers(folder, OTHERS) == answers("small", OTHERS)
    assert "No comment has mixed or neutral or other_language" in errors
    assert output.splitlines()[0] == "Checked on 100 comments, each kept out of training in turn."
    assert [line.split()[0] for line in output.splitlines()[1:]] == ["Before:", "After:", "Training"]
    assert "Training helped." in output
    assert "{" not in output + errors
    assert len(list(folder.glob("graph-*.onnx"))) == 2
    assert answers(folder, ["laptop zindaloo", "laptop vorbak"]) == ["positive", "negative"]


def test_few_comments_move_the_model_less_than_many(teach):
    texts = [text for text, _ in comments(SLANG, ["laptop"])]
    start = Classifier().predict_proba(texts)
    folders = [teach(comments(SLANG, THINGS[:count]), name=str(count)) for count in (2, 10)]
    few, many = (np.abs(Classifier(folder).predict_proba(texts) - start).mean() for folder in folders)
    assert few < many


def test_many_noisy_labels_lower_the_confidence(teach):
    generator = random.Random(0)
    rows = [
        (text, label if generator.random() < 0.6 else generator.choice(FIVE))
        for text, label in comments(CLEAR, [f"{thing} {number}" for thing in THINGS for number in range(17)])
    ]
    confidences = Classifier(teach(rows)).predict_proba([text for text, _ in comments(CLEAR)]).max(1)
    assert confidences.mean() == pytest.approx(0.6 + 0.4 / 5, abs=0.08)


def test_labels_that_mean_something_else_are_learned_with_a_notice(teach, capsys):
    folder = teach(comments({"negative": CLEAR["positive"], "positive": CLEAR["negative"]}))
    assert answers(folder, ["laptop excellent", "laptop terrible"]) == ["negative", "positive"]
    assert "You use the labels differently" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [[], ["--num_train_epochs=2", "--learning_rate=0.05", "--max_seq_length=200"]])
def test_a_model_that_got_worse_is_not_kept(train_py, capsys, flags):
    wrong = comments({"negative": CLEAR["positive"], "positive": CLEAR["negative"]})
    dev = comments(CLEAR, ["laptop", "coffee"]) + comments({"positive": ["ok"], "negative": ["slow"]})
    folder = train_py("small", wrong, *flags, dev=dev)

    output = capsys.readouterr().out
    assert "holds the starting model, unchanged" in output
    assert "Saved" not in output
    assert comparison(folder)["kept"] == "before"
    assert Classifier(folder).predict_proba(OTHERS) == pytest.approx(Classifier().predict_proba(OTHERS), abs=1e-6)
    assert Classifier(folder).tokenizer.model_max_length == Classifier().tokenizer.model_max_length


def test_labels_with_nothing_to_learn_from_are_not_reported_as_learned(teach, capsys):
    generator = random.Random(0)
    teach([(f"comment {number}", generator.choice(["heads", "tails"])) for number in range(60)])
    assert "Training helped" not in capsys.readouterr().out


def test_a_further_label_leaves_the_models_own_as_they_were(teach):
    spam = {"spam": ["subscribe to my channel", "earn money click link"]}
    folder = teach(comments(CLEAR, THINGS[:4]) + comments(spam, THINGS[:4]))
    texts = ["ചിത്രം വളരെ നന്നായി", "ಸಿನಿಮಾ ತುಂಬಾ ಕೆಟ್ಟದಾಗಿದೆ", "please subscribe my channel"]
    assert answers(folder, texts) == ["positive", "negative", "spam"]


def test_a_language_that_the_model_lacks_gets_its_sentiments(teach):
    words = {"positive": ["mujhe bahut pasand aaya hai"], "negative": ["mujhe bilkul bekaar laga hai"]}
    folder = teach(comments(words))
    assert answers(folder, [text for text, _ in comments(words, ["yeh gaana"])]) == ["positive", "negative"]


def test_new_labels_drops_the_models_others(teach):
    assert Classifier(teach(comments(CLEAR), "--new-labels")).labels == ["positive", "negative"]


def test_a_folder_is_replaced_only_with_force(teach, tmp_path, tiny_ngram_checkpoint, capsys):
    start = ("--model", str(tiny_ngram_checkpoint))
    folder = teach(comments(CLEAR), *start)
    assert main(["train", str(tmp_path / "rows.csv"), "-o", str(folder), *start]) == 1
    assert "Choose another -o, or replace it with --force." in capsys.readouterr().err
    teach(comments(CLEAR), *start, "--force")


@pytest.mark.parametrize("flags", [[], ["--num_train_epochs=1"]])
@pytest.mark.parametrize("start", ["tiny_checkpoint", "tiny_joined_checkpoint"])
def test_a_transformer_is_cross_validated_against_its_start_too(train_py, request, start, flags):
    start, rows = request.getfixturevalue(start), comments(CLEAR, THINGS[:3])
    folder = train_py(start, rows, *flags)
    figures = comparison(folder)
    right = np.mean(np.array(answers(start, [text for text, _ in rows])) == [label for _, label in rows])
    assert (figures["comments"], figures["cross_validated"]) == (len(rows), True)
    assert figures["before"]["accuracy"] == pytest.approx(right)
    assert Classifier(folder).labels == FIVE


@pytest.mark.parametrize("flags", [[], ["--num_train_epochs=1"]])
def test_a_very_long_comment_trains_and_the_model_still_reads_as_far(train_py, flags):
    rows = [*comments({"short": ["ok"], "long": ["very very long"]}), ("padam semma " * 6000, "long")]
    folder = train_py("fire-kannada", rows, *flags)
    assert Classifier(folder).tokenizer.model_max_length == load_tokenizer(model_path("fire-kannada")).model_max_length


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.text("ab ▁படம்🔥!\n", max_size=20), min_size=2, max_size=6), st.sampled_from([None, 3, 40]))
def test_the_fit_foresees_the_changed_models_logits(tiny_ngram_checkpoint, texts, new_labels):
    model, tokenizer = load_model(tiny_ngram_checkpoint), load_tokenizer(tiny_ngram_checkpoint)
    if new_labels:
        relabel(model, [f"topic {number}" for number in range(new_labels)], for_anchoring=True)
    fit = AnchoredFit(model, read(model, tokenizer, texts, progress=False))
    targets = torch.eye(model.config.num_labels)[torch.arange(len(texts)) % 3]
    changes = fit.fit(targets, torch.ones(len(texts), dtype=torch.bool), Leeway(3, 1, 1, 1, own_idf=bool(new_labels)))
    foreseen = fit.logits(changes)
    fit.apply(changes)
    actual = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
    torch.testing.assert_close(actual, foreseen, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("flags", "method"),
    [
        ([], None),
        (["--recipe=adapt", "--seed=1"], None),
        (["--max_steps", "3"], "steps"),
        (["--recipe=finetune"], "steps"),
    ],
)
def test_a_setting_of_gradient_steps_asks_for_them(flags, method):
    assert (
        parse_arguments(["--model_name_or_path=small", "--train_file=a", "--output_dir=b", *flags])[2].method == method
    )


@pytest.mark.parametrize("slip", ["postive", "Pos"])
def test_a_mistyped_label_is_not_taken_for_a_new_task(slip):
    with pytest.raises(ECMAGError, match="slip for 'positive'"):
        choose_labels(["positive", "negative"] * 10 + [slip], FIVE)


def test_a_rare_label_of_a_new_set_is_no_slip():
    assert choose_labels(["music", "acting"] * 10 + ["other"], FIVE) == ["acting", "music", "other"]


def test_labels_that_differ_in_capitals_are_one():
    assert choose_labels(["music", "Music", "music", "acting"], FIVE) == ["acting", "music"]


def test_a_sample_has_the_most_doubtful_comments_once_each_with_their_guesses(tmp_path):
    texts = [text for text, _ in comments(SLANG) + comments(CLEAR)]
    file = write(tmp_path / "all.csv", [[text] for text in [*texts, *texts, " "]], ["text"])
    assert main(["sample", file, "-n", "12", "-o", str(tmp_path / "sample.csv")]) == 0

    with (tmp_path / "sample.csv").open(encoding="utf-8-sig") as sample:
        chosen = {row["text"]: row["label"] for row in csv.DictReader(sample)}
    second, first = np.sort(Classifier().predict_proba(texts))[:, -2:].T
    assert list(chosen) == [texts[row] for row in np.argsort(first - second)[:12]]
    assert list(chosen.values()) == answers("small", chosen)


@pytest.mark.parametrize("column", ["label", "Category"])
def test_a_sample_trains_on_its_own_column_of_labels(tmp_path, column):
    file = write(
        tmp_path / "all.csv", comments({"films": CLEAR["positive"], "shops": CLEAR["negative"]}), ["text", column]
    )
    assert main(["sample", file, "-o", str(tmp_path / "sample.xlsx")]) == 0
    assert main(["train", str(tmp_path / "sample.xlsx"), "-o", str(tmp_path / "model")]) == 0
    assert Classifier(tmp_path / "model").labels == FIVE
