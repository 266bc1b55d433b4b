"""`large`'s builder, from end to end on made-up comments and a tiny encoder."""

import shutil

import pandas as pd
import pytest

from ecmag import Classifier, ECMAGConfig
from ecmag.builders.bundled.stages import Build
from ecmag.builders.bundled.written import written_comments
from ecmag.builders.data import DataFolder
from ecmag.builders.large import __main__ as builder
from ecmag.builders.large import lesson, parts, runs
from ecmag.checkpoints.assembling import assemble
from ecmag.checkpoints.bundled import MODELS
from ecmag.train import train

from .conftest import WORD_PIECES
from .test_rebuild import data  # noqa: F401


@pytest.fixture
def build(data, tiny_bert, tmp_path, monkeypatch):  # noqa: F811
    encoder = shutil.copytree(tiny_bert, tmp_path / "work" / "cut-encoder")
    (encoder / "vocab.txt").write_text("\n".join(WORD_PIECES), encoding="utf-8")
    few = written_comments().sort_values("text", key=lambda texts: texts.str.len()).groupby(["home", "label"]).head(12)
    monkeypatch.setattr(lesson, "written_comments", lambda: few)
    monkeypatch.setattr(lesson, "COMPOSED_A_LANGUAGE", 5)
    monkeypatch.setattr(Build, "encoder", lambda build: encoder.name)
    monkeypatch.setattr(Build, "spellings", lambda build: {})
    monkeypatch.setattr(parts, "fetch_encoder", lambda plan: encoder)
    monkeypatch.setattr(
        runs.subprocess, "check_call", lambda command: train(command[command.index("ecmag.train") + 1 :])
    )
    flags = ["--num_train_epochs=1", "--report_to=none", f"--cache_dir={tmp_path / 'cache'}"]
    return lambda *more: builder.main([str(data), f"--work={encoder.parent}", *flags, *more])


def test_the_parts_hold_all_that_was_trained_and_the_lesson_no_dev_text(build, data, tmp_path):  # noqa: F811
    build()
    work, texts = tmp_path / "work", ["zomba 1", "good padam", "grilk"]
    assemble(work / "models" / "large", work / "cut-encoder", MODELS / "small", tmp_path / "whole")
    ECMAGConfig.from_pretrained(tmp_path / "whole", sure_confidence=None).save_pretrained(tmp_path / "whole")
    trained, whole = (Classifier(folder).branch_proba(texts) for folder in (work / "large", tmp_path / "whole"))
    assert whole["cnnt"] == pytest.approx(trained["cnnt"], abs=2e-3)
    assert "LaBSE" in (work / "models" / "large" / "README.md").read_text()
    assert not {*pd.read_parquet(work / "large-train.parquet").text} & DataFolder(data).held_out()


def test_each_fire_split_gets_a_row(build, capsys):
    build("--fire")
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
    assert [row[0] for row in rows[1:]] == ["| Tamil", "| Malayalam", "| Kannada"]
    assert all(0 < float(row[3]) <= 1 for row in rows[1:])
