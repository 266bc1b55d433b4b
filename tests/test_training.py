"""train.py from end to end, on tiny models."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from datasets import ClassLabel, Dataset, Features, Value
from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file
from transformers import Trainer, XLMRobertaModel

import ecmag
from ecmag import Classifier, ECMAGConfig, ECMAGError
from ecmag.hub.publish import Publication
from ecmag.train import train

ROOT = Path(ecmag.__file__).parent
WORDS = {"Positive": ["super", "good", "mass"], "Negative": ["bad", "waste"]}
ROWS = [
    (f"{word}{' movie' * length}", label) for length in range(8) for label, words in WORDS.items() for word in words
]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def weights(folder):
    return load_file(folder / "model.safetensors")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def flags(tmp_path, tiny_encoder):
    """The command line of a short run into tmp_path/name. A setting of None drops that flag."""

    def make(name="model", **settings):
        settings = {
            "model_name_or_path": tiny_encoder,
            "train_file": write_csv(tmp_path / "train.csv", ROWS[:32]),
            "validation_file": write_csv(tmp_path / "dev.csv", ROWS[32:]),
            "output_dir": tmp_path / name,
            "cache_dir": tmp_path / "cache",
            "preprocessing": "none",
            "num_filters": 4,
            "num_train_epochs": 2,
            "per_device_train_batch_size": 8,
            "report_to": "none",
            "use_cpu": True,
        } | settings
        return [f"--{flag}={value}" for flag, value in settings.items() if value is not None]

    return make


@pytest.fixture
def run(flags, tmp_path):
    def run(name="model", **settings):
        train(flags(name, **settings))
        return tmp_path / name

    return run


@pytest.fixture
def adapt(run, tiny_ngram_checkpoint):
    """A run that starts from a checkpoint of the bundled kind."""
    start = {"model_name_or_path": tiny_ngram_checkpoint, "preprocessing": None, "num_filters": None}
    return lambda name="model", **settings: run(name, **start | settings)


@pytest.fixture
def interrupt(run, monkeypatch):
    """A run that dies at its eighth step, at the end of its second epoch."""

    def interrupt(name="model", **settings):
        step = Trainer.training_step

        def dying_step(self, *args):
            if self.state.global_step == 7:
                raise KeyboardInterrupt
            return step(self, *args)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Trainer, "training_step", dying_step)
            run(name, **settings)

    return interrupt


@pytest.fixture
def encoded(monkeypatch):
    """The number of comments in each batch that goes through the transformer."""
    sizes, forward = [], XLMRobertaModel.forward

    def counting(self, input_ids, *args, **kwargs):
        sizes.append(len(input_ids))
        return forward(self, input_ids, *args, **kwargs)

    monkeypatch.setattr(XLMRobertaModel, "forward", counting)
    monkeypatch.setattr("ecmag.train.write_card", lambda *args: None)  # the card scores examples of its own
    return sizes


def test_the_paper_recipe_leaves_a_model_that_learned_with_its_card_and_curves(run, tmp_path):
    settings = {"preprocessing": None, "language": "tamil", "report_to": None, "preprocessing_num_workers": 2}
    settings |= {"num_train_epochs": 20, "early_stopping_patience": 0, "learning_rate": 0.005, "num_filters": 32}
    folder = run(recipe="paper", test_file=tmp_path / "dev.csv", **settings)

    classifier = Classifier(folder)
    assert classifier.labels == ["positive", "negative"]
    assert [prediction.label for prediction in classifier.predict(["Good movie", "Waste movie"])] == classifier.labels
    assert classifier.tokenizer.preprocessing.preset == "paper"
    assert classifier.tokenizer.model_max_length == 64
    card = ModelCard.load(folder / "README.md")
    assert {result.dataset_split for result in card.data.eval_results} == {"validation", "test"}
    assert str(tmp_path) not in card.content
    assert [path.name for path in folder.iterdir() if path.is_dir() or path.suffix in (".bin", ".pt")] == ["training"]
    assert list(folder.glob("training/runs/*/events.*"))


def test_a_bundled_kind_of_model_learns_the_example_file_with_the_defaults(tmp_path, tiny_ngram_checkpoint):
    flags = {
        "model_name_or_path": tiny_ngram_checkpoint,
        "train_file": ROOT / "examples" / "labelled.csv",
        "text_column_names": "remark",
        "label_column_name": "topic",
        "output_dir": tmp_path / "topics",
        "cache_dir": tmp_path,
    }
    train([f"--{flag}={value}" for flag, value in flags.items()])

    predictions = Classifier(tmp_path / "topics").predict(["nalla acting", "semma song", "release eppo bro"])
    assert [prediction.label for prediction in predictions] == ["acting", "music", "release"]


def test_the_best_epoch_is_kept_and_training_stops_early(run, tmp_path):
    contrary = [(text, "Negative" if label == "Positive" else "Positive") for text, label in ROWS[32:]]
    settings = {"validation_file": write_csv(tmp_path / "contrary.csv", contrary), "metric_for_best_model": "loss"}
    folder = run(num_train_epochs=20, learning_rate=0.01, save_total_limit=20, **settings)

    checkpoints = sorted(folder.glob("training/checkpoint-*"), key=lambda path: int(path.name.split("-")[1]))
    assert len(checkpoints) < 20
    torch.testing.assert_close(weights(folder), weights(checkpoints[-3]))


def test_two_processes_give_one_process_s_model(run, flags, tmp_path):
    settings = {"dropout": 0, "imbalance": "class_weights", "optim": "sgd", "learning_rate": 0.1}
    launch = "--multi_gpu --num_processes 2 --num_machines 1 --main_process_ip 127.0.0.1 --main_process_port 0"
    two = flags("two", per_device_train_batch_size=4, cache_dir=tmp_path / "own-cache", **settings)
    subprocess.run(
        [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), "-m", "ecmag.train", *two],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"},
        cwd=tmp_path,
        check=True,
    )

    assert json.loads((tmp_path / "two/training/ecmag-run.json").read_text())["processes"] == 2
    torch.testing.assert_close(weights(tmp_path / "two"), weights(run("one", **settings)), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "saving",
    [
        {},
        {"low_rank": 2, "trainable_encoder_layers": 2},
        {"save_strategy": "steps", "eval_strategy": "steps", "save_steps": 3},
    ],
)
def test_the_same_command_resumes_a_killed_run_to_the_same_model(run, interrupt, tmp_path, capsys, saving):
    settings = {"num_train_epochs": 3, "metric_for_best_model": "loss", "eval_steps": 3, **saving}
    interrupt(**settings)
    cut_off = tmp_path / "model/training/checkpoint-8"
    cut_off.mkdir()
    (cut_off / "trainer_state.json").write_text('{"best_')

    resumed = run(**settings)

    assert f"checkpoint-{6 if 'save_steps' in saving else 4}." in capsys.readouterr().err
    torch.testing.assert_close(weights(resumed), weights(run("unbroken", **settings)), atol=0, rtol=0)


def test_an_unfinished_run_is_not_resumed_with_other_settings_or_comments(run, interrupt, tmp_path):
    interrupt()
    before = snapshot(tmp_path / "model")
    with pytest.raises(ECMAGError, match="differs in: learning_rate"):
        run(learning_rate=0.5)
    with pytest.raises(ECMAGError, match="differs in: comments"):
        run(train_file=write_csv(tmp_path / "other.csv", ROWS[1:32]))
    assert snapshot(tmp_path / "model") == before


def test_a_finished_model_is_replaced_only_when_asked_and_only_by_a_finished_one(run, interrupt):
    folder = run()
    (folder / "notes.txt").write_text("mine")
    first = weights(folder)
    with pytest.raises(ECMAGError, match="already holds a trained model"):
        run()

    interrupt(overwrite_output_dir=True, branches="cnnt")
    torch.testing.assert_close(weights(folder), first)

    run(branches="cnnt")
    assert Classifier(folder).config.branches == ["cnnt"]
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["README.md", "training/checkpoint-1/trainer_state.json"])
def test_an_unrelated_folder_is_never_written_to(run, tmp_path, name):
    file = tmp_path / "model" / name
    file.parent.mkdir(parents=True)
    file.write_text("{}")
    with pytest.raises(ECMAGError, match="not from a training run"):
        run(overwrite_output_dir=True)
    assert snapshot(tmp_path / "model") == {file: b"{}"}


def test_a_run_that_failed_to_start_does_not_block_its_correction(run):
    with pytest.raises(ECMAGError, match="at most 128 tokens"):
        run(max_seq_length=129)
    assert Classifier(run(max_seq_length=128)).tokenizer.model_max_length == 128


def test_a_model_that_diverged_is_not_saved(run, tmp_path):
    with pytest.raises(ECMAGError, match="diverged"):
        run(learning_rate=1e30)
    assert not (tmp_path / "model/config.json").exists()


@pytest.mark.parametrize("start", ["a bare encoder", "an n-gram model"])
def test_a_language_that_we_lack_is_not_transliterated_or_carded_as_ours(run, tmp_path, tiny_ngram_checkpoint, start):
    sentences = {"Positive": "yeh film bahut acchi hai yaar", "Negative": "mujhe yeh bilkul pasand nahi aayi"}
    rows = [(f"{text} {number}", label) for label, text in sentences.items() for number in range(8)]
    settings = {"model_name_or_path": tiny_ngram_checkpoint, "num_filters": None} if "n-gram" in start else {}
    folder = run(train_file=write_csv(tmp_path / "hindi.csv", rows), preprocessing=None, **settings)
    assert Classifier(folder).tokenizer.preprocess("film acchi").replace("·", "").isascii()
    assert ModelCard.load(folder / "README.md").data.language is None


def test_the_language_is_judged_from_the_comments_when_it_is_not_named(run, tmp_path):
    file = write_csv(tmp_path / "kannada.csv", [(f"ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ {text}", label) for text, label in ROWS])
    folder = run(train_file=file, preprocessing=None, skip_steps="spell_correction", max_steps=1)
    settings = Classifier(folder).tokenizer.preprocessing
    assert (settings.language, settings.spell_correction, settings.transliteration) == ("kannada", False, True)


def test_google_s_answers_are_saved_with_the_model_and_not_asked_again_on_resuming(run, interrupt, monkeypatch):
    asked = []

    def answer(tokenizer, texts):
        asked.append(list(texts))
        tokenizer.add_transliterations({"padam": "பாடம்"})

    monkeypatch.setattr("ecmag.training.starting_point.add_google_transliterations", answer)
    settings = {"preprocessing": None, "language": "tamil", "transliterator": "google"}
    interrupt(**settings)

    assert Classifier(run(**settings)).tokenizer.preprocess("padam") == "பாடம்"
    assert asked == [[text for text, _ in ROWS[:32]]]


def test_a_frozen_encoder_sees_each_comment_once_and_gives_the_uncached_result(run, encoded):
    settings = {"optim": "sgd", "learning_rate": 0.1}
    cached = run("cached", **settings)
    assert sum(encoded) == len(ROWS)
    run("other-branches", branches="mhgru", seed=1)
    assert sum(encoded) == len(ROWS)

    uncached = run("uncached", cache_features=False, **settings)
    assert sum(encoded) > 3 * len(ROWS)
    torch.testing.assert_close(weights(cached), weights(uncached), atol=1e-3, rtol=0)


def test_the_cache_is_private_and_unlabelled_rows_are_left_out(adapt, tmp_path, caplog):
    (tmp_path / "cache" / "ecmag").mkdir(0o755, parents=True)
    adapt(train_file=write_csv(tmp_path / "gaps.csv", [*ROWS, ("not read yet", "")]), num_train_epochs=1)
    assert (tmp_path / "cache" / "ecmag").stat().st_mode & 0o777 == 0o700
    assert "left out 1 row with no label" in caplog.text


def test_two_training_files_are_refused_and_not_half_ignored(flags):
    with pytest.raises(ECMAGError, match="given twice"):
        train([*flags(), "--train-file", "more.csv"])


def test_cached_states_are_not_reused_after_a_change(run, encoded, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    run(model_name_or_path=encoder, max_steps=1)
    changes = [{"max_seq_length": 5}, {"encoder_layers": 1}, {"preprocessing": "phonetic"}, {"overwrite_cache": True}]
    for index, change in enumerate([*changes, {}]):
        if not change:
            doubled = {name: 2 * tensor for name, tensor in weights(encoder).items()}
            save_file(doubled, encoder / "model.safetensors")
        encoded.clear()
        run(f"changed-{index}", model_name_or_path=encoder, max_steps=1, **change)
        assert sum(encoded) == len(ROWS), change


def test_the_finetune_recipe_trains_the_kept_layers(run, tiny_encoder):
    tuned, source = weights(run(recipe="finetune", encoder_layers=1)), weights(tiny_encoder)
    name = "encoder.layer.0.output.dense.weight"
    assert 0 < (tuned[f"ecmag.encoder.{name}"] - source[f"roberta.{name}"]).abs().max() < 1e-3
    assert not any("layer.1." in name for name in tuned)


@pytest.mark.parametrize(
    ("names", "is_kept"),
    [
        (["not-Tamil", "unknown_state", "Mixed_feelings", "Negative", "Positive"], True),
        (["Positive", "negative", "Negative", "neutral", "neutral"], True),
        (["a", "b", "c", "d", "e"], False),
    ],
)
def test_output_layers_are_reset_only_for_labels_that_the_model_lacks(
    adapt, tiny_ngram_checkpoint, tmp_path, names, is_kept
):
    file = write_csv(tmp_path / "five.csv", [(text, names[row % 5]) for row, (text, _) in enumerate(ROWS)])
    folder = adapt(train_file=file, validation_file=None, learning_rate=0, encoder_learning_rate=0, max_steps=1)

    before, after = weights(tiny_ngram_checkpoint), weights(folder)
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == (set() if is_kept else {"heads"})
    assert Classifier(folder).labels == (Classifier(tiny_ngram_checkpoint).labels if is_kept else names)


def test_fine_tuning_drops_the_calibration_and_fits_it_again(adapt):
    start = adapt("start", new_labels=True, learning_rate=0.01)
    config = ECMAGConfig.from_pretrained(start)
    config.update({"logit_offsets": [-50.0, 50.0], "temperature": 99.0})
    config.save_pretrained(start)

    dropped = Classifier(adapt("dropped", model_name_or_path=start, calibrate=False))
    refitted = Classifier(adapt("refitted", model_name_or_path=start))

    assert (dropped.config.logit_offsets, dropped.config.temperature) == (None, 1.0)
    texts = [text for text, _ in ROWS[32:]]
    right = np.eye(2, dtype=bool)[[int(label == "Negative") for _, label in ROWS[32:]]]
    assert np.log(refitted.predict_proba(texts)[right]).mean() > np.log(dropped.predict_proba(texts)[right]).mean()


def test_a_checkpoint_s_architecture_and_preprocessing_cannot_be_changed(adapt):
    with pytest.raises(ECMAGError, match="num_filters 8, which cannot become 9"):
        adapt(num_filters=9)
    with pytest.raises(ECMAGError, match="preset phonetic, which cannot become none"):
        adapt(preprocessing="none")


def test_a_data_set_s_class_labels_keep_their_names(adapt, tmp_path):
    features = Features({"Review": Value("string"), "label": ClassLabel(names=["up", "down"])})
    columns = {"Review": [text for text, _ in ROWS], "label": [int(label == "Negative") for _, label in ROWS]}
    (tmp_path / "set").mkdir()
    Dataset.from_dict(columns, features).to_parquet(tmp_path / "set/train.parquet")

    folder = adapt(dataset_name=tmp_path / "set", train_file=None, validation_file=None, num_train_epochs=5)

    assert [prediction.label for prediction in Classifier(folder).predict(["good", "waste"])] == ["up", "down"]


def test_push_to_hub_publishes_the_finished_model_once_and_privately(adapt, monkeypatch):
    calls = []

    def publish(*args, **options):
        calls.append((*args, options))
        return Publication("url", options["private"], {})

    monkeypatch.setattr("ecmag.training.reporting.publish", publish)

    folder = adapt(push_to_hub=True, hub_model_id="me/topics", hub_token="hf_not_a_real_token")

    assert calls == [(str(folder), "me/topics", {"private": True, "token": "hf_not_a_real_token"})]
    assert not any(b"hf_not_a_real_token" in content for content in snapshot(folder).values())
