import shutil

import pytest
from huggingface_hub import ModelCard
from transformers import pipeline

from ecmag.checkpoints.loading import load_model
from ecmag.hub.card import Result, write_model_card

RESULTS = [
    Result("FIRE 2021 Tamil", "test", {"weighted_f1": 0.61234, "accuracy": 0.65}),
    Result("someone/comments", "dev", {"weighted_f1": 0.5}),
]


@pytest.fixture
def folder(tiny_ngram_checkpoint, tmp_path):
    return shutil.copytree(tiny_ngram_checkpoint, tmp_path / "private-project")


def card_of(folder, **options):
    return ModelCard.load(write_model_card(folder, **options))


def test_the_metadata_is_what_the_hub_reads(folder):
    data = card_of(folder, languages=["tamil"], base_model="FacebookAI/xlm-roberta-base", results=RESULTS).data
    assert (data.library_name, data.pipeline_tag, data.license) == ("transformers", "text-classification", "mit")
    assert (data.language, data.base_model) == (["ta", "en"], "FacebookAI/xlm-roberta-base")
    assert [(r.dataset_type, r.dataset_split, r.metric_type, r.metric_value) for r in data.eval_results] == [
        ("fire-2021-tamil", "test", "weighted_f1", 0.6123),
        ("fire-2021-tamil", "test", "accuracy", 0.65),
        ("someone/comments", "dev", "weighted_f1", 0.5),
    ]


def test_the_text_holds_results_credit_and_limits(folder):
    text = card_of(folder, results=RESULTS, description="Small.", credits=["Our corpus."], limits=["No Telugu."]).text
    for part in ("| FIRE 2021 Tamil | test | 0.612 | 0.650 |", "| someone/comments | dev | 0.500 |  |", "Chakravarthi"):
        assert part in text
    assert all(part in text for part in ("\nSmall.\n", "- Our corpus.", "- No Telugu.", "## Intended use"))


def test_widget_outputs_are_the_models_own(folder):
    classify = pipeline("text-classification", model=str(folder), top_k=None)
    widget = card_of(folder, languages=["malayalam"]).data.widget
    assert len(widget) == 5
    assert any("പടം" in entry["text"] for entry in widget)
    for entry in widget:
        expected = {answer["label"]: answer["score"] for answer in classify([entry["text"]])[0]}
        assert {answer["label"]: answer["score"] for answer in entry["output"]} == pytest.approx(expected, abs=1e-4)


def test_the_tokenizers_language_and_data_are_recorded(tiny_checkpoint, tmp_path):
    card = card_of(shutil.copytree(tiny_checkpoint, tmp_path / "paper"))
    assert card.data.language == ["ta", "en"]
    assert all(credit in card.text for credit in ("Dakshina", "wordfreq", "CC BY-SA 4.0"))


def test_a_users_labels_stay_text(folder, tiny_ngram_checkpoint):
    labels = ["<b>urgent</b>", "yes", "a | b: [c](d)\n---"]
    model = load_model(tiny_ngram_checkpoint)
    model.reset_labels(labels)
    model.save_pretrained(folder)
    card = card_of(folder, languages=["kannada"])
    assert sorted(answer["label"] for answer in card.data.widget[0]["output"]) == sorted(labels)
    assert r"Labels: \<b\>urgent\</b\>, yes, a \| b: \[c\](d) ---." in card.text
    assert not any("Trailer" in entry["text"] for entry in card.data.widget)


@pytest.mark.parametrize("path", ["{folder}", "./private-project", "private-project/data", "~/private-project/a.csv"])
def test_no_local_path_is_written(folder, path, monkeypatch):
    monkeypatch.chdir(folder.parent)
    (folder / "data").mkdir()
    path = path.format(folder=folder)
    assert "private-project" not in str(card_of(folder, base_model=path, results=[Result(path, "dev", {"f1": 0.5})]))


def test_a_fine_tuned_model_keeps_its_bases_credit(folder, tiny_ngram_checkpoint, tmp_path):
    write_model_card(folder, credits=["Our corpus. CC BY 4.0."])
    tuned = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "tuned")
    assert "- Our corpus. CC BY 4.0." in card_of(tuned, base_model=str(folder)).text


def test_a_base_whose_card_lists_no_credits_as_data_is_still_credited(folder, tiny_ngram_checkpoint, tmp_path):
    (folder / "README.md").write_text("---\ntags: [ecmag]\n---\n\n# Mine\n")
    tuned = shutil.copytree(tiny_ngram_checkpoint, tmp_path / "tuned")
    assert "- It started from another ECMAG model" in card_of(tuned, base_model=str(folder)).text


def test_a_model_that_tells_languages_apart_is_carded_for_them(folder):
    card = card_of(folder)
    assert card.data.language == ["ta", "ml", "kn", "te", "en"]
    assert "# ECMAG for Tamil, Malayalam, Kannada, Telugu and English comments" in card.text


def test_a_bundled_models_usage_runs_as_written(folder, monkeypatch, capsys):
    card = card_of(folder, languages=["tamil"], model_id="tamil")
    for path in folder.glob("*.py"):
        path.unlink()
    monkeypatch.setattr("ecmag.model_path", {"tamil": str(folder)}.get)
    exec(card.text.split("```python")[1].split("```")[0], {})
    assert card.data.widget[0]["output"][0]["label"] in capsys.readouterr().out
