"""Recipes, the corpus, the loss, the order of batches and calibration."""

import numpy as np
import pytest
import torch
from transformers.modeling_outputs import SequenceClassifierOutput

from ecmag import ECMAGError
from ecmag.analysis.scores import calibration_error, summarise
from ecmag.training.arguments import DataArguments
from ecmag.training.calibration import fit_calibration
from ecmag.training.corpus import load_corpus
from ecmag.training.loss import Loss
from ecmag.training.recipes import parse_arguments
from ecmag.training.trainer import LengthGroupedOrder

REQUIRED = ["--train_file", "train.csv", "--output_dir", "model"]


def softmax(logits):
    return torch.tensor(logits).softmax(1).numpy()


def corpus_of(tmp_path, **splits):
    for name, lines in splits.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,label", *lines]) + "\n")
    return load_corpus(DataArguments(**{f"{name}_file": str(tmp_path / f"{name}.csv") for name in splits}), seed=0)


def test_the_defaults_are_the_paper_s():
    model, _, run = parse_arguments(REQUIRED)
    assert (model.model_name_or_path, model.trainable_encoder_layers) == ("FacebookAI/xlm-roberta-base", 0)
    assert (model.max_seq_length, model.dropout, run.per_device_train_batch_size) == (64, 0.3, 128)


def test_flags_override_a_recipe_which_overrides_the_starting_model_s(tmp_path):
    recipe = tmp_path / "mine.yaml"
    recipe.write_text("model_name_or_path: tamil\nlearning_rate: 1e-2\nseed: 1\ncalibrate: false\n")
    model, _, run = parse_arguments(["--seed", "2", "--recipe", str(recipe), *REQUIRED])
    assert (run.seed, run.learning_rate, run.calibrate, run.per_device_train_batch_size) == (2, 0.01, False, 16)
    assert model.preprocessing is None


@pytest.mark.parametrize(
    ("content", "message"),
    [("learning_rat: 1", "not a flag: learning_rat"), ("- seed", "flag: value"), ("seed: [", "not valid YAML")],
)
def test_a_bad_recipe_is_refused(tmp_path, content, message):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(ECMAGError, match=message):
        parse_arguments(["--recipe", str(tmp_path / "bad.yaml"), *REQUIRED])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "papr", *REQUIRED], "adapt, finetune, "),
        (REQUIRED[:2], "--output_dir"),
        (REQUIRED[2:], "--train_file"),
        (["--skip_steps", "spelling", *REQUIRED], "spell_correction"),
        (["--validation_fraction", "10", *REQUIRED], "between 0 and 1"),
    ],
)
def test_a_bad_flag_is_refused_with_the_fix(flags, message):
    with pytest.raises(ECMAGError, match=message):
        parse_arguments(flags)


def test_pushing_without_a_token_is_refused_before_training(monkeypatch):
    monkeypatch.setattr("ecmag.training.arguments.get_token", lambda: None)
    with pytest.raises(ECMAGError, match="HF_TOKEN"):
        parse_arguments(["--push_to_hub", *REQUIRED])


def test_a_made_dev_split_has_each_label_and_no_training_comment(tmp_path):
    lines = [f"comment {number % 50},common" for number in range(150)] + ["one,rare", "two,rare", "only,single"]
    corpus, labels = corpus_of(tmp_path, train=lines)
    train, dev = corpus["train"][:], corpus["validation"][:]
    assert labels == sorted(set(train["label"])) == ["common", "rare", "single"]
    assert sorted(dev["label"]) == ["common"] * 15 + ["rare"]
    assert len(train["text"]) + len(dev["text"]) == len(lines)
    assert not set(train["text"]) & set(dev["text"])


def test_the_splits_may_spell_the_corpus_s_labels_differently(tmp_path):
    train = ["a,Mixed_feelings", "b,Positive"] * 2
    corpus, labels = corpus_of(tmp_path, train=train, validation=["c,Mixed feelings"])
    assert (labels, corpus["validation"]["label"][:]) == (["positive", "mixed"], ["mixed"])


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ({"train": ["a,up", "b,up", "c,up", "d,up"]}, "found 1 among 4"),
        ({"train": ["a,1", "b,2", "c,3", "d,4"]}, "found 4 among 4"),
        ({"train": ["a,up", "b,down"] * 2}, "none to spare"),
        ({"train": ["a,up", "b,down"] * 2, "validation": ["c,left"]}, "validation.csv has the label 'left'"),
    ],
)
def test_labels_that_cannot_be_learned_are_refused(tmp_path, splits, message):
    with pytest.raises(ECMAGError, match=message):
        corpus_of(tmp_path, **splits)


@pytest.mark.parametrize(("imbalance", "best"), [("none", 0.9), ("class_weights", 0.5), ("logit_adjustment", 0.5)])
def test_each_remedy_for_imbalance_takes_the_prior_out_of_the_best_guess(imbalance, best):
    loss, labels = Loss(priors=np.array([0.9, 0.1]), imbalance=imbalance), torch.tensor([0] * 9 + [1])
    logits = torch.tensor([best, 1 - best]).log().requires_grad_()
    loss(SequenceClassifierOutput(logits=logits.expand(10, 2)), labels, 10).backward()
    assert logits.grad.abs().max() < 1e-6


@pytest.mark.parametrize("count", [3, 4001])
def test_each_epoch_has_every_comment_once_in_batches_of_like_length(count):
    lengths = np.random.default_rng(0).integers(1, 65, count)
    first, second = (
        list(LengthGroupedOrder(lengths.tolist(), batch_size=8, seed=0, epoch=epoch.__int__)) for epoch in (0, 1)
    )
    assert sorted(first) == sorted(second) == list(range(count))
    if count > 8:
        assert first != second
        batches = lengths[first[:-1]].reshape(-1, 8)
        assert batches.max(1).mean() < 1.05 * batches.mean()


def test_calibration_corrects_overconfidence():
    generator = np.random.default_rng(0)
    honest = 2 * generator.normal(size=(4000, 3))
    labels = (honest + generator.gumbel(size=honest.shape)).argmax(1)
    offsets, temperature = fit_calibration(3 * honest, labels)
    assert temperature == pytest.approx(3, rel=0.1)
    assert calibration_error(labels, softmax((3 * honest + offsets) / temperature)) < 0.03


def test_calibration_lifts_a_neglected_label():
    generator = np.random.default_rng(0)
    labels = (generator.random(2000) < 0.15).astype(int)
    logits = np.eye(2)[labels] + generator.normal(0, 0.4, (2000, 2)) + [1.5, 0]
    offsets, _ = fit_calibration(logits, labels)
    before, after = (summarise(labels, (logits + shift).argmax(1), 2)["weighted_f1"] for shift in (0, offsets))
    assert after > before + 0.05


def test_a_small_faultless_dev_split_does_not_give_certainty():
    logits, labels = np.eye(2)[[0, 1] * 4], np.array([0, 1] * 4)
    offsets, temperature = fit_calibration(logits, labels)
    assert softmax((logits + offsets) / temperature).max() == pytest.approx(0.9, abs=0.01)
