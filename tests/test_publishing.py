import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard, SpaceCard, constants, hf_api
from safetensors.torch import load_file, save_file
from transformers.utils import hub as transformers_hub

from ecmag import Classifier, ECMAGError
from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.cli import main
from ecmag.hub.card import Result, write_model_card
from ecmag.hub.publish import publish
from ecmag.train import train

from .hub_stand_in import TOKEN, Repo, serve

COMMENTS = ["Padam semmaaa MASS 🔥 #ThalaAjith", "படம் waste @someone 100", "", "nalla movie " * 200]
REQUESTS = [
    {"inputs": COMMENTS[0]},
    {"inputs": COMMENTS, "parameters": {"top_k": 2}},
    {"inputs": []},
    {"inputs": 5},
    {"inputs": "hello", "parameters": {"max_new_tokens": 5}},
]


@contextmanager
def stand_in_hub(home):
    """Points this process, and those that it starts, at a new stand-in and an empty cache."""
    with serve() as hub, pytest.MonkeyPatch.context() as patch:
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_TOKEN": TOKEN}
        switches = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "0"}
        for name, value in (settings | switches).items():
            patch.setenv(name, value)
        # The libraries read those on import, which has happened here.
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}")
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        patch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(hf_api.api, "endpoint", hub.url)
        patch.setattr(transformers_hub.hf_api(), "endpoint", hub.url)
        yield hub


@pytest.fixture
def hub(tmp_path):
    with stand_in_hub(tmp_path / "home") as hub:
        yield hub


@pytest.fixture(scope="module")
def bundled(tiny_ngram_checkpoint, tmp_path_factory):
    """As the bundled models are kept: no code, float16 weights, and a card."""
    folder = tmp_path_factory.mktemp("bundled") / "model"
    shutil.copytree(tiny_ngram_checkpoint, folder, ignore=shutil.ignore_patterns("*.py", "*.safetensors"))
    weights = load_file(tiny_ngram_checkpoint / "model.safetensors")
    save_file({name: tensor.half() for name, tensor in weights.items()}, folder / "model.safetensors")
    write_model_card(folder, languages=["tamil"], results=[Result("Ours", "test", {"f1": 0.5})], model_id="tamil")
    return folder


def as_stranger(job, folder, **environment):
    command = [sys.executable, str(Path(__file__).with_name("stranger.py")), json.dumps(job | {"comments": COMMENTS})]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def stranger(tiny_checkpoint, bundled, tmp_path_factory):
    """What a process without ecmag got from each way of sharing a model, online and then offline."""
    work = tmp_path_factory.mktemp("stranger")
    saved = shutil.copytree(tiny_checkpoint, work / "saved")
    write_model_card(saved)
    sources = {"someone/paper": tiny_checkpoint, "someone/bundled": bundled, "someone/pushed": bundled}
    with stand_in_hub(work / "home") as hub:
        publish(tiny_checkpoint, "someone/paper", private=False)
        publish(bundled, "someone/bundled", private=False)
        load_model(bundled).push_to_hub("someone/pushed")
        load_tokenizer(bundled).push_to_hub("someone/pushed")
        repository = str(hub.repos["someone/bundled"].write_to(work / "repository"))
        sources[str(saved)] = tiny_checkpoint
        models = {name: str(work / f"copy-{Path(name).name}") for name in sources}
        job = {"models": models, "cards": [repository, str(saved)]}
        online = as_stranger(job, work, HF_TOKEN="")
        hub.requests.clear()
        del models[str(saved)]
        offline = as_stranger({"models": models}, work, HF_TOKEN="", HF_HUB_OFFLINE="1")
        assert not hub.requests
    return {"sources": sources, "online": online, "offline": offline, "work": work, "repos": hub.repos}


@torch.inference_mode()
def reference(folder):
    model, batch = load_model(folder), load_tokenizer(folder)(COMMENTS, padding=True, return_tensors="pt")
    return model(**batch).logits.softmax(1).numpy(), model.base_model(**batch).pooler_output.numpy()


@pytest.mark.parametrize("way", ["model", "pipeline", "saved again", "features"])
def test_a_stranger_gets_our_scores(stranger, way):
    for name, source in stranger["sources"].items():
        expected = reference(source)[way == "features"]
        np.testing.assert_allclose(stranger["online"][name][way], expected, atol=1e-5, err_msg=name)


