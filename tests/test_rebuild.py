import random
import shutil
import sys

import pandas as pd
import pytest

from ecmag import LANGUAGES, Classifier
from ecmag.builders.bundled import __main__ as rebuild
from ecmag.builders.bundled import comments, student
from ecmag.builders.bundled.phrases import plain_sentences


def labelled(language, count, seed):
    rows = [*plain_sentences(language, count, random.Random(seed)), *[("bahut accha hai", "other_language")] * 5]
    return pd.DataFrame(rows, columns=["text", "label"])


@pytest.fixture
def data(tmp_path):
    youtube = tmp_path / "youtube-tamil"
    youtube.mkdir()
    for seed, split in enumerate(["train", "dev", "test"]):
        for language in LANGUAGES:
            (folder := tmp_path / "fire2021" / language).mkdir(parents=True, exist_ok=True)
            labelled(language, 200, seed).to_csv(folder / f"{split}.tsv", sep="\t", index=False)
        parts = [labelled(name, 100, seed).assign(english_only=name == "english") for name in ("tamil", "english")]
        pd.concat(parts).to_parquet(youtube / f"model-labelled-{split}.parquet", index=False)
    labelled("tamil", 200, 9)[["text"]].to_parquet(youtube / "unlabelled-0.parquet")
    return tmp_path


def test_the_rebuild_makes_working_models_and_resumes_to_the_same_weights(data, monkeypatch, capsys):
    monkeypatch.setattr(comments, "COPIES", dict.fromkeys(comments.SOURCES, 100))
    monkeypatch.setattr(comments, "UNLABELLED_SAMPLE", 100)
    monkeypatch.setattr(comments, "PLAIN_SENTENCES", 100)
    monkeypatch.setattr(student, "BUCKETS", dict.fromkeys(LANGUAGES, (1024, 16384)))
    monkeypatch.setattr(rebuild, "RECIPES", rebuild.RECIPES[:2])
    monkeypatch.setattr(sys, "argv", ["rebuild", str(data), "--work", str(data / "work")])
    kannada = data / "work" / "models" / "kannada"

    rebuild.main()
    predictions = Classifier(kannada).predict(["cinema thumba chennagide", "cinema chennagilla"])
    assert [prediction.label for prediction in predictions] == ["positive", "negative"]
    assert "FIRE 2021 Kannada" in (kannada / "README.md").read_text(encoding="utf-8")

    weights = (kannada / "model.safetensors").read_bytes()
    shutil.rmtree(kannada)
    capsys.readouterr()
    rebuild.main()
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines() if line.endswith(" s")] == ["kannada"]
    assert (kannada / "model.safetensors").read_bytes() == weights
