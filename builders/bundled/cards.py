"""The bundled models' cards."""

from pathlib import Path

import numpy as np
import pandas as pd

from ecmag.analysis.scores import calibration_error, summarise
from ecmag.builders.bundled.table import SMALL
from ecmag.builders.data import DataFolder, guide_labels
from ecmag.hub.card import Result, write_model_card
from ecmag.hub.credits import FIRE_2021_CREDIT
from ecmag.inference.classifier import Classifier

CREDITS = (
    FIRE_2021_CREDIT,
    "Tamil YouTube comments from kamalaak/youtube_comments, and Malayalam ones from "
    "import-cj/SentimentAnalysis_Malayalam, both on GitHub (MIT; the comments remain their writers').",
    "Malayalam comments from HopeEDI (Chakravarthi, 2020; CC BY 4.0), and English ones from GoEmotions (Demszky et "
    "al., ACL 2020; Apache 2.0), without their labels.",
    "A language model labelled 102,000 of those comments, and wrote and labelled all the other training sentences.",
    "Its teacher was fine-tuned from LaBSE (Feng et al., ACL 2022; Apache 2.0).",
    "Words and their spellings from Dakshina (Roark et al., LREC 2020; CC BY-SA 4.0), AI4Bharat's Aksharantar (CC BY "
    "and CC0) and wordfreq (Robyn Speer, 2022; CC BY-SA 4.0).",
)
SMALL_DESCRIPTION = (
    "The sentiment and the language of comments on any topic in Tamil, Malayalam, Kannada, Telugu and English, in "
    "Latin letters or their own. A comment in any other language is other_language. The results are means over the "
    "sources of the dev split."
)
SMALL_LIMITS = (
    "A language model gave every label that it learned from and is scored against, and no native speaker has checked "
    "them. Its scores are agreement with that model, and agreement with people is lower.",
    "No Telugu comment that it learned from or is scored on is real, and its only real Kannada is about films.",
    "The written dev sentences come from the same model as many of its training sentences, so they flatter it.",
)
FIRE_DESCRIPTION = "Labels {name} comments on film trailers as the FIRE 2021 volunteers did, for comparing with papers."
FIRE_LIMITS = (
    "It follows the volunteers' habits, such as calling many neutral comments positive and much English "
    "other_language. For your own comments, use ECMAG's `small`.",
)


def write_card(folder: Path, task: str, data: DataFolder) -> None:
    """Score a finished model, and write its card."""
    classifier, language = Classifier(folder), task.removeprefix("fire-")
    if task == SMALL:
        results = dev_results(classifier, data)
        text = {"description": SMALL_DESCRIPTION, "limits": SMALL_LIMITS}
    else:
        title = f"FIRE 2021 {language.title()}"
        results = [Result(title, split, _scores(classifier, [data.fire(language, split)])) for split in ("test", "dev")]
        text = {"description": FIRE_DESCRIPTION.format(name=language.title()), "limits": FIRE_LIMITS}
    write_model_card(folder, results=results, credits=CREDITS, model_id=task, **text)  # type: ignore[arg-type]


def dev_results(classifier: Classifier, data: DataFolder) -> list[Result]:
    """The scores on the real and on the written sources of the model-labelled dev split."""
    dev = data.labelled("dev")
    sources = [*dev.assign(label=guide_labels(dev)).groupby("source")]
    titles = {
        "Real comments, model-labelled": data.is_real,
        "Reviews, model-written and model-labelled": data.is_written,
    }
    return [
        Result(title, "dev", _scores(classifier, [rows for name, rows in sources if belongs(name)]))
        for title, belongs in titles.items()
    ]


def _scores(classifier: Classifier, sources: list[pd.DataFrame]) -> dict[str, float]:
    """The means over the sources, and the calibration error of all their rows."""
    labels = [source.label.map(classifier.labels.index).to_numpy() for source in sources]
    probabilities = [classifier.predict_proba(source.text) for source in sources]
    scores = pd.DataFrame(
        summarise(truth, given.argmax(1), len(classifier.labels))
        for truth, given in zip(labels, probabilities, strict=True)
    )
    error = calibration_error(np.concatenate(labels), np.concatenate(probabilities))
    return scores[["weighted_f1", "macro_f1", "accuracy"]].mean().to_dict() | {"calibration_error": error}
