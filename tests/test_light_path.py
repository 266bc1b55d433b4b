import dataclasses
import gc
import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import PreTrainedConfig

from ecmag import Classifier, ECMAGConfig, ECMAGError, ECMAGForSequenceClassification, ECMAGTokenizer, model_path
from ecmag.checkpoints.bundled import BUNDLED_MODELS
from ecmag.checkpoints.graphs import ARCHITECTURE, graph_files
from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.checkpoints.saving_graphs import save_graphs
from ecmag.cli import main
from ecmag.inference.backends import word_backend

COMMENTS = ["Padam semma mass 🔥", "", "ok", "படம் நல்லா இல்ல da", "😀😀x😀 " * 9, "good movie, bad songs " * 60]
MANY = [" ".join(f"w{row * step % 997}" for step in range(row % 23)) for row in range(2000)]
HEAVY = "print(sorted({'torch', 'transformers', 'huggingface_hub'} & sys.modules.keys()))"


def python(code, *arguments):
    command = [sys.executable, "-c", f"import sys; {code}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


@torch.inference_mode()
def in_pytorch(folder, comments=COMMENTS):
    return load_model(folder)(**load_tokenizer(folder)(comments, padding=True, return_tensors="pt")).logits.softmax(1)


def assert_as_in_pytorch(folder):
    np.testing.assert_allclose(Classifier(folder).predict_proba(COMMENTS), in_pytorch(folder), atol=1e-4)


@pytest.fixture(scope="module")
def traced(tiny_ngram_checkpoint, tmp_path_factory):
    folder = shutil.copytree(tiny_ngram_checkpoint, tmp_path_factory.mktemp("traced") / "model")
    save_graphs(folder)
    return folder


@pytest.fixture
def folder(traced, tmp_path, monkeypatch):
    """A checkpoint with its graphs, on a computer that has cached none."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(traced, tmp_path / "model")


def save_random_model(folder, **changes):
    model = ECMAGForSequenceClassification(ECMAGConfig.from_pretrained(folder, **changes))
    for parameter in model.parameters():
        parameter.data += torch.randn_like(parameter) / 4
    model.save_pretrained(folder)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_a_bundled_model_carries_graphs_that_give_pytorchs_probabilities(name):
    assert all(path.is_file() for path in graph_files(model_path(name), Path(model_path(name))))
    assert_as_in_pytorch(model_path(name))


def test_scoring_imports_no_heavy_library(folder, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nsemma &amp; mass :fire:,positive\nmokka,negative\n")
    calls = (
        "import ecmag; from ecmag.cli import main; model, file = sys.argv[1:]; ecmag.Classifier(model).explain('ok');"
        "commands = [['predict'], ['evaluate'], ['explain'], ['preprocess'], ['report', '--json']];"
        "assert not any(main([*command, file, '--model', model]) for command in commands);"
    )
    assert python(calls + HEAVY, folder, tmp_path / "in.csv") == "[]"


def test_a_checkpoint_without_graphs_is_light_from_its_second_use(folder):
    save_random_model(folder, num_filters=3)
    expected = Classifier(folder).predict("semma")[0].confidence
    code = f"import ecmag; assert ecmag.Classifier(sys.argv[1]).predict('semma')[0].confidence == {expected};"
    assert python(code + HEAVY, folder) == "[]"


def test_new_weights_and_calibration_get_new_answers_from_the_same_graphs(folder, tmp_path):
    before = Classifier(folder).predict_proba(COMMENTS)
    save_random_model(folder, temperature=2.0, logit_offsets=[0.0, 1.0, 0.0, -1.0, 0.5])
    assert np.abs(Classifier(folder).predict_proba(COMMENTS) - before).max() > 0.05
    assert_as_in_pytorch(folder)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"attention_heads": 1},
        {"attention_window": None, "attention_residual": False, "min_ngram_length": 1},
        {"id2label": dict(enumerate(["other_language", "a", "b", "c", "d"]))},
        {"branches": ["cnnt"], "filter_sizes": [4], "languages": [], "language_size": 0},
    ],
)
def test_old_graphs_are_not_used_for_a_new_architecture(folder, changes):
    save_random_model(folder, **changes)
    assert_as_in_pytorch(folder)


def test_every_setting_either_names_the_graphs_or_is_known_not_to_shape_them():
    own = {field.name for field in dataclasses.fields(ECMAGConfig)}
    own -= {field.name for field in dataclasses.fields(PreTrainedConfig)}
    for_training = {"dropout", "trainable_encoder_layers"}
    for_transformers = {"ngram_config", "sure_confidence", "encoder_type", "encoder_config", "encoder_layers"}
    outside_the_graphs = {"format_version", "pad_token_id", "logit_offsets", "temperature"}
    assert own - for_training - for_transformers - outside_the_graphs == set(ARCHITECTURE)


def test_bfloat16_weights_run_in_pytorch(folder):
    load_model(folder).bfloat16().save_pretrained(folder)
    assert_as_in_pytorch(folder)


def test_a_cache_that_cannot_be_written_leaves_pytorch(folder, tmp_path):
    save_random_model(folder, num_filters=3)
    (tmp_path / "cache").write_text("a file in the way")
    assert_as_in_pytorch(folder)


@pytest.mark.parametrize("settings", [{"preprocessing": {"preset": "none"}}, {"truncation_side": "left"}])
def test_another_kind_of_tokenizer_is_followed(folder, settings):
    ECMAGTokenizer.from_pretrained(folder, **settings).save_pretrained(folder)
    assert_as_in_pytorch(folder)


@pytest.mark.parametrize("limit", range(10, 20))
def test_a_comment_is_cut_where_the_tokenizer_cuts_it(folder, limit):
    ECMAGTokenizer.from_pretrained(folder, model_max_length=limit).save_pretrained(folder)
    assert_as_in_pytorch(folder)


def test_the_words_far_past_the_cut_are_never_embedded(folder, monkeypatch):
    ECMAGTokenizer.from_pretrained(folder, model_max_length=5000).save_pretrained(folder)
    comments = ["_ " * 3000 + " ".join(f"w{number}" for number in range(30_000)), "semma"]
    classifier, embedded = Classifier(folder), []
    embed = classifier.backend.network.embed
    monkeypatch.setattr(classifier.backend.network, "embed", lambda batches: embedded.extend(batches) or embed(batches))
    scores = classifier.score(comments)
    assert sum(map(len, embedded)) < 20_000
    assert scores.cut.tolist() == [True, False]
    expected = in_pytorch(folder, [comment[:20_000] for comment in comments])
    np.testing.assert_allclose(scores.probabilities, expected, atol=1e-4)


@pytest.mark.parametrize("stage", ["embed", "read"])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_failure_in_the_network_reaches_the_caller(traced, monkeypatch, stage, error):
    def fail(*_):
        raise error

    classifier = Classifier(traced)
    classifier.predict("semma")
    monkeypatch.setattr(classifier.backend.network, stage, fail)
    with pytest.raises(error):
        classifier.predict(MANY)


def test_any_damaged_file_is_refused_by_name(folder):
    for path in [*folder.glob("*.json"), *folder.glob("*.onnx"), folder / "model.safetensors"]:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(ECMAGError, match=path.name):
            Classifier(folder)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("settings", "fault"),
    [({"num_filters": 3}, "wrong shape"), ({"temperature": 0}, "above 0"), ({"format_version": 99}, "Upgrade")],
)
def test_a_config_that_does_not_fit_is_refused(folder, settings, fault):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))
    with pytest.raises(ECMAGError, match=fault):
        Classifier(folder)


def test_answers_do_not_depend_on_earlier_calls_parts_or_a_full_table(traced, monkeypatch):
    classifier = Classifier(traced)
    np.testing.assert_allclose(classifier.predict_proba(MANY), in_pytorch(traced, MANY), atol=1e-5)
    assert classifier.predict(MANY[:40]) == pickle.loads(pickle.dumps(classifier)).predict(MANY[:40])
    monkeypatch.setattr(word_backend, "CHARACTERS_A_PART", 3000)
    monkeypatch.setattr(word_backend, "CHARACTERS_REMEMBERED", 2500)
    np.testing.assert_allclose(classifier.predict_proba(MANY), in_pytorch(traced, MANY), atol=1e-5)


def test_threads_may_share_a_classifier(traced):
    calls = [MANY[start : start + size] for size in (1, 300) for start in range(0, 2000, 100)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(Classifier(traced).predict_proba, calls))
    expected = Classifier(traced).predict_proba([comment for call in calls for comment in call])
    np.testing.assert_allclose(np.concatenate(answers), expected, atol=1e-5)
    assert sys.getswitchinterval() == pytest.approx(0.005)


@pytest.mark.parametrize("is_on", [False, True])
def test_predicting_leaves_the_garbage_collector_as_it_was(traced, is_on):
    (gc.enable if is_on else gc.disable)()
    try:
        Classifier(traced).predict(COMMENTS)
        assert gc.isenabled() == is_on
    finally:
        gc.enable()


def test_an_interrupted_call_leaves_no_half_learned_words(traced, monkeypatch):
    classifier = Classifier(traced)
    with monkeypatch.context() as patch:
        patch.setattr(classifier.backend.speller, "spell_words", lambda words: sys.exit())
        with pytest.raises(SystemExit):
            classifier.predict(COMMENTS)
    assert classifier.predict(COMMENTS) == Classifier(traced).predict(COMMENTS)


def test_onnx_runtime_is_told_to_send_no_telemetry(traced, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    watch = (
        "import os, ecmag; "
        "sys.addaudithook(lambda event, arguments: event == 'import' and arguments[0] == 'onnxruntime' "
        "and (print(os.environ.get('ORT_DISABLE_TELEMETRY'), flush=True), os._exit(0))); "
    )
    assert python(watch + "ecmag.Classifier(sys.argv[1])", traced) == "1"


def test_without_pytorch_a_transformer_is_refused_with_the_fix(tiny_checkpoint, monkeypatch):
    monkeypatch.setattr("ecmag.inference.backends.find_spec", lambda name: None)
    with pytest.raises(ECMAGError, match=r"needs PyTorch.*pip install"):
        Classifier(tiny_checkpoint)


@pytest.mark.parametrize(
    "imports",
    [
        "import ecmag; assert 'numpy' not in sys.modules; from transformers import pipeline",
        "from transformers import pipeline; import ecmag",
        "import transformers, ecmag; pipeline = transformers.pipeline",
        "import ecmag.modeling_ecmag; from transformers import pipeline",
    ],
)
def test_pipeline_loads_a_model_without_its_code_whatever_is_imported_first(imports, folder):
    for code in folder.glob("*.py"):
        code.unlink()
    answer = python(f"{imports}; print(pipeline('text-classification', sys.argv[1])('semma')[0]['score'])", folder)
    assert float(answer) == pytest.approx(Classifier(folder).predict("semma")[0].confidence, abs=1e-5)


def test_the_package_has_the_same_names_under_any_program():
    assert python("sys.argv[0] = 'ecmag'; import ecmag; print(ecmag.Classifier.__name__)") == "Classifier"


def test_a_bug_is_not_reported_as_the_users_mistake(monkeypatch):
    monkeypatch.setattr("ecmag.cli.predict.run", lambda args: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        main(["predict", "--text", "semma"])
