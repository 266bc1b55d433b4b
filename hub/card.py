"""The model card of a saved checkpoint."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ecmag.checkpoints.bundled import is_bundled
from ecmag.checkpoints.files import CARD
from ecmag.checkpoints.locating import HUB_ID
from ecmag.hub.credits import FIRE_2021, all_credits
from ecmag.hub.examples import example_comments
from ecmag.hub.rendering import metric_name, render
from ecmag.hub.requirements import model_packages
from ecmag.inference.classifier import Classifier
from ecmag.preprocessing.preprocessing_config import PreprocessingConfig

LANGUAGE_CODES = {"tamil": "ta", "malayalam": "ml", "kannada": "kn", "telugu": "te"}


class Result(NamedTuple):
    """Scores measured on one split, such as Result("FIRE 2021 Tamil", "test", {"weighted_f1": ...})."""

    dataset: str
    split: str
    metrics: Mapping[str, float]


def write_model_card(
    folder: str | PathLike[str],
    *,
    languages: Sequence[str] | None = None,
    base_model: str | None = None,
    results: Sequence[Result] = (),
    description: str | None = None,
    credits: Sequence[str] = (),
    limits: Sequence[str] = (),
    model_id: str = ".",
) -> Path:
    """Write a checkpoint's README.md. Its usage loads `model_id`: a Hub id, a bundled name, or its own folder."""
    classifier = Classifier(Path(folder).absolute(), device="cpu")
    preprocessing = classifier.tokenizer.preprocessing
    named = (classifier.languages or [preprocessing.language]) if languages is None else languages
    languages = [name for name in LANGUAGE_CODES if name in named]
    subject, comments = _subject(languages), example_comments(languages, classifier.labels)
    title = f"ECMAG for {subject} comments"
    credits = all_credits(credits, [result.dataset for result in results], base_model, preprocessing)
    results = [result._replace(dataset=_public_name(result.dataset)) for result in results]
    hub_base = base_model if base_model and HUB_ID.fullmatch(base_model) and not _is_path(base_model) else None

    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        language=[*(LANGUAGE_CODES[name] for name in languages), "en"] if languages else None,
        license="mit",
        base_model=hub_base,
        tags=["ecmag", "code-mixed"],
        model_name=title if results else None,
        eval_results=[entry for result in results for entry in _index_entries(result)] or None,
        widget=_widget(classifier, comments),
        # For publishing this card, and for the cards of models that are fine-tuned from this one.
        usage_model=model_id,
        data_credits=credits,
    )
    text = render(
        "card.md",
        metadata=metadata.to_yaml(),
        title=title,
        subject=subject,
        description=description,
        usage=_usage(model_id, comments[0], preprocessing),
        config=classifier.config,
        base_model=hub_base,
        results=results,
        metrics=list(dict.fromkeys(metric for result in results for metric in result.metrics)),
        credits=credits,
        limits=limits,
        max_length=classifier.tokenizer.model_max_length,
    )
    path = Path(folder, CARD)
    path.write_text(text + "\n", encoding="utf-8")
    return path


def point_usage_at(repo_id: str, card: str, preprocessing: PreprocessingConfig) -> str:
    """A card whose usage loads the model from `repo_id`. Whatever the author wrote stays."""
    metadata = ModelCard(card, ignore_metadata_errors=True).data
    for entry in metadata.get("widget", [])[:1]:
        wanted = _usage(repo_id, entry.get("text", ""), preprocessing).split("\n\n")
        model_id = str(metadata.get("usage_model", "."))
        written = _usage(model_id, entry.get("text", ""), preprocessing).split("\n\n")
        for before, after in zip(written, wanted, strict=True):
            card = card.replace(before, after)
        card = card.replace(f"\nusage_model: {model_id}\n", f"\nusage_model: {repo_id}\n")
    return card


def _usage(model_id: str, comment: str, preprocessing: PreprocessingConfig) -> str:
    packages = model_packages(preprocessing)
    return render("usage.md", model_id=model_id, is_bundled=is_bundled(model_id), comment=comment, packages=packages)


def _subject(languages: Sequence[str]) -> str:
    names = [name.title() for name in languages]
    if len(names) > 1:
        return f"{', '.join(names)} and English"
    return f"{names[0]}-English" if names else "code-mixed"


def _widget(classifier: Classifier, comments: list[str]) -> list[dict[str, Any]]:
    entries = []
    for comment, prediction in zip(comments, classifier.predict(comments), strict=True):
        ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
        entries.append({"text": comment, "output": [{"label": label, "score": round(p, 4)} for label, p in ranked]})
    return entries


def _is_path(name: str) -> bool:
    looks_like_one = re.search(r"^[~./]|\\|/\S*/|\.(csv|tsv|txt|xlsx|jsonl?|parquet|gz)$", name, re.IGNORECASE)
    return bool(looks_like_one) or PurePath(name).is_absolute() or ("/" in name and Path(name).exists())


def _public_name(dataset: str) -> str:
    if not _is_path(dataset):
        return dataset
    return "FIRE 2021" if FIRE_2021.search(dataset) else "Local data"


def _index_entries(result: Result) -> list[EvalResult]:
    is_on_hub = HUB_ID.fullmatch(result.dataset)
    return [
        EvalResult(
            task_type="text-classification",
            dataset_type=result.dataset if is_on_hub else "-".join(re.findall(r"\w+", result.dataset.lower())),
            dataset_name=result.dataset,
            dataset_split=result.split,
            metric_type=metric,
            metric_name=metric_name(metric),
            metric_value=round(float(value), 4),
        )
        for metric, value in result.metrics.items()
    ]
