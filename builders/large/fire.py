"""`large` fine-tuned on each FIRE 2021 split. These models are for comparing with papers, and are not shipped."""

from pathlib import Path

import numpy as np

from ecmag.analysis.scores import bootstrap_intervals, confusion_matrix, summarise
from ecmag.builders.data import DataFolder
from ecmag.builders.large.blending import blended, fit_blend
from ecmag.builders.large.runs import all_answers, kept_logits, train
from ecmag.checkpoints.bundled import LARGE
from ecmag.configuration_ecmag import DEFAULT_LABELS

# Each batch size and number of epochs makes about 660 steps.
SCHEDULES = {"tamil": (160, 3), "malayalam": (96, 4), "kannada": (48, 5)}
HEADER = "| Split | Dev, transformer alone | Dev, joined | Test | 95% interval | Test, macro F1 |\n" + "|---" * 6 + "|"


def fire_row(data: DataFolder, work: Path, language: str, flags: list[str]) -> str:
    """Fine-tune the transformer, join it to the language's FIRE n-gram model on dev, and score test."""
    if not (work / f"{language}-test.npz").exists():
        batch_size, epochs = SCHEDULES[language]
        schedule = [f"--per_device_train_batch_size={batch_size}", f"--num_train_epochs={epochs}"]
        train(work, language, "--recipe=large-fire", f"--model_name_or_path={work / LARGE}", *schedule, *flags)

    def answers(split: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table = data.fire(language, split)
        logits = kept_logits(work, language, split, table.text), all_answers(f"fire-{language}", table.text)
        return *logits, table.label.map(DEFAULT_LABELS.index).to_numpy()

    transformer, ngrams, labels = answers("dev")
    blend, count = fit_blend(transformer, ngrams, labels), len(DEFAULT_LABELS)
    dev = [summarise(labels, each.argmax(1), count) for each in (transformer, blended(transformer, ngrams, blend))]
    transformer, ngrams, labels = answers("test")
    given = blended(transformer, ngrams, blend).argmax(1)
    test, intervals = summarise(labels, given, count), bootstrap_intervals(confusion_matrix(labels, given, count))
    cells = [f"{scores['weighted_f1']:.3f}" for scores in (*dev, test)]
    cells += ["{:.3f}-{:.3f}".format(*intervals["weighted_f1"]), f"{test['macro_f1']:.3f}"]
    return f"| {language.title()} | {' | '.join(cells)} |"