def test_a_stranger_gets_the_same_offline(stranger):
    for name in stranger["repos"]:
        assert stranger["offline"][name] == stranger["online"][name]


def test_loading_and_saving_changes_no_file(stranger):
    copy = {path.name: path.read_bytes() for path in (stranger["work"] / "copy-paper").iterdir()}
    published = stranger["repos"]["someone/paper"].files
    assert published.keys() - copy.keys() == {"README.md"}
    assert [name for name in copy if copy[name] != published[name]] == []


def test_a_cards_usage_runs_as_written(stranger):
    cards = [ModelCard.load(stranger["work"] / name / "README.md") for name in ("repository", "saved")]
    assert 'model="someone/bundled"' in cards[0].text
    for card, printed in zip(cards, stranger["online"]["usage"], strict=True):
        assert card.data.widget[0]["output"][0]["label"] in printed


def test_the_endpoint_answers_in_the_text_classification_format(stranger, bundled, tmp_path):
    command = [sys.executable, Path(__file__).with_name("endpoint_host.py"), stranger["work"] / "repository"]
    no_graphs = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    printed = subprocess.check_output([*command, json.dumps(REQUESTS)], env=no_graphs)
    one, several, none, *refusals = json.loads(printed)
    labels = Classifier(bundled).labels
    expected = [
        [{"label": labels[index], "score": pytest.approx(row[index], abs=1e-5)} for index in np.argsort(-row)]
        for row in reference(bundled)[0]
    ]
    assert (one, several, none) == (expected[:1], [row[:2] for row in expected], [])
    assert "list of strings" in refusals[0]["error"]
    assert "max_new_tokens" in refusals[1]["error"]


def test_requirements_leave_the_endpoints_own_libraries_alone(stranger):
    lines = stranger["repos"]["someone/bundled"].files["requirements.txt"].decode().split()
    assert [line.split(">")[0] for line in lines] == ["emoji", "ftfy", "onnxruntime"]


def test_a_model_that_needs_torch_gets_no_handler_and_is_pointed_to_serve(hub, bundled, tiny_checkpoint, capsys):
    publish(bundled, "someone/model")
    assert main(["publish", str(tiny_checkpoint), "someone/model"]) == 0
    files = hub.repos["someone/model"].files
    assert not files.keys() & {"handler.py", "requirements.txt", "endpoint.zip"}
    for text in (capsys.readouterr().out, files["README.md"].decode()):
        assert "ecmag serve --model someone/model" in text


def test_an_ngram_model_that_needs_torch_gets_no_handler(bundled, tmp_path):
    weights = shutil.copytree(bundled, tmp_path / "model") / "model.safetensors"
    save_file({name: tensor.bfloat16() for name, tensor in load_file(bundled / weights.name).items()}, weights)
    assert "handler.py" not in publish(weights.parent, "someone/model", dry_run=True).files


def test_an_owners_own_handler_is_kept_beside_a_model_that_has_none(hub, tiny_checkpoint):
    hub.repos["someone/model"] = Repo(private=True, files={"handler.py": b"mine"})
    publish(tiny_checkpoint, "someone/model")
    assert hub.repos["someone/model"].files["handler.py"] == b"mine"


def test_only_the_models_own_files_are_sent(hub, tiny_checkpoint, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "run")
    (folder / "checkpoint-5").mkdir()
    for name in ("optimizer.pt", "train.csv", "notes.json", "mine.py", "modeling_ecmag.py", "checkpoint-5/config.json"):
        (folder / name).write_text("not for strangers")
    publish(folder, "someone/model")
    files = hub.repos["someone/model"].files
    assert files.keys() == {*(path.name for path in tiny_checkpoint.iterdir()), "README.md"}
    for secret in ("not for strangers", str(tiny_encoder), str(folder)):
        assert not [name for name, content in files.items() if secret.encode() in content]


