"""What the bundled models must get right, on sentences written for this file."""

import json
from functools import cache
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForSequenceClassification, pipeline

import ecmag
from ecmag import LANGUAGES
from ecmag.cli import main

load = cache(ecmag.Classifier)

# Each case is in Latin letters, then in the language's own.
PLAIN = {
    "tamil": {
        "positive": ["padam romba nalla irukku", "படம் ரொம்ப நல்லா இருக்கு", "arumaiyana nadippu", "அருமையான நடிப்பு"],
        "negative": [
            *["kevalamana padam, mokka", "கேவலமான படம், மொக்க"],
            *["poda loosu naaye", "போடா லூசு நாயே"],
            *["nalla illa", "நல்லா இல்ல"],
            *["padam nalla illa", "படம் நல்லா இல்லை"],
            *["enakku pidikkala", "எனக்கு பிடிக்கல"],
        ],
        "neutral": ["intha phone vilai enna?", "இந்த போன் விலை என்ன?", "bus eppo varum?", "பஸ் எப்போ வரும்?"],
    },
    "malayalam": {
        "positive": ["adipoli padam", "അടിപൊളി പടം", "valare nannayittundu", "വളരെ നന്നായിട്ടുണ്ട്"],
        "negative": [
            *["verum koora padam", "വെറും കൂറ പടം"],
            *["poda thendi", "പോടാ തെണ്ടി"],
            *["padam kollilla", "പടം കൊള്ളില്ല"],
            *["enikku ishtapettilla", "എനിക്ക് ഇഷ്ടപ്പെട്ടില്ല"],
        ],
        "neutral": ["ithu eppol aanu release?", "ഇത് എപ്പോൾ ആണ് റിലീസ്?", "aara ithinte director?", "ആരാ ഇതിന്റെ സംവിധായകൻ?"],
    },
    "kannada": {
        "positive": ["cinema thumba chennagide", "ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ", "adbhutha haadu", "ಅದ್ಭುತ ಹಾಡು"],
        "negative": [
            *["thu dabba cinema", "ಥೂ ಡಬ್ಬಾ ಸಿನಿಮಾ"],
            *["lofar nan maga", "ಲೋಫರ್ ನನ್ ಮಗ"],
            *["cinema chennagilla", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿಲ್ಲ"],
            *["nanage ishta aagilla", "ನನಗೆ ಇಷ್ಟ ಆಗಿಲ್ಲ"],
        ],
        "neutral": ["release yavaga?", "ರಿಲೀಸ್ ಯಾವಾಗ?", "ivara hesaru enu?", "ಇವರ ಹೆಸರು ಏನು?"],
    },
}
ENGLISH = {
    "positive": ["What a wonderful movie, I loved it", "Excellent work, thank you"],
    "negative": [
        "Worst movie ever, total waste of time",
        "You are a stupid idiot",
        "This is not good",
        "I don't like it",
    ],
    "neutral": ["What time does the shop open?", "Where can I buy this?"],
}
EMOJI = {"positive": ["😍😍", "❤️", "👍🏽", "🔥🔥🔥"], "negative": ["😡😡", "👎", "🤮"]}


def cases(table):
    return [(text, label) for label, texts in table.items() for text in texts]


@pytest.mark.parametrize(
    ("language", "text", "label"), [(language, *case) for language in LANGUAGES for case in cases(PLAIN[language])]
)
def test_plain_cases_in_both_scripts(language, text, label):
    assert load(language).predict([text])[0].label == label


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("text", "label"), cases(ENGLISH))
def test_english_without_other_language(language, text, label):
    assert load(language, other_language=False).predict([text])[0].label == label


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("text", "label"), cases(EMOJI))
def test_emoji_alone(language, text, label):
    assert load(language).predict([text])[0].label == label


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("tamil", ["padam semma", "PADAM SEMMA", "Padam semaaaa", "padham sema"]),
        ("tamil", ["romba kevalam", "ROMBA KEVALAM", "rompa kevalamm", "rombaaa keevalam"]),
        ("malayalam", ["trailer polichu", "TRAILER POLICHU", "Trailer polichuuuu", "trailor polichoo"]),
        ("kannada", ["thumba chennagide", "THUMBA CHENNAGIDE", "tumba chenagide", "tumbaaa channagidhe"]),
    ],
)
def test_case_and_spelling_do_not_change_the_label(language, spellings):
    assert len({prediction.label for prediction in load(language).predict(spellings)}) == 1


@pytest.mark.parametrize("language", LANGUAGES)
def test_pipeline_gives_the_classifiers_probabilities(language):
    texts = [text for text, _ in cases(PLAIN[language])]
    answers = pipeline("text-classification", model=ecmag.model_path(language), top_k=None)(texts)
    for scores, prediction in zip(answers, load(language).predict(texts), strict=True):
        assert {each["label"]: each["score"] for each in scores} == pytest.approx(prediction.probabilities, abs=1e-4)


@pytest.mark.parametrize("language", LANGUAGES)
def test_both_of_the_papers_branches_compute_in_float32(language):
    model = AutoModelForSequenceClassification.from_pretrained(ecmag.model_path(language))
    assert {weight.dtype for weight in model.parameters()} == {torch.float32}
    assert {"cnnt", "mhgru"} <= set(model.ecmag.branches)


def test_trust_remote_code_is_harmless():
    classify = pipeline("text-classification", model=ecmag.model_path("tamil"), trust_remote_code=True)
    assert classify("padam semma")[0]["label"] == "positive"


def test_the_models_and_their_resources_fit_in_40_megabytes():
    root = Path(ecmag.model_path("tamil")).parent.parent
    files = [*root.glob("models/**/*.*"), *root.glob("preprocessing/resources/*")]
    assert sum(path.stat().st_size for path in files) < 40e6
    assert not [path for path in files if path.suffix == ".py"]


@pytest.mark.parametrize(("language", "floor"), [("tamil", 0.635), ("malayalam", 0.765), ("kannada", 0.67)])
def test_dev_scores_hold(data_dir, capsys, language, floor):
    assert main(["evaluate", str(data_dir / "fire2021" / language / "dev.tsv"), "--model", language, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["weighted_f1"] >= floor
