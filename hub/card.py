"""The model card of a saved checkpoint."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import torch
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ecmag.auto import ECMAGTokenizer
from ecmag.checkpoints.bundled import is_bundled, model_path
from ecmag.checkpoints.files import CARD
from ecmag.checkpoints.loading import load_config, load_model, load_tokenizer
from ecmag.checkpoints.locating import HUB_ID
from ecmag.hub import card_text
from ecmag.hub.card_text import FIRE_2021_CREDIT, bullets, literal
from ecmag.hub.examples import example_comments
from ecmag.hub.requirements import model_packages
from ecmag.preprocessing.scripts import LANGUAGES

LANGUAGE_CODES = {"tamil": "ta", "malayalam": "ml", "kannada": "kn", "telugu": "te"}
FIRE_2021 = re.compile(r"fire[\W_]?2021|dravidian[\W_]?code[\W_]?mix", re.IGNORECASE)


class Result(NamedTuple):
    """Scores measured on one split, such as Result("FIRE 2021 Tamil", "test", {"weighted_f1": ...})."""

    dataset: str
    split: str
    metrics: Mapping[str, float]


def write_model_card(
    folder: str | PathLike[str],
    *,
    languages: Sequence[str] = (),
    base_model: str | None = None,
    results: Sequence[Result] = (),
    description: str | None = None,
    credits: Sequence[str] = (),
    limits: Sequence[str] = (),
    model_id: str = ".",
) -> Path:
    """Write a checkpoint's README.md. `model_id` is how its usage loads it: a Hub id, a language, or its own folder."""
    config, tokenizer = load_config(folder), load_tokenizer(folder)
    languages = [name for name in LANGUAGES if name in (languages or [str(tokenizer.preprocessing.language)])]
    subject = " and ".join(f"{name.title()}-English" for name in languages) or "code-mixed"
    title, comments = f"ECMAG for {subject} comments", example_comments(languages, config.labels)
    if any(FIRE_2021.search(result.dataset) for result in results):
        credits = [FIRE_2021_CREDIT, *credits]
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
        widget=_widget(folder, tokenizer, comments),
    )
    credits = [*credits, *_inherited_credits(base_model), *card_text.preprocessing_credits(tokenizer.preprocessing)]
    sections = {
        "Usage": card_text.usage(model_id, comments[0], model_packages(tokenizer.preprocessing)),
        "Model": card_text.describe_model(config, hub_base),
        "Results": _results_table(results),
        "Data": bullets(credits) or "No public training data is recorded for this model.",
        "Intended use": card_text.INTENDED_USE,
        "Limits": bullets([*limits, *card_text.LIMITS, f"It reads the first {tokenizer.model_max_length} tokens."]),
    }
    parts = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {title}",
        description or f"Labels {subject} comments, in any script.",
    ]
    parts += [f"## {heading}\n\n{body}" for heading, body in sections.items() if body]
    path = Path(folder, CARD)
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path


def point_usage_at(repo_id: str, card: str, tokenizer: ECMAGTokenizer) -> str:
    """A card whose generated usage loads the model from the Hub. Whatever else the author wrote stays."""
    packages = model_packages(tokenizer.preprocessing)
    for entry in ModelCard(card, ignore_metadata_errors=True).data.get("widget", [])[:1]:
        for model_id in {".", *re.findall(r"--model (\S+)", card)}:
            before, after = (card_text.usage(name, entry.get("text", ""), packages) for name in (model_id, repo_id))
            card = card.replace(before, after)
    return card


@torch.inference_mode()
def _widget(folder: str | PathLike[str], tokenizer: ECMAGTokenizer, comments: list[str]) -> list[dict[str, Any]]:
    model = load_model(folder)
    rows = model(**tokenizer(comments, padding=True, return_tensors="pt")).logits.softmax(1).tolist()
    ranked = [sorted(zip(row, model.config.labels, strict=True), reverse=True) for row in rows]
    return [
        {"text": comment, "output": [{"label": label, "score": round(score, 4)} for score, label in scores]}
        for comment, scores in zip(comments, ranked, strict=True)
    ]


def _is_path(name: str) -> bool:
    looks_like_one = re.search(r"^[~./]|\\|/\S*/|\.(csv|tsv|txt|xlsx|jsonl?|parquet|gz)$", name, re.IGNORECASE)
    return bool(looks_like_one) or PurePath(name).is_absolute() or ("/" in name and Path(name).exists())


def _public_name(dataset: str) -> str:
    if not _is_path(dataset):
        return dataset
    return "FIRE 2021" if FIRE_2021.search(dataset) else "Local data"


def _inherited_credits(base_model: str | None) -> list[str]:
    """A fine-tuned model still owes credit to the data of the ECMAG model that it started from."""
    if base_model is None:
        return []
    card = Path(model_path(base_model) if is_bundled(base_model) else base_model, CARD)
    text = card.read_text(encoding="utf-8") if card.is_file() else ""
    data = re.search(r"^# ECMAG .*?^## Data\n\n(.*?)\n\n", text, re.DOTALL | re.MULTILINE)
    return re.findall(r"^- (.*)", data[1], re.MULTILINE) if data else []


def _metric_name(metric: str) -> str:
    return metric.replace("_", " ").capitalize().replace("f1", "F1")


def _index_entries(result: Result) -> list[EvalResult]:
    is_on_hub = HUB_ID.fullmatch(result.dataset)
    return [
        EvalResult(
            task_type="text-classification",
            dataset_type=result.dataset if is_on_hub else "-".join(re.findall(r"\w+", result.dataset.lower())),
            dataset_name=result.dataset,
            dataset_split=result.split,
            metric_type=metric,
            metric_name=_metric_name(metric),
            metric_value=round(float(value), 4),
        )
        for metric, value in result.metrics.items()
    ]


def _results_table(results: Sequence[Result]) -> str:
    metrics = list(dict.fromkeys(metric for result in results for metric in result.metrics))
    rows = [["Data", "Split", *map(_metric_name, metrics)], ["---"] * (2 + len(metrics))]
    for dataset, split, scores in results:
        cells = [f"{scores[metric]:.3f}" if metric in scores else "" for metric in metrics]
        rows.append([literal(dataset), literal(split), *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) if metrics else ""
