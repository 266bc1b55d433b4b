"""Pinning a Hub model to a revision."""

import pytest

from ecmag import Classifier, ECMAGError
from ecmag.cli import main

from .hub_stand_in import Repo
from .test_publishing import stand_in_hub


def repo_of(folder, **fields):
    return Repo(files={path.name: path.read_bytes() for path in folder.iterdir()}, **fields)


@pytest.fixture
def repo(tmp_path, tiny_checkpoint, tiny_ngram_checkpoint):
    """It holds a transformer today, and held an n-gram model at the tag v1."""
    with stand_in_hub(tmp_path) as hub:
        hub.repos["someone/model"] = repo_of(tiny_checkpoint, tags={"v1": repo_of(tiny_ngram_checkpoint)})
        yield hub.repos["someone/model"]


def test_classifier_takes_a_tag_or_a_commit(repo, tiny_ngram_checkpoint):
    expected = Classifier(tiny_ngram_checkpoint).predict("mass")
    assert Classifier("someone/model", revision="v1").predict("mass") == expected
    assert Classifier(f"someone/model@{repo.tags['v1'].sha}").predict("mass") == expected
    assert Classifier("someone/model").predict("mass") != expected


def test_commands_take_a_revision_after_the_name(repo, tiny_ngram_checkpoint, capsys):
    printed = []
    for model in ("someone/model@v1", str(tiny_ngram_checkpoint)):
        main(["predict", "--model", model, "--text", "mass"])
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] != ""


def test_an_unknown_revision_is_named(repo):
    with pytest.raises(ECMAGError, match="someone/model has no revision 'v9'"):
        Classifier("someone/model@v9")


def test_a_bundled_model_has_no_revisions():
    with pytest.raises(ECMAGError, match="A revision goes with a plain Hub id"):
        Classifier("small", revision="v1")
