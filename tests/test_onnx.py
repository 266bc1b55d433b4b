import csv
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag import Classifier, ECMAGError, ECMAGForSequenceClassification
from ecmag.cli import main
from ecmag.export import onnx_export
from ecmag.export.onnx_export import export

DECISIVE = Path(__file__).parent / "saved" / "transformer-1"
COMMENTS = ["semma padam da", "", "x", "படம் waste 🔥🔥", "good movie " * 200, "<pad> bad </s>", "mass super good"]


@pytest.fixture(scope="module", params=["tiny_checkpoint", "tiny_ngram_checkpoint"])
def checkpoint(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def exports(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    assert main(["export", str(checkpoint), "-o", str(folder / "fp32")]) == 0
    assert main(["export", str(checkpoint), "-o", str(folder / "int8"), "--int8"]) == 0
    return folder


@pytest.fixture(scope="module")
def classifiers(checkpoint, exports):
    return Classifier(checkpoint), Classifier(exports / "fp32"), Classifier(exports / "int8")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=60) | st.sampled_from(COMMENTS), min_size=1, max_size=9))
def test_exports_score_any_batch_as_pytorch_does(classifiers, comments):
    expected, fp32, int8 = (classifier.predict_proba(comments) for classifier in classifiers)
    np.testing.assert_allclose(fp32, expected, atol=1e-5)
    np.testing.assert_allclose(int8, expected, atol=2e-3)


def test_int8_scores_do_not_depend_on_the_batch(classifiers):
    int8 = classifiers[2]
    alone = np.concatenate([int8.predict_proba(comment) for comment in COMMENTS])
    np.testing.assert_allclose(int8.predict_proba(COMMENTS), alone, atol=1e-4)


def test_int8_stores_the_ngram_tables_in_bytes(tiny_ngram_checkpoint, tmp_path):
    export(tiny_ngram_checkpoint, tmp_path / "onnx", int8=True)
    tensors = onnx.load(tmp_path / "onnx" / "model.onnx").graph.initializer
    tables = [tensor for tensor in tensors if "_embeddings" in tensor.name and tensor.dims[1] > 1]
    assert [tensor.data_type for tensor in tables] == [onnx.TensorProto.INT8] * 2


def test_int8_keeps_a_decisive_transformers_answers_in_a_smaller_file(tmp_path):
    export(DECISIVE, tmp_path / "fp32")
    export(DECISIVE, tmp_path / "int8", int8=True)
    fp32, int8 = (onnx.load(tmp_path / name / "model.onnx").graph.initializer for name in ("fp32", "int8"))
    assert sum(len(tensor.raw_data) for tensor in int8) < 0.7 * sum(len(tensor.raw_data) for tensor in fp32)
    expected = Classifier(DECISIVE).predict_proba(COMMENTS)
    np.testing.assert_allclose(Classifier(tmp_path / "int8").predict_proba(COMMENTS), expected, atol=0.05)


def test_an_export_tells_the_same_languages_and_cuts(classifiers):
    original, exported = (classifier.score([*COMMENTS, "🔥", "a," * 200]) for classifier in classifiers[:2])
    assert exported.languages == original.languages
    assert exported.cut.tolist() == original.cut.tolist()


def test_an_export_gives_branch_votes_and_explanations(classifiers):
    original, exported, _ = classifiers
    votes = exported.branch_proba(COMMENTS)
    for branch, expected in original.branch_proba(COMMENTS).items():
        np.testing.assert_allclose(votes[branch], expected, atol=1e-5)
    explanations = [classifier.explain("semma mass padam") for classifier in (original, exported)]
    weights = [[word.weight for word in explanation.words] for explanation in explanations]
    np.testing.assert_allclose(*weights, atol=1e-4)


def test_an_export_pickles(classifiers):
    int8 = classifiers[2]
    assert pickle.loads(pickle.dumps(int8)).predict(COMMENTS) == int8.predict(COMMENTS)


def test_the_model_option_takes_an_export(exports, classifiers, capsys):
    assert main(["predict", "--model", str(exports / "int8"), "--text", COMMENTS[0]]) == 0
    [row], [expected] = csv.DictReader(capsys.readouterr().out.splitlines()), classifiers[2].predict(COMMENTS[0])
    assert (row["sentiment"], float(row["confidence"])) == (
        expected.label,
        pytest.approx(expected.confidence, abs=1e-4),
    )


def test_calibration_is_exported(tiny_ngram_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "calibrated")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"temperature": 0.5, "logit_offsets": [0, 0, 3.0, 0, 0]}))
    export(folder, tmp_path / "onnx")
    assert all(p.probabilities["mixed"] > 0.9 for p in Classifier(tmp_path / "onnx").predict(COMMENTS))


def test_a_single_branch_exports(tiny_checkpoint, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "mhgru")
    ECMAGForSequenceClassification.from_encoder(str(tiny_encoder), branches=["mhgru"]).save_pretrained(folder)
    assert export(folder, tmp_path / "onnx") < 1e-5


def test_weights_too_large_for_one_file_go_in_a_second(tiny_ngram_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_export, "LARGEST_GRAPH", 0)
    export(tiny_ngram_checkpoint, tmp_path / "onnx")
    assert (tmp_path / "onnx" / "model.onnx.data").is_file()
    expected = Classifier(tiny_ngram_checkpoint).predict_proba(COMMENTS)
    np.testing.assert_allclose(Classifier(tmp_path / "onnx").predict_proba(COMMENTS), expected, atol=1e-5)


def test_an_export_that_fails_its_check_leaves_nothing(tiny_ngram_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_export, "INT8_TOLERANCE", 0)
    with pytest.raises(ECMAGError, match="without --int8"):
        export(tiny_ngram_checkpoint, tmp_path / "onnx", int8=True)
    assert not list(tmp_path.iterdir())


def test_a_folder_with_files_is_not_written_over(tiny_ngram_checkpoint, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ECMAGError, match="already exists"):
        export(tiny_ngram_checkpoint, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_export_cannot_be_exported_again(exports, tmp_path):
    with pytest.raises(ECMAGError, match="is an ONNX export"):
        export(exports / "fp32", tmp_path / "again", int8=True)


def test_a_cut_off_graph_is_refused_by_name(exports, tmp_path):
    graph = shutil.copytree(exports / "fp32", tmp_path / "cut") / "model.onnx"
    graph.write_bytes(graph.read_bytes()[:-2000])
    with pytest.raises(ECMAGError, match=r"model\.onnx is cut off"):
        Classifier(graph.parent)