def test_training_pushes_a_private_repo_without_its_data(hub, bundled, tmp_path):
    rows = "".join(f"confidential {index},{'spam' if index % 2 else 'question'}\n" for index in range(40))
    (tmp_path / "confidential.csv").write_text(f"text,label\n{rows}")
    places = {"train_file": "confidential.csv", "output_dir": "run", "cache_dir": "cache"}
    flags = ["--push_to_hub", "--num_train_epochs=1", "--report_to=none", "--use_cpu"]
    train(
        [f"--model_name_or_path={bundled}", *flags, *(f"--{flag}={tmp_path / name}" for flag, name in places.items())]
    )
    assert len(list((tmp_path / "run").glob("graph-*.onnx"))) == 2
    repo = hub.repos["someone/run"]
    assert repo.private
    assert not [name for name, data in repo.files.items() if b"confidential" in data or bytes(tmp_path.parent) in data]
    assert Classifier("someone/run").predict(COMMENTS) == Classifier(tmp_path / "run").predict(COMMENTS)


def test_a_dry_run_lists_those_files_and_needs_no_token(hub, bundled, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        assert main(["publish", str(bundled), "someone/model", "--dry-run"]) == 0
    assert not hub.requests
    listed = {line.split()[1] for line in capsys.readouterr().out.splitlines()[:-1]}
    publish(bundled, "someone/model")
    assert listed == hub.repos["someone/model"].files.keys()


@pytest.mark.parametrize(("flags", "visibility"), [([], "private"), (["--public"], "public")])
def test_a_repo_is_private_unless_told(hub, bundled, flags, visibility, capsys):
    assert main(["publish", str(bundled), "model", *flags]) == 0
    assert hub.repos["someone/model"].private == (visibility == "private")
    assert f"{visibility} repo {hub.url}/someone/model" in capsys.readouterr().out


def test_nothing_goes_unasked_into_a_repo_that_is_already_public(hub, bundled):
    hub.repos["someone/model"] = Repo(private=False)
    with pytest.raises(ECMAGError, match="already public"):
        publish(bundled, "someone/model")
    assert not hub.repos["someone/model"].files


def test_a_private_repo_stays_private(hub, bundled, capsys):
    hub.repos["someone/model"] = Repo(private=True)
    assert main(["publish", str(bundled), "someone/model", "--public"]) == 0
    assert "stays so" in capsys.readouterr().out


def test_the_authors_card_is_kept(hub, bundled, tmp_path):
    card = shutil.copytree(bundled, tmp_path / "model") / "README.md"
    card.write_text(card.read_text() + "\nMy own remarks.\n")
    publish(card.parent, "model")
    published = ModelCard(hub.repos["someone/model"].files["README.md"].decode())
    assert published.data.eval_results[0].metric_value == 0.5
    assert all(part in published.text for part in ("My own remarks.", "--model someone/model"))
    card.write_text("# All mine\n")
    publish(card.parent, "model")
    assert hub.repos["someone/model"].files["README.md"] == b"# All mine\n"


def test_publishing_again_removes_the_old_weights_alone(hub, bundled, tiny_checkpoint, tmp_path):
    publish(bundled, "someone/model")
    hub.repos["someone/model"].files["NOTES.md"] = b"added on the Hub"
    load_model(tiny_checkpoint).save_pretrained(tmp_path / "sharded", max_shard_size="30KB")
    load_tokenizer(tiny_checkpoint).save_pretrained(tmp_path / "sharded")
    publish(tmp_path / "sharded", "someone/model")
    assert Classifier("someone/model").predict(COMMENTS) == Classifier(tiny_checkpoint).predict(COMMENTS)
    assert "NOTES.md" in hub.repos["someone/model"].files


@pytest.mark.parametrize(
    ("token", "repo_id", "message"),
    [
        ("", "someone/model", "hf auth login"),
        ("hf_expired", "someone/model", "401, Invalid credentials"),
        (TOKEN, "another/model", "403, You may not create a repo under another"),
        (TOKEN, "not a/repo id", "not a/repo id"),
    ],
)
def test_a_missing_token_or_a_refusal_is_explained(hub, bundled, token, repo_id, message, monkeypatch, capsys):
    monkeypatch.setenv("HF_TOKEN", token)
    assert main(["publish", str(bundled), repo_id]) == 1
    assert message in capsys.readouterr().err
    assert not hub.repos


def test_a_hub_that_is_down_is_explained(hub, bundled):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ECMAGError, match=f"Cannot reach {hub.url}"):
        publish(bundled, "someone/model")


