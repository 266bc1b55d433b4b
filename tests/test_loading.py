import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers.utils import logging

from ecmag import Classifier, ECMAGError, model_path
from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.checkpoints.locating import resolve_checkpoint

# Each holds a checkpoint as its release saved it, and scores.json: the probabilities that it gave to some comments.
SAVED = sorted(path.parent for path in Path(__file__).parent.glob("saved/*/scores.json"))
COMMENTS = ["semma padam", "waste movie 🔥", ""]


@pytest.fixture
def folder(tiny_checkpoint, tmp_path):
    return shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")


def edit_config(folder, **settings):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.name)
def test_a_checkpoint_from_an_earlier_release_gives_its_scores(saved):
    scores = json.loads((saved / "scores.json").read_bytes())
    batch = load_tokenizer(saved)(list(scores), padding=True, return_tensors="pt")
    probabilities = load_model(saved)(**batch).logits.softmax(1).detach()
    np.testing.assert_allclose(probabilities, list(scores.values()), atol=1e-4)
    np.testing.assert_allclose(Classifier(saved).predict_proba(scores), list(scores.values()), atol=1e-4)


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.name)
def test_saving_such_a_checkpoint_again_keeps_its_preprocessing(saved, tmp_path):
    scores = json.loads((saved / "scores.json").read_bytes())
    load_model(saved).save_pretrained(tmp_path)
    load_tokenizer(saved).save_pretrained(tmp_path)
    np.testing.assert_allclose(Classifier(tmp_path).predict_proba(scores), list(scores.values()), atol=1e-4)


def test_a_newer_preprocessing_is_refused(folder):
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"preprocessing_version": 99}))
    with pytest.raises(ECMAGError, match=r"preprocessing version 99.*Upgrade"):
        Classifier(folder)


@pytest.mark.parametrize("name", ["small", "tamil", "Malayalam", "KANNADA", "telugu"])
def test_a_language_in_any_case_names_the_default_model(name):
    assert resolve_checkpoint(name) == Path(model_path(name)) == Path(model_path())


def test_each_fire_model_is_bundled():
    assert Path(model_path("fire-kannada"), "config.json").parent.name == resolve_checkpoint("fire-kannada").name
    with pytest.raises(ECMAGError, match="Choose from small"):
        model_path("fire-telugu")


def test_a_folder_named_as_a_language_is_not_silently_passed_over(folder, monkeypatch):
    monkeypatch.chdir(folder.rename(folder.with_name("tamil")).parent)
    with pytest.raises(ECMAGError, match="both a bundled model and a checkpoint"):
        resolve_checkpoint("tamil")
    assert resolve_checkpoint("./tamil").resolve() == Path.cwd() / "tamil"


@pytest.mark.parametrize(
    "name", ["tamill", "", "./runs/gone", "/no/such/folder", "runs/one/two", "my model", "~no-one/x"]
)
def test_a_mistyped_name_lists_the_choices(name):
    with pytest.raises(ECMAGError, match=r"no model or folder named.*small, fire-tamil"):
        Classifier(name)


def test_a_file_is_not_a_checkpoint(tiny_checkpoint):
    with pytest.raises(ECMAGError, match="is a file"):
        Classifier(tiny_checkpoint / "model.safetensors")


def test_other_folders_are_refused(tiny_encoder, tmp_path):
    with pytest.raises(ECMAGError, match="not an ECMAG checkpoint: its model_type is 'xlm-roberta'"):
        Classifier(tiny_encoder)
    with pytest.raises(ECMAGError, match=r"not an ECMAG checkpoint: it has no config\.json"):
        Classifier(tmp_path)


def test_a_newer_format_is_refused(folder):
    edit_config(folder, format_version=99, encoder_type="yet to come")
    with pytest.raises(ECMAGError, match=r"config\.json.*format version 99.*Upgrade"):
        Classifier(folder)


@pytest.mark.parametrize("damage", ["missing", "cut off", "empty"])
def test_any_damaged_file_is_refused_by_name(folder, damage):
    files = [path for path in folder.iterdir() if path.suffix != ".py"]
    assert len(files) >= 4
    for path in files:
        content = path.read_bytes()
        if damage == "missing":
            path.unlink()
        else:
            path.write_bytes(content[:-20] if damage == "cut off" else b"")
        with pytest.raises(ECMAGError, match=path.name):
            Classifier(folder)
        path.write_bytes(content)


def test_missing_weights_are_refused_and_not_made_up(folder):
    weights = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    save_file({name: weights[name] for name in weights if name != "fusion.weight"}, folder / "model.safetensors")
    with pytest.raises(ECMAGError, match=r"lack fusion\.weight"):
        Classifier(folder)


@pytest.mark.parametrize(
    ("settings", "fault"), [({"num_filters": 3}, "wrong shape"), ({"encoder_layers": 1}, r"surplus .*layer\.1")]
)
def test_weights_that_do_not_fit_the_config_are_refused(folder, settings, fault):
    edit_config(folder, **settings)
    with pytest.raises(ECMAGError, match=fault):
        Classifier(folder)


def test_shards_load_and_a_missing_one_is_named(folder, tiny_checkpoint):
    (folder / "model.safetensors").unlink()
    load_model(tiny_checkpoint).save_pretrained(folder, max_shard_size="30KB")
    assert Classifier(folder).predict(COMMENTS) == Classifier(tiny_checkpoint).predict(COMMENTS)
    shard = max(folder.glob("model-*.safetensors"))
    shard.unlink()
    with pytest.raises(ECMAGError, match=shard.name):
        Classifier(folder)


def test_half_precision_weights_run_in_float32(folder, tiny_checkpoint):
    load_model(tiny_checkpoint).half().save_pretrained(folder)
    assert {parameter.dtype for parameter in load_model(folder).parameters()} == {torch.float32}


def test_a_checkpoints_code_is_never_run(folder, tiny_checkpoint):
    for path in folder.glob("*.py"):
        path.write_text("raise SystemExit('the checkpoint ran')")
    edit_config(folder, attn_implementation="not a kernel", quantization_config={"quant_method": "gptq", "bits": 4})
    assert Classifier(folder).predict(COMMENTS) == Classifier(tiny_checkpoint).predict(COMMENTS)


@pytest.mark.parametrize("named_by_index", [False, True])
def test_pickled_weights_are_never_read(folder, named_by_index):
    weights = load_file(folder / "model.safetensors")
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    if named_by_index:
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "pytorch_model.bin")}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(ECMAGError, match="damaged" if named_by_index else "no pickled weights"):
        Classifier(folder)


def test_loading_prints_nothing_and_leaves_logging_as_it_was(tiny_checkpoint, capfd):
    before = logging.get_verbosity(), logging.is_progress_bar_enabled()
    Classifier(tiny_checkpoint).predict(COMMENTS)
    assert tuple(capfd.readouterr()) == ("", "")
    assert (logging.get_verbosity(), logging.is_progress_bar_enabled()) == before
