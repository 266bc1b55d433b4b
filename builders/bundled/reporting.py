"""What each part adds on dev, and the bundled models' cards."""

from functools import partial
from pathlib import Path

import numpy as np

from ecmag.analysis.scores import calibration_error, summarise
from ecmag.builders.bundled.comments import SOURCES, YOUTUBE, read_split
from ecmag.builders.bundled.teacher import Teacher
from ecmag.hub.card import Result, write_model_card
from ecmag.inference.classifier import Classifier
from ecmag.tables.labels import LABELS

CREDITS = (
    "Tamil YouTube comments from kamalaak/youtube_comments on GitHub (MIT; the comments remain their writers'): 1.4 "
    "million without labels, and 26,573 labelled by a language model, not by people.",
    "Some training comments were also transliterated, by a model learned from Dakshina (Roark et al., LREC 2020; "
    "CC BY-SA 4.0) and AI4Bharat's Aksharantar (CC BY and CC0).",
)
TAMIL_LIMITS = (
    "Its labels on topics other than films were learned from a language model's, and its score there is agreement "
    "with that model.",
    "FIRE's volunteers called many neutral comments about films positive, and it follows them.",
)
SMALL_CORPUS_LIMITS = (
    "Its only {name} training data is the FIRE corpus, mostly comments on films. Its accuracy on other topics has not "
    "been measured, and may be far lower: only what English, emoji and joint training with Tamil teach carries over.",
    "Like its corpus, it calls many English-only comments other_language. `--no-other-language` gives their sentiment.",
)


def ablation(teacher: Teacher, models: Path) -> str:
    """A Markdown table of weighted F1 on each dev split."""
    corpus = teacher.corpus
    lines: dict[str, str] = {}
    for source in SOURCES:
        rows = corpus.rows([source], "dev")
        classifier = Classifier(models / ("tamil" if source == YOUTUBE else source))
        texts = list(corpus.table.text.iloc[rows])
        student, ensemble = classifier.predict_proba(texts), partial(teacher.probabilities, source, rows)
        offsets = np.array(classifier.config.logit_offsets) / classifier.config.temperature
        answers = {
            "The linear models alone": ensemble(linear_share=1),
            "The networks alone": ensemble(linear_share=0),
            "Both: the teacher": ensemble(),
            "The bundled model": student,
            "... without prior offsets": np.log(student) - offsets,
            **{f"... its {name} branch alone": vote for name, vote in classifier.branch_proba(texts).items()},
        }
        for name, scores in answers.items():
            f1 = summarise(corpus.labels[rows], scores.argmax(1), len(LABELS))["weighted_f1"]
            lines[name] = f"{lines.get(name, f'| {name} |')} {f1:.3f} |"
    return "\n".join([f"| | {' | '.join(SOURCES)} |", "|---" * (1 + len(SOURCES)) + "|", *lines.values()])


def write_card(folder: Path, language: str, data: Path) -> None:
    """Score a finished model, and write its card."""
    name, classifier = language.title(), Classifier(folder)
    splits = {(language, split): f"FIRE 2021 {name}" for split in ("test", "dev")}
    if language == "tamil":
        splits[YOUTUBE, "dev"] = "Tamil YouTube comments on other topics, model-labelled"
    results = []
    for (source, split), title in splits.items():
        table = read_split(data, source, split)
        labels, probabilities = table.label.to_numpy(), classifier.predict_proba(table.text)
        scores = summarise(labels, probabilities.argmax(1), len(LABELS))
        metrics = {metric: scores[metric] for metric in ("weighted_f1", "macro_f1", "accuracy")}
        results.append(Result(title, split, metrics | {"calibration_error": calibration_error(labels, probabilities)}))
    write_model_card(
        folder,
        languages=[language],
        results=results,
        description=f"The sentiment of {name} comments, mixed with English or not, in Latin letters or {name}'s own. "
        "A small, fast model, distilled from an average of linear models and networks.",
        credits=CREDITS,
        limits=TAMIL_LIMITS if language == "tamil" else [limit.format(name=name) for limit in SMALL_CORPUS_LIMITS],
        model_id=language,
    )