def test_a_damaged_model_is_not_published(hub, bundled, tmp_path):
    weights = shutil.copytree(bundled, tmp_path / "model") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(ECMAGError, match="cut off"):
        publish(weights.parent, "someone/model")
    assert not hub.repos


def test_a_hub_id_fetches_only_data_and_then_works_offline(hub, tiny_checkpoint, monkeypatch, capfd):
    publish(tiny_checkpoint, "someone/model")
    hub.repos["someone/model"].files |= {"optimizer.pt": b"large", "checkpoint-5/model.safetensors": b"large too"}
    expected = Classifier(tiny_checkpoint).predict(COMMENTS)
    capfd.readouterr()
    assert Classifier("someone/model").predict(COMMENTS) == expected
    assert set(hub.downloads) == {"README.md", *(p.name for p in tiny_checkpoint.iterdir() if p.suffix != ".py")}
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert Classifier("someone/model").predict(COMMENTS) == expected
    assert not hub.requests
    assert capfd.readouterr().err == ""


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub, tiny_encoder):
    hub.repos["someone/encoder"] = Repo(files={path.name: path.read_bytes() for path in tiny_encoder.iterdir()})
    with pytest.raises(ECMAGError, match="not an ECMAG checkpoint"):
        Classifier("someone/encoder")
    assert hub.downloads == ["config.json"]


@pytest.mark.parametrize(("offline", "message"), [(False, "no such model"), (True, "cannot be reached")])
def test_a_mistyped_hub_id_or_folder_is_explained(hub, offline, message, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    with pytest.raises(ECMAGError, match=f"no folder runs/papre.*{message}"):
        Classifier("runs/papre")


def test_a_space_without_a_model_holds_the_default_one_and_only_the_source_that_it_runs_on(hub, bundled, monkeypatch):
    pytest.importorskip("gradio")
    monkeypatch.setattr("ecmag.hub.staging.model_path", lambda: bundled)
    files = publish(None, "someone/demo", space=True, dry_run=True).files
    assert [name for name in files if name.endswith(".safetensors")] == ["ecmag/models/small/model.safetensors"]
    assert {"ecmag/modeling_ecmag.py", "ecmag/preprocessing/repair.py", "ecmag/inference/words.py"} < files.keys()
    assert not [name for name in files if name.startswith(("ecmag/train", "ecmag/tests", "ecmag/builders"))]


def test_a_published_ngram_model_carries_its_graphs(hub, bundled):
    publish(bundled, "someone/model")
    Classifier("someone/model")
    assert len([name for name in set(hub.downloads) if name.startswith("graph-")]) == 2


def test_a_space_runs_from_its_own_files(hub, bundled, tmp_path):
    gradio_client = pytest.importorskip("gradio_client")
    assert main(["publish", str(bundled), "someone/demo", "--space"]) == 0
    repo = hub.repos["spaces/someone/demo"]
    assert repo.private
    assert SpaceCard(repo.files["README.md"].decode()).data.sdk == "gradio"
    assert b"ecmag" not in repo.files["requirements.txt"]

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # -S skips the hook through which an editable install is found, and the Space's own ecmag comes first on the path.
    libraries = os.pathsep.join(path for path in sys.path if Path(path).name == "site-packages")
    environment = {"PYTHONPATH": libraries, "GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_SERVER_PORT": str(port)}
    environment["GRADIO_TEMP_DIR"] = str(tmp_path / "uploads")
    command, space = [sys.executable, "-S", "-u", "app.py"], repo.write_to(tmp_path / "space")
    with subprocess.Popen(command, cwd=space, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            assert any("Running on" in line for line in app.stdout)
            client = gradio_client.Client(f"http://127.0.0.1:{port}", verbose=False, analytics_enabled=False)
            answer = client.predict(COMMENTS[:1], api_name="/predict")[0]
            client.close()
        finally:
            app.terminate()
    assert answer["probabilities"] == pytest.approx(Classifier(bundled).predict(COMMENTS[0])[0].probabilities, abs=1e-5)
