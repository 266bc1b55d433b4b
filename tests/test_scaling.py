import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ecmag.cli import main
from ecmag.export.onnx_export import export

WORDS = ["semma", "padam", "waste", "படம்", "🔥", "mass", "bad"]
COMMENTS = [" ".join(WORDS[(row * step) % 7] for step in range(1 + row % 9)) + f" {row}" for row in range(300)]

# A process of its own, since the danger is a worker that waits for ever on threads that only its parent had.
MAP_AFTER_USE = """
import os, sys, datasets, numpy as np, torch, ecmag

os.environ.pop("TOKENIZERS_PARALLELISM", None)
torch.set_num_threads(2)
comments = datasets.Dataset.from_parquet(sys.argv[1], cache_dir=sys.argv[2])
for folder in sys.argv[3:]:
    classifier = ecmag.Classifier(folder)
    expected = classifier.predict_proba(comments["text"])
    scored = comments.map(lambda rows: {"p": classifier.predict_proba(rows["text"])}, batched=True, num_proc=2)
    np.testing.assert_allclose(scored["p"][:], expected, atol=1e-5)
    assert torch.get_num_threads() == 2
    print("same")
"""


def run(arguments, **environment):
    """Run Python to its end, or stop it and whatever it started."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, *arguments], env=os.environ | environment, **options) as process:
        try:
            output = process.communicate(timeout=240)[0]
        finally:
            if process.returncode is None:
                os.killpg(process.pid, 9)
    assert process.returncode == 0, output
    return output


def test_datasets_map_forks_safely_after_the_parent_has_predicted(tiny_checkpoint, tiny_ngram_checkpoint, tmp_path):
    pq.write_table(pa.table({"text": COMMENTS}), tmp_path / "comments.parquet")
    export(tiny_checkpoint, tmp_path / "onnx")
    paths = [
        tmp_path / "comments.parquet",
        tmp_path / "cache",
        tiny_checkpoint,
        tiny_ngram_checkpoint,
        tmp_path / "onnx",
    ]
    output = run(["-c", MAP_AFTER_USE, *paths], HF_HUB_OFFLINE="1")
    assert output.splitlines().count("same") == 3


@pytest.fixture(scope="module")
def ray_run(tiny_ngram_checkpoint, tmp_path_factory):
    """The folder in which the example ran, with the network mocked in each of Ray's Python processes."""
    pytest.importorskip("ray")
    folder, texts = tmp_path_factory.mktemp("ray"), [*COMMENTS, None, " ", "good movie " * 200]
    table = pa.table({"id": [f"{row:04}" for row in range(len(texts))], "text": texts, "sentiment": ["?"] * len(texts)})
    pq.write_table(table, folder / "whole.parquet")
    (folder / "comments").mkdir()
    for start in range(0, len(texts), 80):
        pq.write_table(table.slice(start, 80), folder / "comments" / f"{start:04}.parquet")
    # Should the example lose its own guard, Ray finds this one and still asks no metadata service.
    (folder / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    tests = Path(__file__).parent
    options = ["--model", tiny_ngram_checkpoint, "--workers", "2", "--batch-size", "25"]
    with TemporaryDirectory() as short_path:  # it holds sockets
        output = run(
            [tests.parent / "examples" / "ray_predict.py", folder / "comments", folder / "scored.parquet", *options],
            HOME=str(folder),
            RAY_TMPDIR=short_path,
            PYTHONPATH=os.pathsep.join(filter(None, [str(tests / "no_network"), os.environ.get("PYTHONPATH")])),
            NETWORK_NOTES=str(folder / "notes.txt"),
        )
    (folder / "output.txt").write_text(output)
    return folder


def test_two_ray_workers_give_what_the_command_gives(ray_run, tiny_ngram_checkpoint):
    places = [str(ray_run / "whole.parquet"), "-o", str(ray_run / "expected.parquet")]
    assert main(["predict", *places, "--model", str(tiny_ngram_checkpoint)]) == 0
    scored, expected = (pq.read_table(ray_run / name).to_pydict() for name in ("scored.parquet", "expected.parquet"))
    assert list(scored) == list(expected)
    assert scored == {name: pytest.approx(cells, abs=2e-4) for name, cells in expected.items()}
    assert "cut 1 comment" in (ray_run / "output.txt").read_text()


def test_the_ray_example_brings_its_own_guard_and_contacts_nothing(ray_run):
    [(action, guard, outcome)] = map(str.split, (ray_run / "notes.txt").read_text().splitlines())
    assert (action, outcome) == ("reads", "found")
    assert Path(guard).parent != ray_run


@pytest.mark.parametrize(("output", "refusal"), [("mine.parquet", "--force"), ("comments/a.parquet", "is the input")])
def test_the_ray_example_destroys_no_file_of_the_user_s(tmp_path, monkeypatch, output, refusal):
    (tmp_path / "comments").mkdir()
    for name in ("mine.parquet", "comments/a.parquet"):
        pq.write_table(pa.table({"text": ["semma"]}), tmp_path / name)
    monkeypatch.setitem(sys.modules, "ray", None)  # the refusal comes before any cluster
    monkeypatch.setattr(sys, "argv", ["ray_predict.py", str(tmp_path / "comments"), str(tmp_path / output)])
    with pytest.raises(SystemExit, match=refusal):
        runpy.run_path(str(Path(__file__).parent.parent / "examples" / "ray_predict.py"), run_name="__main__")
