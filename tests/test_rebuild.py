import gzip
import random
import string

import pandas as pd
import pytest
import yaml
from transformers import BertConfig, BertModel, BertTokenizer

from ecmag import LANGUAGES, Classifier
from ecmag.builders.bundled import collection, designs, stages, transfer, written
from ecmag.builders.bundled.__main__ import main
from ecmag.builders.data import FIRE_LANGUAGES
from ecmag.preprocessing.scripts import block

WORDS = {"positive": "zomba", "negative": "grilk", "mixed": "wexu", "neutral": "plim"}
FIRE_NAMES = {"positive": "Positive", "negative": "Negative", "mixed": "Mixed feelings", "neutral": "unknown_state"}
PARTS = ["subjects", "but", "and", "very", "fillers", "verdicts", "mock_praise"]
FRAMES = ["ratings", "star_counts", "not_ratings", "statements"]


def labelled(count, seed):
    """Made-up comments, in which one word gives the label."""
    rng = random.Random(seed)
    labels = [*WORDS] * (count // len(WORDS))
    return pd.DataFrame({"text": [f"{WORDS[label]} {rng.randrange(10**6)}" for label in labels], "label": labels})


def native_words(language):
    return [block(language)[0x2E] + block(language)[letter] for letter in (0x15, 0x1A, 0x1F, 0x24, 0x2A, 0x30)] * 2


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    (folder / "labelled").mkdir(parents=True)
    pd.DataFrame({"text": [" ".join(a + b for a in "abcd" for b in "efg")]}).to_parquet(
        folder / "labelled/goemotions.parquet"
    )
    for split in ("train", "dev", "test"):
        sources = {"youtube-tamil": "tamil", "written-telugu": "telugu"}
        tables = [labelled(200, split + name).assign(source=name, language=sources[name]) for name in sources]
        pd.concat(tables).to_parquet(folder / "labelled" / f"{split}.parquet", index=False)
        for language in FIRE_LANGUAGES:
            rows = [f"{text}\t{FIRE_NAMES[label]}" for text, label in labelled(80, split + language).to_numpy()]
            write(
                folder / "fire2021" / language / f"{split}.tsv", "\n".join(["text\tcategory", *rows, "hai\tnot-Tamil"])
            )
    for language in LANGUAGES:
        pairs = "".join(
            f"{first}{second}\tmaka\n" for first in native_words(language) for second in native_words(language)
        )
        for name in ("dakshina-train.tsv.gz", "dakshina-running-text.tsv.gz", "aksharantar-train.csv.gz"):
            write(folder / "transliteration" / language / name, pairs if "tsv" in name else "")
    return folder


@pytest.fixture
def encoder(tmp_path):
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path / "bert")
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(tmp_path / "bert")
    return tmp_path / "bert"


@pytest.fixture
def small_scale(tmp_path, monkeypatch):
    groups = {kind: ["anu", "bala"] for kinds in written.INTERCHANGEABLE.values() for kind in kinds}
    parts = {name: ["kip"] for name in PARTS} | {name: ["kip {}"] for name in FRAMES} | {"groups": groups}
    parts |= {"conclusions": {"positive": ["zomba"], "negative": ["grilk"]}, "numbers": {1: ["ek"]}}
    for file in written.INTERCHANGEABLE:
        write(tmp_path / "written" / file, "chitti")
    for language in [*LANGUAGES, "english"]:
        write(tmp_path / "written" / language / "parts.yaml", yaml.safe_dump(parts))
        write(tmp_path / "written" / language / "opinions.tsv", "positive\tzomba\tzombilla\nnegative\tgrilk\tgrilkilla")
        write(tmp_path / "written" / language / "comments.tsv", "neutral\tplim")
    write(tmp_path / "written/none/comments.tsv", "positive\t😍\nnegative\t😡\nneutral\t🚌")
    monkeypatch.setattr(written, "WRITTEN", tmp_path / "written")
    monkeypatch.setattr(stages, "COMPOSED_A_LANGUAGE", 100)
    monkeypatch.setattr(collection, "FOREIGN", {"other": ["es"]})
    monkeypatch.setattr(collection, "FOREIGN_COMMENTS", 20)
    monkeypatch.setattr(transfer, "FIRE_COPIES", 20)
    for counts in ("REWORDED", "RECOMBINED"):
        monkeypatch.setattr(transfer, counts, dict.fromkeys(getattr(transfer, counts), 30))
    for task, design in designs.DESIGNS.items():
        shape = design.shape | {"word_buckets": 512, "ngram_buckets": 4096, "word_size": 8, "num_filters": 4}
        courses = tuple(course._replace(epochs=1, batch_size=256) for course in design.courses)
        monkeypatch.setitem(designs.DESIGNS, task, design._replace(shape=shape, courses=courses))


@pytest.mark.usefixtures("small_scale")
def test_the_rebuild_makes_working_models_and_resumes(data, encoder, tmp_path, capsys):
    work = tmp_path / "work"
    arguments = [str(data), "--work", str(work), "--encoder", str(encoder)]
    main(arguments)
    for model in ("small", "fire-kannada"):
        predictions = Classifier(work / "models" / model).predict(["zomba 12", "grilk 12", "plim 12"])
        assert [prediction.label for prediction in predictions] == ["positive", "negative", "neutral"]
    assert "FIRE 2021 Kannada" in (work / "models/fire-kannada/README.md").read_text(encoding="utf-8")

    (work / "student-fire-kannada").unlink()
    capsys.readouterr()
    main(arguments)
    stages_run = [line.split(":")[0] for line in capsys.readouterr().out.splitlines() if line.endswith(" s")]
    assert stages_run == ["student-fire-kannada"]


def test_the_written_sentences_are_well_formed():
    table = written.written_comments()
    assert set(table.label) == set(WORDS)
    assert (table.text.str.strip() != "").all()
