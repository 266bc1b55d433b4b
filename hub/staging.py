"""Laying out a repo in an empty folder. Each file is named here, so nothing that lies beside a model goes with it."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import SpaceCardData
from transformers.dynamic_module_utils import custom_object_save

from ecmag.checkpoints.bundled import DEFAULT_MODEL, model_path
from ecmag.checkpoints.files import CARD, WEIGHTS, WEIGHTS_INDEX, weight_files
from ecmag.checkpoints.loading import load_config, load_model, load_tokenizer
from ecmag.checkpoints.saving_graphs import save_graphs
from ecmag.errors import require_extra
from ecmag.hub.card import point_usage_at, write_model_card
from ecmag.hub.endpoint_files import add_endpoint_files
from ecmag.hub.rendering import render
from ecmag.hub.requirements import requirements_text
from ecmag.hub.sources import PACKAGE, source_files


def stage_model(checkpoint: Path, repo_id: str, folder: Path) -> None:
    """A model repo: the checkpoint with this release's code, its card, and any files for Inference Endpoints."""
    _copy_checkpoint(checkpoint, folder)
    tokenizer, card = load_tokenizer(folder), folder / CARD
    if card.is_file():
        text = point_usage_at(repo_id, card.read_text(encoding="utf-8"), tokenizer.preprocessing)
        card.write_text(text, encoding="utf-8")
    else:
        write_model_card(folder, model_id=repo_id)
    add_endpoint_files(folder)


def stage_space(checkpoint: Path | None, folder: Path) -> None:
    """A Space: the demo, the source that it runs on, and one checkpoint or else the default one."""
    gradio = require_extra("gradio", "demo")
    if checkpoint:
        _copy_checkpoint(checkpoint, folder / "model")
    else:
        _copy_checkpoint(Path(model_path()), folder / "ecmag" / "models" / DEFAULT_MODEL)
    for source in [*source_files("ecmag.pages.demo"), *PACKAGE.glob("LICENSE")]:
        copy = folder / "ecmag" / source.relative_to(PACKAGE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    shutil.copyfile(PACKAGE / "hub" / "space_app.py", folder / "app.py")
    (folder / "requirements.txt").write_text(requirements_text(extra="demo"))
    metadata = SpaceCardData(
        title="ECMAG",
        sdk="gradio",
        sdk_version=gradio.__version__,
        python_version=f"{sys.version_info.major}.{sys.version_info.minor}",
        app_file="app.py",
        license="mit",
    )
    (folder / CARD).write_text(render("space.md", metadata=metadata.to_yaml()) + "\n")


def _copy_checkpoint(checkpoint: Path, folder: Path) -> None:
    # The code comes from this release: a checkpoint's own .py files are neither trusted nor always there.
    load_config(checkpoint).save_pretrained(folder)
    custom_object_save(load_model(checkpoint), folder)
    load_tokenizer(checkpoint).save_pretrained(folder)
    weights = weight_files(checkpoint)
    index = [] if weights == [checkpoint / WEIGHTS] else [checkpoint / WEIGHTS_INDEX]
    card = [checkpoint / CARD] if (checkpoint / CARD).is_file() else []
    for path in [*weights, *index, *card]:
        shutil.copyfile(path, folder / path.name)
    save_graphs(folder)
